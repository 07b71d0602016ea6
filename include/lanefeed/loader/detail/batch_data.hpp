// The contents of a batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/loader/sample_kind.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct BatchShape {
  Size size;
  int channels = 0;
  DType dtype = DType::uint8;
  Layout layout = Layout::nchw;

  std::size_t image_bytes() const {
    return element_bytes(dtype) * size.width * size.height * channels;
  }

  void require(DType wanted_dtype, Layout wanted_layout) const {
    if (wanted_dtype == dtype && wanted_layout == layout) return;
    constexpr const char* dtypes[] = {"uint8", "float32", "float16", "bfloat16"};
    constexpr const char* layouts[] = {"nchw", "nhwc"};
    fail<ArgumentError>("the batch holds %s in %s, not %s in %s", dtypes[static_cast<int>(dtype)],
                        layouts[static_cast<int>(layout)], dtypes[static_cast<int>(wanted_dtype)],
                        layouts[static_cast<int>(wanted_layout)]);
  }
};

// Each worker writes only the elements of the sample that it has claimed.
struct BatchData {
  BatchShape shape;
  std::shared_ptr<void> pixels;
  Vector<std::int64_t> labels;
  Vector<std::size_t> indices;
  Vector<std::uint64_t> positions;
  Vector<SampleKind> kinds;

  void resize(std::size_t count) {
    labels.resize(count);
    indices.resize(count);
    positions.resize(count);
    kinds.resize(count);
  }

  AnyTensorView slot(std::size_t i) const {
    return {static_cast<std::uint8_t*>(pixels.get()) + i * shape.image_bytes(), shape.dtype,
            shape.layout, shape.size, shape.channels};
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
