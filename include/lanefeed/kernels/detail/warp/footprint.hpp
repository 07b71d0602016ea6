// Bounds on the places that a part of the output takes from the source.
#pragma once

#include <cmath>

#include "lanefeed/kernels/detail/warp/sampling.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Whether no sum is large and no denominator is small, all over the output. Then places in doubles
// are right to 2^-20 of a pixel, 16.16 bits do not wrap, and a rectangle's places lie between those
// of its corners.
inline bool is_well_conditioned(const WarpGeometry& geometry) {
  const Perspective& m = geometry.matrix;
  const double width = geometry.output.width;
  const double height = geometry.output.height;
  if (std::fabs(m.a) * width + std::fabs(m.b) * height + std::fabs(m.c) > 32000 ||
      std::fabs(m.d) * width + std::fabs(m.e) * height + std::fabs(m.f) > 32000)
    return false;
  if (!geometry.perspective) return true;
  const double least = (m.g < 0 ? m.g * width : 0) + (m.h < 0 ? m.h * height : 0) + 1;
  return least * 256 > std::fabs(m.g) * width + std::fabs(m.h) * height + 1;
}

// The pixels within `margin` of the places of `part`, or the nearest ones if there are none.
// The geometry must be well conditioned.
inline Rect footprint(const WarpGeometry& geometry, Rect part, int margin) {
  Point low = source_place(geometry, part.x, part.y);
  Point high = low;
  for (int corner = 1; corner < 4; ++corner) {
    const Point place = source_place(geometry, part.x + corner % 2 * (part.width - 1),
                                     part.y + corner / 2 * (part.height - 1));
    low = {place.x < low.x ? place.x : low.x, place.y < low.y ? place.y : low.y};
    high = {place.x > high.x ? place.x : high.x, place.y > high.y ? place.y : high.y};
  }
  const Size size = geometry.source;
  const int left = clamp_index(floor_to_int(low.x) - margin, size.width);
  const int top = clamp_index(floor_to_int(low.y) - margin, size.height);
  return {left, top, clamp_index(floor_to_int(high.x) + margin, size.width) + 1 - left,
          clamp_index(floor_to_int(high.y) + margin, size.height) + 1 - top};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
