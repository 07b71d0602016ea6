// Sizes and rectangles, in pixels. The origin is the top left corner.
#pragma once

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// The longest side of any image. A float32 box names every pixel edge up to here.
inline constexpr int max_side = 1 << 24;

/// Width first, as in Pillow. torchvision and the Python package put the height first.
struct Size {
  int width = 0;
  int height = 0;
};

/// The pixels from (x, y) up to, but without, (x + width, y + height).
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  LANEFEED_ALWAYS_INLINE constexpr Size size() const { return {width, height}; }
};

/// A place in an image. Pixel (0, 0) covers the square from (0, 0) to (1, 1).
struct Point {
  double x = 0;
  double y = 0;
};

/// A region with fractional edges, as in Pillow's `resize(box=...)`.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

LANEFEED_ALWAYS_INLINE constexpr bool operator==(Size a, Size b) {
  return a.width == b.width && a.height == b.height;
}
LANEFEED_ALWAYS_INLINE constexpr bool operator!=(Size a, Size b) { return !(a == b); }
LANEFEED_ALWAYS_INLINE constexpr bool operator==(Rect a, Rect b) {
  return a.x == b.x && a.y == b.y && a.size() == b.size();
}
LANEFEED_ALWAYS_INLINE constexpr bool operator!=(Rect a, Rect b) { return !(a == b); }

}  // namespace lanefeed
