// Cropping, which copies nothing.
#pragma once

#include "lanefeed/core/image.hpp"
#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE

/// A view of part of `image`. Throws ArgumentError if `rect` is empty or not wholly inside.
/// Thread-safe.
template <class T>
LANEFEED_ALWAYS_INLINE ImageView<T> crop(ImageView<T> image, Rect rect) {
  detail::check_inside(rect, image.size(), "the crop");
  return {image.row(rect.y) + static_cast<std::ptrdiff_t>(rect.x) * image.channels(), rect.size(),
          image.channels(), image.row_bytes()};
}
inline ImageView<std::uint8_t> crop(Image& image, Rect rect) { return crop(image.view(), rect); }
inline ImageView<const std::uint8_t> crop(const Image& image, Rect rect) {
  return crop(image.view(), rect);
}
/// The view would outlive the pixels: give the image a name first.
void crop(Image&& image, Rect rect) = delete;

LANEFEED_END_NAMESPACE
