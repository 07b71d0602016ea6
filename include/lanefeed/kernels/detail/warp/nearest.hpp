// `nearest` in an affine warp. Pillow steps from place to place here, so rounding errors add up
// from the corner of the whole output. It steps in 16.16 bits if the warp turns or shears and the
// output's corners fit, and otherwise in doubles.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/nearest.hpp"
#include "lanefeed/kernels/detail/warp/footprint.hpp"
#include "lanefeed/kernels/detail/warp/portable.hpp"
#include "lanefeed/kernels/detail/warp/rows.hpp"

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

// One coordinate of the places, in 16.16 bits that wrap.
struct FixedCoordinate {
  FixedCoordinate(double per_column, double per_row, double shift)
      : across(rounded(per_column)),
        down(rounded(per_row)),
        first(rounded(shift + unfused(per_column * 0.5) + unfused(per_row * 0.5))) {}

  std::int32_t at(std::uint32_t x, std::uint32_t y) const {
    return static_cast<std::int32_t>(across * x + down * y + first);
  }

  // Narrows `low` and `high` to the bounds of row `y`'s columns whose coordinate is from 0 to below
  // `size`, if nothing wraps. Each edge is put between two coordinates, so that no bound is within
  // a rounding error of a column.
  void narrow(int y, int size, double& low, double& high) const {
    const double start = -0.5 - at(0, y);
    const double one = start * columns_per_unit;
    const double other = (start + size * 65536.0) * columns_per_unit;
    const double begin = across < 0 ? other : one;
    const double end = across < 0 ? one : other;
    low = begin > low ? begin : low;
    high = end < high ? end : high;
  }

  // x86 turns what does not fit into the lowest int.
  static std::int32_t rounded(double value) {
    const double scaled = unfused(value * 65536) + 0.5;
    return scaled >= -0x1p31 && scaled < 0x1p31 ? floor_to_int(scaled) : INT32_MIN;
  }

  std::int32_t across;
  std::int32_t down;
  std::int32_t first;
  double columns_per_unit = across == 0 ? 1e30 : 1.0 / across;
};

inline Point first_place_in_doubles(const Perspective& m) {
  return {m.c + unfused(m.b * 0.5) + unfused(m.a * 0.5),
          m.f + unfused(m.e * 0.5) + unfused(m.d * 0.5)};
}

// The definition, for the matrices that the loops below leave.
inline void nearest_pixel_by_pixel(const WarpJob& job) {
  const Perspective& m = job.matrix;
  const Rect window = job.window;
  const bool fixed = fits_fixed_point(job);
  const FixedCoordinate fixed_x(m.a, m.b, m.c);
  const FixedCoordinate fixed_y(m.d, m.e, m.f);
  Point first = first_place_in_doubles(m);
  for (int y = 0; y < window.y + window.height; ++y) {
    Point place = first;
    for (int x = 0; y >= window.y && x < window.x + window.width; ++x) {
      if (fixed) place = {fixed_x.at(x, y) / 65536.0, fixed_y.at(x, y) / 65536.0};
      if (x >= window.x) sample_nearest(job, place, job.output_pixel(x, y));
      place = {place.x + m.a, place.y + m.d};
    }
    first = {first.x + m.b, first.y + m.e};
  }
}

inline constexpr int most_gathered = 512;

// Writes one byte too many, and reads one more of each pixel.
LANEFEED_ALWAYS_INLINE void gather_eight(const std::uint8_t* in, const std::int32_t* offsets,
                                         std::uint8_t* out) {
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < 8; ++i) std::memcpy(out + 3 * i, in + offsets[i], 4);
}

// Copies the pixels at `in + offsets[i]`. Three bytes move fastest as four, but not from the end of
// a row. `ends_row(i)` names such pixels, which must be the first or the last ones.
template <class EndsRow>
LANEFEED_ALWAYS_INLINE void gather_pixels(const std::uint8_t* in, const std::int32_t* offsets,
                                          std::ptrdiff_t count, int channels, EndsRow ends_row,
                                          std::uint8_t* out) {
  std::ptrdiff_t i = 0;
  if (channels == 1) {
#pragma GCC unroll 4
    for (; i < count; ++i) out[i] = in[offsets[i]];
    return;
  }
  for (; i < count && ends_row(i); ++i) copy_pixel(in + offsets[i], 3, out + 3 * i);
  std::ptrdiff_t end = count - 1;
  while (end > i && ends_row(end - 1)) --end;
  if (i + 8 <= end) {
    const std::int32_t* last = offsets + end - 8;
    std::uint8_t* to = out + 3 * i;
#pragma GCC unroll 2
    for (const std::int32_t* next = offsets + i; next < last; next += 8, to += 24)
      gather_eight(in, next, to);
    // It overlaps the step before.
    gather_eight(in, last, out + 3 * (end - 8));
    i = end;
  }
  for (; i < count; ++i) copy_pixel(in + offsets[i], 3, out + 3 * i);
}

// With `b` and `d` zero, all rows take the same columns.
inline void nearest_scaled(const WarpKernels& kernels, const WarpJob& job) {
  const Perspective& m = job.matrix;
  const Rect window = job.window;
  const SolidColor fill(job, job.fill.levels);
  const int channels = job.channels;
  const int last_offset = (job.held.width - 1) * channels;
  Point first = first_place_in_doubles(m);
  for (int x = 0; x < window.x; ++x) first.x += m.a;
  for (int y = 0; y < window.y; ++y) first.y += m.e;
  std::int32_t columns[most_gathered];
  std::int32_t offsets[most_gathered];
  PickRun runs[most_gathered];
  std::uint8_t picked[most_gathered * 3 + 16];
  for (int left = window.x; left < window.x + window.width; left += most_gathered) {
    const Columns all = {left, left + lesser(most_gathered, window.x + window.width - left)};
    Columns inside = {left, left};
    int count = 0;
    bool consecutive = true;
    for (int x = all.begin; x < all.end; ++x, first.x += m.a) {
      if (first.x < 0 || first.x >= job.source.width) continue;
      columns[count] = static_cast<int>(first.x);
      offsets[count] = (columns[count] - job.held.x) * channels;
      consecutive = consecutive && offsets[count] == offsets[0] + count * channels;
      inside = {x - count, x + 1};
      ++count;
    }
    // A shuffle pays if it moves several pixels.
    const int row_bytes = job.held.width * channels;
    const bool shuffles = !consecutive && m.a > 0 && m.a < 2 && row_bytes >= 16;
    const int run_count =
        shuffles ? plan_runs(columns, count, job.held.x, channels, row_bytes, runs) : 0;
    double place = first.y;
    for (int y = window.y; y < window.y + window.height; ++y, place += m.e) {
      if (count == 0 || place < 0 || place >= job.source.height) {
        fill.paint(all, y);
        continue;
      }
      fill.paint_around(inside, all, y);
      const std::uint8_t* in = job.source_pixel(job.held.x, static_cast<int>(place));
      std::uint8_t* out = job.output_pixel(inside.begin, y);
      if (consecutive) {
        copy_bytes(in + offsets[0], count * channels, out);
      } else if (shuffles) {
        kernels.pick(runs, run_count, in, picked);
        copy_bytes(picked, count * channels, out);
      } else {
        const auto ends_row = [&](std::ptrdiff_t i) { return offsets[i] == last_offset; };
        gather_pixels(in, offsets, count, channels, ends_row, out);
      }
    }
  }
}

// For a well-conditioned warp, of a source whose offsets fit 32 bits.
inline void nearest_in_fixed_point(const WarpKernels& kernels, const WarpJob& job) {
  const Perspective& m = job.matrix;
  const FixedCoordinate fixed_x(m.a, m.b, m.c);
  const FixedCoordinate fixed_y(m.d, m.e, m.f);
  const SolidColor fill(job, job.fill.levels);
  const Columns all = {job.window.x, job.window.x + job.window.width};
  const int last_column = job.held.width - 1;
  alignas(64) std::int32_t offsets[most_gathered + 64];
  FixedPlaces places = {
      0, 0, fixed_x.across, fixed_y.across, job.channels, static_cast<std::int32_t>(job.in.stride)};
  for (int y = job.window.y; y < job.window.y + job.window.height; ++y) {
    double low = all.begin - 0.5;
    double high = all.end - 0.5;
    fixed_x.narrow(y, job.source.width, low, high);
    fixed_y.narrow(y, job.source.height, low, high);
    if (low >= high) {
      fill.paint(all, y);
      continue;
    }
    const Columns inside = {static_cast<int>(low + 1), static_cast<int>(high + 1)};
    fill.paint_around(inside, all, y);
    for (int x = inside.begin; x < inside.end; x += most_gathered) {
      const int count = lesser(most_gathered, inside.end - x);
      std::uint8_t* out = job.output_pixel(x, y);
      const std::ptrdiff_t first = places.x = fixed_x.at(x, y) - job.held.x * 65536;
      places.y = fixed_y.at(x, y) - job.held.y * 65536;
      if (fixed_x.across == 65536 && fixed_y.across == 0) {
        copy_bytes(job.in[places.y >> 16] + (first >> 16) * job.channels, count * job.channels,
                   out);
        continue;
      }
      kernels.offsets(places, count, offsets);
      const auto ends_row = [&](std::ptrdiff_t i) {
        return (first + i * fixed_x.across) >> 16 == last_column;
      };
      gather_pixels(job.in.data, offsets, count, job.channels, ends_row, out);
    }
  }
}

inline void warp_nearest(const WarpKernels& kernels, const WarpJob& job) {
  if (job.matrix.b == 0 && job.matrix.d == 0) return nearest_scaled(kernels, job);
  const double bytes = std::fabs(static_cast<double>(job.in.stride)) * job.held.height;
  if (is_well_conditioned(job) && bytes < 0x1p31) return nearest_in_fixed_point(kernels, job);
  nearest_pixel_by_pixel(job);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
