// What a matrix tells about the places that a part of the output takes from the source.
#pragma once

#include <cmath>

#include "lanefeed/kernels/detail/warp/sampling.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Places up to here stay clear of the end of 16.16 bits, whatever rounding errors add up.
inline constexpr double fixed_point_reach = 32000;
// And up to here, they leave a double 33 bits for their fraction.
inline constexpr double double_reach = 500000;
// More than the rounding error of a well-conditioned place.
inline constexpr double place_slack = 0x1p-16;

// Whether, all over `part`, no term of a place exceeds `reach`, and the denominator stays away from
// zero. Then its places lie between those of its corners, to within `place_slack`.
inline bool is_well_conditioned(const WarpGeometry& geometry, Rect part, double reach) {
  const Perspective& m = geometry.matrix;
  const double right = part.x + part.width;
  const double bottom = part.y + part.height;
  if (geometry.perspective) {
    const double middle = m.g * (part.x + right) / 2 + m.h * (part.y + bottom) / 2 + 1;
    const double least =
        std::fabs(middle) - (std::fabs(m.g) * part.width + std::fabs(m.h) * part.height) / 2;
    const double terms = std::fabs(m.g) * right + std::fabs(m.h) * bottom + 1;
    if (!(terms < 1e100 && terms < least * 256)) return false;
    reach *= least;
  }
  return std::fabs(m.a) * right + std::fabs(m.b) * bottom + std::fabs(m.c) <= reach &&
         std::fabs(m.d) * right + std::fabs(m.e) * bottom + std::fabs(m.f) <= reach;
}

// The same for the whole output, with the reach of fixed point.
inline bool is_well_conditioned(const WarpGeometry& geometry) {
  return is_well_conditioned(geometry, {0, 0, geometry.output.width, geometry.output.height},
                             fixed_point_reach);
}

struct Footprint {
  Point low;
  Point high;
};

// Bounds on the places of a well-conditioned part.
inline Footprint footprint(const WarpGeometry& geometry, Rect part) {
  Point low = source_place(geometry, part.x, part.y);
  Point high = low;
  for (int corner = 1; corner < 4; ++corner) {
    const Point place = source_place(geometry, part.x + corner % 2 * (part.width - 1),
                                     part.y + corner / 2 * (part.height - 1));
    low = {place.x < low.x ? place.x : low.x, place.y < low.y ? place.y : low.y};
    high = {place.x > high.x ? place.x : high.x, place.y > high.y ? place.y : high.y};
  }
  return {{low.x - place_slack, low.y - place_slack}, {high.x + place_slack, high.y + place_slack}};
}

// For a value within the range of an int.
inline bool is_whole(double value) { return value == static_cast<int>(value); }

// Whether no place is ever rounded, and each is a multiple of 1 / `steps` from a pixel's centre.
// `steps` is a power of two, up to 128.
inline bool lands_on_grid(const WarpGeometry& geometry, int steps) {
  if (geometry.perspective || !is_well_conditioned(geometry)) return false;
  const auto on_grid = [&](double across, double down, double shift) {
    return is_whole(across * steps) && is_whole(down * steps) && is_whole(shift * 2 * steps) &&
           is_whole(((across + down - 1) / 2 + shift) * steps);
  };
  const Perspective& m = geometry.matrix;
  return on_grid(m.a, m.b, m.c) && on_grid(m.d, m.e, m.f);
}

// Whether interpolating takes so few bits that float32 rounds nothing either.
inline bool is_exact_in_floats(const WarpGeometry& geometry) {
  return lands_on_grid(geometry, geometry.filter == Filter::bicubic ? 4 : 128);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
