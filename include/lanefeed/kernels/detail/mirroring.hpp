// The geometry of flips.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/flip_direction.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool mirrors_columns(Flip flip) { return flip == Flip::horizontal || flip == Flip::both; }
inline bool mirrors_rows(Flip flip) { return flip == Flip::vertical || flip == Flip::both; }

inline Flip flip_of(bool columns, bool rows) {
  if (columns) return rows ? Flip::both : Flip::horizontal;
  return rows ? Flip::vertical : Flip::none;
}

// One flip and then the other.
inline Flip compose(Flip first, Flip second) {
  return flip_of(mirrors_columns(first) != mirrors_columns(second),
                 mirrors_rows(first) != mirrors_rows(second));
}

inline Rect mirrored(Rect rect, Size image, Flip flip) {
  if (mirrors_columns(flip)) rect.x = image.width - rect.x - rect.width;
  if (mirrors_rows(flip)) rect.y = image.height - rect.y - rect.height;
  return rect;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
