// The library's views of the NumPy arrays and DLPack tensors that it writes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/tensor_view.hpp"
#include "pixels.hpp"

namespace binding {

// A writable array or tensor of the caller's. Making or destroying one needs the GIL.
class Output {
 public:
  explicit Output(nb::handle array);

  // These throw ArgumentError for dimensions, a type or strides that the kernels cannot write.
  // With `image`, the first dimension counts the images of a batch.
  lf::AnyTensorView slot(lf::Layout layout) const;
  lf::AnyTensorView slot(lf::Layout layout, std::size_t image) const;
  lf::ImageView<std::uint8_t> image() const;

  // Throws ArgumentError if it may share memory with `input`.
  void check_apart_from(const ImageArray& input) const;
  bool is_same_view_as(const ImageArray& input) const;

 private:
  lf::AnyTensorView slot_at(lf::Layout layout, std::size_t first, std::ptrdiff_t offset) const;

  nb::ndarray<> array_;
};

}  // namespace binding
