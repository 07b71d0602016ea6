// Writing parts of a slot of any element type and layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/pipeline/detail/op.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// `rect` is inside the slot, and not empty.
inline AnyTensorView part_of(const AnyTensorView& slot, Rect rect) {
  const auto pixel_bytes = static_cast<std::ptrdiff_t>(element_bytes(slot.dtype())) *
                           (slot.layout() == Layout::nhwc ? slot.channels() : 1);
  std::uint8_t* corner = static_cast<std::uint8_t*>(slot.data()) +
                         rect.y * slot.strides().row_bytes + rect.x * pixel_bytes;
  return {corner, slot.dtype(), slot.layout(), rect.size(), slot.channels(), slot.strides()};
}

// Sets every pixel of `rect`, which may be empty, to `pixel`: one element of the slot's type for
// each channel.
inline void fill_rect(const AnyTensorView& slot, Rect rect, const std::uint8_t* pixel) {
  if (rect.width <= 0 || rect.height <= 0) return;
  const bool planar = slot.layout() == Layout::nchw;
  const std::size_t unit =
      element_bytes(slot.dtype()) * static_cast<std::size_t>(planar ? 1 : slot.channels());
  const std::size_t row = unit * static_cast<std::size_t>(rect.width);
  auto* const corner = static_cast<std::uint8_t*>(part_of(slot, rect).data());
  for (int plane = 0; plane < (planar ? slot.channels() : 1); ++plane, pixel += unit) {
    std::uint8_t* first = corner + plane * slot.strides().plane_bytes;
    std::memcpy(first, pixel, unit);
    for (std::size_t done = unit; done < row; done *= 2) {
      std::memcpy(first + done, first, done < row - done ? done : row - done);
    }
    for (int y = 1; y < rect.height; ++y) {
      std::memcpy(first + y * slot.strides().row_bytes, first, row);
    }
  }
}

// The same for all that lies outside `inner`, which may be empty too.
inline void fill_around(const AnyTensorView& slot, Rect inner, const std::uint8_t* pixel) {
  const Size size = slot.size();
  const int right = inner.x + inner.width;
  const int bottom = inner.y + inner.height;
  fill_rect(slot, {0, 0, size.width, inner.y}, pixel);
  fill_rect(slot, {0, inner.y, inner.x, inner.height}, pixel);
  fill_rect(slot, {right, inner.y, size.width - right, inner.height}, pixel);
  fill_rect(slot, {0, bottom, size.width, size.height - bottom}, pixel);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
