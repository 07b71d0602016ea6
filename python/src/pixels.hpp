// The library's views of the NumPy arrays that it reads.
#pragma once

#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "interpreter.hpp"
#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/span.hpp"

namespace binding {

// lanefeed._arrays has checked these, with better messages than a failed cast would give.
using ByteArray = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ImageArray = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;

inline lf::Bytes bytes_of(const ByteArray& array) { return {array.data(), array.size()}; }

// A length past int's range stays too long, for the library's checks to refuse.
inline int side(std::size_t length) {
  return static_cast<int>(std::min<std::size_t>(length, lf::max_side + 1));
}

// The stride of a dimension of length 1 means nothing, and libraries set it as they like.
template <class Array>
std::ptrdiff_t stride_or(const Array& array, std::size_t dimension, std::ptrdiff_t dense) {
  return array.shape(dimension) == 1 ? dense : array.stride(dimension);
}

// An HWC image with any strides. None of it needs the GIL.
class Pixels {
 public:
  // Throws ArgumentError for a shape that the kernels do not take.
  explicit Pixels(const ImageArray& array);

  lf::Size size() const { return size_; }
  int channels() const { return channels_; }

  // `rect` where it lies, if each of its rows is packed, or else gathered into `scratch`.
  lf::ImageView<const std::uint8_t> view(lf::Rect rect, lf::Image& scratch) const;
  lf::ImageView<const std::uint8_t> view(lf::Image& scratch) const {
    return view({0, 0, size_.width, size_.height}, scratch);
  }
  bool packed() const { return packed_; }

  // Throws ArgumentError unless `destination` has the image's shape.
  void copy_to(lf::ImageView<std::uint8_t> destination) const;

 private:
  void gather(lf::Rect rect, lf::ImageView<std::uint8_t> destination) const;

  const std::uint8_t* data_;
  lf::Size size_;
  int channels_;
  std::ptrdiff_t row_;
  std::ptrdiff_t column_;
  std::ptrdiff_t channel_;
  bool packed_;
};

// Part of an image in strips, so that one whose rows are not packed is never copied whole.
class StripReader final : public lf::detail::RowReader {
 public:
  StripReader(const Pixels& pixels, lf::Rect window) : pixels_(pixels), left_(window) {}

  lf::ImageView<const std::uint8_t> read(int count) override;
  lf::ImageView<const std::uint8_t> unread() const override;

 private:
  const Pixels& pixels_;
  lf::Rect left_;
  mutable lf::Image strip_;
};

}  // namespace binding
