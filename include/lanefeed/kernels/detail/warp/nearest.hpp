// `nearest` in an affine warp. Pillow steps from place to place here, so rounding errors add up
// from the corner of the whole output. It steps in 16.16 bits if the warp turns or shears and the
// output's corners fit, and otherwise in doubles.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/nearest.hpp"
#include "lanefeed/kernels/detail/warp/fixed_point.hpp"
#include "lanefeed/kernels/detail/warp/footprint.hpp"
#include "lanefeed/kernels/detail/warp/portable.hpp"
#include "lanefeed/kernels/detail/warp/rows.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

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
  for (; i < count; ++i) std::memcpy(out + 3 * i, in + offsets[i], 3);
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
    // A shuffle pays if it moves several pixels. It stores 16 bytes, so it leaves the last pixels
    // of a row, unless the fill comes after them.
    const int row_bytes = job.held.width * channels;
    const bool shuffles =
        kernels.pick_rows != nullptr && !consecutive && m.a > 0 && m.a < 4 && row_bytes >= 16;
    const int room = all.end - inside.begin - (channels == 1 ? 15 : 5);
    const int shuffled = shuffles ? greater(0, lesser(count, room)) : 0;
    const int run_count = plan_runs(columns, shuffled, job.held.x, channels, row_bytes, runs);
    const int bottom = window.y + window.height;
    const auto is_inside = [&](double place) { return place >= 0 && place < job.source.height; };
    double place = first.y;
    for (int y = window.y; y < bottom;) {
      PickedRows rows;
      int found = 0;
      std::uint8_t* out = job.output_pixel(inside.begin, y);
      for (; count > 0 && found < lesser(PickedRows::count, bottom - y) && is_inside(place);
           ++found, place += m.e) {
        rows.in[found] = job.in[static_cast<int>(place) - job.held.y];
        rows.out[found] = out + found * job.out.stride;
      }
      if (found == 0) {
        fill.paint(all, y++);
        place += m.e;
        continue;
      }
      for (int k = found; k < PickedRows::count; ++k) {
        rows.in[k] = rows.in[0];
        rows.out[k] = out;
      }
      if (shuffles) kernels.pick_rows(runs, run_count, rows);
      for (int k = 0; k < found; ++k, ++y) {
        if (consecutive) {
          copy_bytes(rows.in[k] + offsets[0], count * channels, rows.out[k]);
        } else if (shuffled < count) {
          const std::int32_t* rest = offsets + shuffled;
          const auto ends_row = [&](std::ptrdiff_t i) { return rest[i] == last_offset; };
          gather_pixels(rows.in[k], rest, count - shuffled, channels, ends_row,
                        rows.out[k] + std::ptrdiff_t{shuffled} * channels);
        }
        fill.paint_around(inside, all, y);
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
  const ColumnRuns runs(job, fixed_x, fixed_y);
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
    for (int x = runs.copy(inside, y); x < inside.end; x += most_gathered) {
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
