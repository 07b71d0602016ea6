// The places of `nearest` in 16.16 bits, as Pillow has them in a warp that turns or shears.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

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

// A shear in y moves each column up or down, so every row takes the same runs of neighbouring
// pixels. Each is copied as 16 bytes, and the next overwrites what was too much.
class ColumnRuns {
 public:
  // It has no runs for any other warp, nor where they would be too short to pay, or too many.
  ColumnRuns(const WarpJob& job, const FixedCoordinate& x, const FixedCoordinate& y)
      : job_(job), x_(x), y_(y), longest_(16 / job.channels) {
    if (x.across != 65536 || x.down != 0 || y.down != 65536 || y.across == 0) return;
    if (y.across < -40000 || y.across > 40000 || job.window.width > widest) return;
    for (int i = 0, start = 0; i < job.window.width; ++i) {
      const int row = y.at(job.window.x + i, 0) >> 16;
      if (i == 0 || i - start == longest_ || row != y.at(job.window.x + i - 1, 0) >> 16) {
        start = i;
        const std::ptrdiff_t to = std::ptrdiff_t{i} * job.channels;
        runs_[count_++] = {row * job.in.stride + to, to};
      }
      run_of_[i] = static_cast<std::int16_t>(count_ - 1);
    }
  }

  // Copies most of a row's columns inside the source, and returns the first that it left.
  int copy(Columns inside, int y) const {
    const int left = job_.window.x;
    if (count_ == 0 || inside.end - inside.begin <= longest_) return inside.begin;
    const Run* run = runs_ + run_of_[inside.begin - left];
    const Run* end = runs_ + run_of_[inside.end - left - longest_];
    if (run == end) return inside.begin;
    // The source's side may cut the first run.
    const std::ptrdiff_t cut = std::ptrdiff_t{inside.begin - left} * job_.channels - run->to;
    const std::uint8_t* in =
        job_.source_pixel(x_.at(inside.begin, y) >> 16, y_.at(inside.begin, y) >> 16);
    const std::ptrdiff_t shift = run->from + cut;
    std::uint8_t* out = job_.output_pixel(left, y);
    std::memcpy(out + run->to + cut, in, 16);
#pragma GCC unroll 2
    for (++run; run != end; ++run) std::memcpy(out + run->to, in + (run->from - shift), 16);
    return left + static_cast<int>(job_.channels == 1 ? end->to : end->to / 3);
  }

 private:
  static constexpr int widest = 512;

  struct Run {
    std::ptrdiff_t from, to;
  };

  const WarpJob& job_;
  const FixedCoordinate& x_;
  const FixedCoordinate& y_;
  int longest_;  // in pixels
  int count_ = 0;
  Run runs_[widest];
  std::int16_t run_of_[widest];
};

}  // namespace detail
LANEFEED_END_NAMESPACE
