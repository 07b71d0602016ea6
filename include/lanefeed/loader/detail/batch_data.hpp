// The contents of a batch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/loader/sample_kind.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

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

// One tensor of a batch, and its place in the batch's buffer.
struct BatchOutput {
  BatchShape shape;
  std::size_t offset = 0;
};

// What all of a loader's batches have in common. The outputs are the images of each view, and then
// any masks of each.
struct BatchFormat {
  BatchFormat(Pipeline steps, std::size_t most) : pipeline(std::move(steps)), batch_size(most) {}

  // Appends an output, on a cache line of its own.
  void add(const BatchShape& shape) {
    const std::size_t offset = (bytes + 63) / 64 * 64;
    constexpr std::size_t most_bytes = PTRDIFF_MAX / 32;
    if (offset > most_bytes || batch_size > (most_bytes - offset) / shape.image_bytes()) {
      fail<ArgumentError>("a batch of %zu images of %zu bytes is too large", batch_size,
                          shape.image_bytes());
    }
    outputs.push_back({shape, offset});
    bytes = offset + batch_size * shape.image_bytes();
    alignment = std::max(alignment, element_bytes(shape.dtype));
  }

  bool has_masks() const { return outputs.size() > pipeline.view_count(); }

  Pipeline pipeline;  // without a seek index, which a batch must not keep alive
  std::size_t batch_size;
  std::vector<BatchOutput> outputs;
  std::size_t bytes = 0;  // of the one buffer that holds them all
  std::size_t alignment = 1;
};

// Each worker writes only the elements of the sample that it has claimed.
struct BatchData {
  std::shared_ptr<const BatchFormat> format;
  std::shared_ptr<void> buffer;
  // With a position, they give a sample's draws.
  std::uint64_t seed = 0;
  std::uint64_t epoch = 0;
  Vector<std::int64_t> labels;
  Vector<std::size_t> indices;
  Vector<std::uint64_t> positions;
  Vector<SampleKind> kinds;
  Vector<Size> source_sizes;

  void resize(std::size_t count) {
    labels.resize(count);
    indices.resize(count);
    positions.resize(count);
    kinds.resize(count);
    source_sizes.resize(count);
  }

  const BatchShape& shape(std::size_t output) const { return format->outputs[output].shape; }

  std::uint8_t* memory(std::size_t output) const {
    return static_cast<std::uint8_t*>(buffer.get()) + format->outputs[output].offset;
  }

  AnyTensorView slot(std::size_t output, std::size_t sample) const {
    const BatchShape& its = shape(output);
    return {memory(output) + sample * its.image_bytes(), its.dtype, its.layout, its.size,
            its.channels};
  }

  ImageView<std::uint8_t> mask_slot(std::size_t view, std::size_t sample) const {
    const std::size_t output = format->pipeline.view_count() + view;
    return {memory(output) + sample * shape(output).image_bytes(), shape(output).size, 1};
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
