// `nearest` in an affine warp. Pillow steps from place to place here, so rounding errors add up
// from the corner of the whole output.
#pragma once

#include <cmath>
#include <cstdint>

#include "lanefeed/kernels/detail/warp/sampling.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool fits_fixed_point(const WarpGeometry& geometry) {
  const Perspective& m = geometry.matrix;
  for (int corner = 0; corner < 4; ++corner) {
    const double x = corner % 2 == 0 ? 0 : geometry.output.width;
    const double y = corner / 2 == 0 ? 0 : geometry.output.height;
    if (!(std::fabs(unfused(x * m.a) + unfused(y * m.b) + m.c) < 32768 &&
          std::fabs(unfused(x * m.d) + unfused(y * m.e) + m.f) < 32768))
      return false;
  }
  return true;
}

// 16.16 bits, which wrap. x86 turns what does not fit into the lowest int.
inline std::uint32_t to_fixed_point(double value) {
  const double scaled = unfused(value * 65536) + 0.5;
  return scaled >= -0x1p31 && scaled < 0x1p31 ? floor_to_int(scaled) : 0x80000000;
}

inline void nearest_in_fixed_point(const WarpJob& job) {
  const Perspective& m = job.matrix;
  const std::uint32_t a = to_fixed_point(m.a), b = to_fixed_point(m.b);
  const std::uint32_t d = to_fixed_point(m.d), e = to_fixed_point(m.e);
  const std::uint32_t c = to_fixed_point(m.c + unfused(m.a * 0.5) + unfused(m.b * 0.5));
  const std::uint32_t f = to_fixed_point(m.f + unfused(m.d * 0.5) + unfused(m.e * 0.5));
  for (int y = job.window.y; y < job.window.y + job.window.height; ++y) {
    for (int x = job.window.x; x < job.window.x + job.window.width; ++x) {
      const int column = static_cast<std::int32_t>(a * x + b * y + c) >> 16;
      const int row = static_cast<std::int32_t>(d * x + e * y + f) >> 16;
      sample_nearest(job, {1.0 * column, 1.0 * row}, job.output_pixel(x, y));
    }
  }
}

inline void nearest_in_doubles(const WarpJob& job) {
  const Perspective& m = job.matrix;
  Point first = {m.c + unfused(m.b * 0.5) + unfused(m.a * 0.5),
                 m.f + unfused(m.e * 0.5) + unfused(m.d * 0.5)};
  for (int y = 0; y < job.window.y + job.window.height; ++y) {
    Point place = first;
    for (int x = 0; y >= job.window.y && x < job.window.x + job.window.width; ++x) {
      if (x >= job.window.x) sample_nearest(job, place, job.output_pixel(x, y));
      place = {place.x + m.a, place.y + m.d};
    }
    first = {first.x + m.b, first.y + m.e};
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
