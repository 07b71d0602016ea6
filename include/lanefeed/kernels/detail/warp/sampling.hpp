// Where an output pixel lies in the source, and what colour it finds there. This is the
// definition, operation for operation as in Pillow; every faster loop must agree with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/kernel_table.hpp"
#include "lanefeed/kernels/detail/warp/geometry.hpp"
#include "lanefeed/kernels/fill.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct WarpJob : WarpGeometry {
  Rect held;  // the part of the source that `in` holds
  InRows in;
  OutRows out;  // the window
  int channels;
  Fill fill;

  // In each direction.
  int taps() const { return filter == Filter::nearest ? 1 : filter == Filter::bilinear ? 2 : 4; }

  // Both count from the corner of the whole image.
  const std::uint8_t* source_pixel(int x, int y) const {
    return in[y - held.y] + std::ptrdiff_t{x - held.x} * channels;
  }
  std::uint8_t* output_pixel(int x, int y) const {
    return out[y - window.y] + std::ptrdiff_t{x - window.x} * channels;
  }
};

inline int clamp_index(int index, int count) {
  return index < 0 ? 0 : index < count ? index : count - 1;
}

// For a value within the range of an int.
inline int floor_to_int(double value) {
  const int whole = static_cast<int>(value);
  return whole - (value < whole ? 1 : 0);
}

// Not finite, if a sum overflows or the denominator is zero.
inline Point source_place(const WarpGeometry& geometry, int column, int row) {
  const Perspective& m = geometry.matrix;
  const double x = column + 0.5;
  const double y = row + 0.5;
  const Point place = {unfused(m.a * x) + unfused(m.b * y) + m.c,
                       unfused(m.d * x) + unfused(m.e * y) + m.f};
  if (!geometry.perspective) return place;
  const double denominator = unfused(m.g * x) + unfused(m.h * y) + 1;
  return {place.x / denominator, place.y / denominator};
}

// How far a coordinate is past the centre of the pixel before it.
inline double past_centre(double coordinate) {
  return coordinate - 0.5 - floor_to_int(coordinate - 0.5);
}

// The value at `t`, from 0 to 1, between the middle two of `Taps` samples.
template <int Taps>
LANEFEED_ALWAYS_INLINE double interpolate(const double* v, double t) {
  if constexpr (Taps == 2) {
    return v[0] + unfused((v[1] - v[0]) * t);
  } else {
    const double linear = v[2] - v[0];
    const double square = 2 * (v[0] - v[1]) + v[2] - v[3];  // doubling is exact, so it may fuse
    const double cube = v[1] - v[0] - v[2] + v[3];
    return v[1] + unfused(t * (linear + unfused(t * (square + unfused(t * cube)))));
  }
}

inline std::uint8_t truncate_to_level(double value) {
  return static_cast<std::uint8_t>(value <= 0 ? 0 : value >= 255 ? 255 : static_cast<int>(value));
}

inline void copy_pixel(const std::uint8_t* from, int channels, std::uint8_t* to) {
  to[0] = from[0];
  if (channels == 1) return;
  to[1] = from[1];
  to[2] = from[2];
}

// Where GCC knows a bound on the length, it would use `rep movs`, which is slow to start.
inline void copy_bytes(const std::uint8_t* from, int count, std::uint8_t* to) {
  __asm__("" : "+r"(count));
  std::memcpy(to, from, static_cast<std::size_t>(count));
}

inline void sample_nearest(const WarpJob& job, Point place, std::uint8_t* out) {
  const bool inside =
      place.x >= 0 && place.x < job.source.width && place.y >= 0 && place.y < job.source.height;
  copy_pixel(inside ? job.source_pixel(static_cast<int>(place.x), static_cast<int>(place.y))
                    : job.fill.levels,
             job.channels, out);
}

// Taps beyond an edge repeat it. Each row is interpolated first, and then the column of those.
template <int Taps>
void sample_smoothly(const WarpJob& job, Point place, std::uint8_t* out) {
  if (place.x < 0 || place.x >= job.source.width || place.y < 0 || place.y >= job.source.height)
    return copy_pixel(job.fill.levels, job.channels, out);
  // Pillow takes a NaN to be inside, and x86 turns the result into black.
  if (!(place.x >= 0 && place.y >= 0)) return copy_pixel(Fill().levels, job.channels, out);
  const int left = floor_to_int(place.x - 0.5);
  const int top = floor_to_int(place.y - 0.5);
  const Point t = {past_centre(place.x), past_centre(place.y)};
  const std::uint8_t* rows[Taps];
  std::ptrdiff_t columns[Taps];
  for (int i = 0; i < Taps; ++i) {
    const int tap = i + 1 - Taps / 2;
    rows[i] = job.in[clamp_index(top + tap - job.held.y, job.held.height)];
    columns[i] =
        std::ptrdiff_t{job.channels} * clamp_index(left + tap - job.held.x, job.held.width);
  }
  for (int channel = 0; channel < job.channels; ++channel) {
    double column[Taps];
    for (int i = 0; i < Taps; ++i) {
      double row[Taps];
      for (int k = 0; k < Taps; ++k) row[k] = rows[i][columns[k] + channel];
      column[i] = interpolate<Taps>(row, t.x);
    }
    out[channel] = truncate_to_level(interpolate<Taps>(column, t.y));
  }
}

// Does a part of the output, for all but `nearest` in an affine warp, which has places of its own.
inline void sample(const WarpJob& job, Rect part) {
  for (int y = part.y; y < part.y + part.height; ++y) {
    for (int x = part.x; x < part.x + part.width; ++x) {
      const Point place = source_place(job, x, y);
      std::uint8_t* out = job.output_pixel(x, y);
      if (job.filter == Filter::nearest) {
        sample_nearest(job, place, out);
      } else if (job.filter == Filter::bilinear) {
        sample_smoothly<2>(job, place, out);
      } else {
        sample_smoothly<4>(job, place, out);
      }
    }
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
