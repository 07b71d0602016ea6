// What the warps do to parts of rows: find the columns inside the source, pad, and fill.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/warp/sampling.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The columns from `begin` up to, but without, `end`.
struct Columns {
  int begin;
  int end;
};

// Finds the columns of each row whose places are inside the source, in an affine warp. A coordinate
// only rises or only falls along a row, rounded or not, so it enters and leaves the source once.
// Those two columns hardly move from row to row, so they are searched from where they were.
class InsideColumns {
 public:
  InsideColumns(const WarpGeometry& geometry, Columns all)
      : geometry_(geometry), all_(all), x_(all), y_(all) {}

  // `x` and `y` give a column's coordinates in the row.
  template <class X, class Y>
  Columns find(const X& x, const Y& y) {
    follow(x_, geometry_.matrix.a >= 0, geometry_.source.width, x);
    follow(y_, geometry_.matrix.d >= 0, geometry_.source.height, y);
    const int begin = greater(x_.begin, y_.begin);
    return {begin, greater(begin, lesser(x_.end, y_.end))};
  }

 private:
  template <class At>
  LANEFEED_ALWAYS_INLINE void follow(Columns& inside, bool rises, int size, const At& at) const {
    const auto crossing = [&](int column, int edge) {
      while (column > all_.begin && (at(column - 1) >= edge) == rises) --column;
      while (column < all_.end && (at(column) >= edge) != rises) ++column;
      return column;
    };
    inside = {crossing(inside.begin, rises ? 0 : size), crossing(inside.end, rises ? size : 0)};
  }

  const WarpGeometry& geometry_;
  Columns all_;
  Columns x_;
  Columns y_;
};

// Paints parts of the output in one colour.
class SolidColor {
 public:
  SolidColor(const WarpJob& job, const std::uint8_t* levels) : job_(job) {
    for (int i = 0; i < length; i += job.channels) copy_pixel(levels, job.channels, pattern_ + i);
  }

  void paint(Columns columns, int y) const {
    std::uint8_t* out = job_.output_pixel(columns.begin, y);
    int bytes = (columns.end - columns.begin) * job_.channels;
    for (; bytes >= length; bytes -= length, out += length) std::memcpy(out, pattern_, length);
    if (bytes > 0) copy_bytes(pattern_, bytes, out);
  }

  void paint(Rect part) const {
    for (int y = part.y; y < part.y + part.height; ++y) paint({part.x, part.x + part.width}, y);
  }

  void paint_around(Columns inside, Columns all, int y) const {
    if (all.begin < inside.begin) paint({all.begin, inside.begin}, y);
    if (inside.end < all.end) paint({inside.end, all.end}, y);
  }

 private:
  static constexpr int length = 96;

  const WarpJob& job_;
  std::uint8_t pattern_[length];
};

// Copies `count` pixels of the source from (x, y) on. Beyond its edges, it repeats them.
inline void copy_padded(const WarpJob& job, int x, int y, int count, std::uint8_t* out) {
  const std::uint8_t* row = job.in[clamp_index(y - job.held.y, job.held.height)];
  const int channels = job.channels;
  const std::ptrdiff_t pixel = channels;
  const int first = x - job.held.x;
  const int width = job.held.width;
  const int begin = clamp_index(-first, count + 1);
  const int end = clamp_index(width - first, count + 1);
  for (int i = 0; i < begin; ++i) copy_pixel(row, channels, out + i * pixel);
  if (begin < end)
    copy_bytes(row + (first + begin) * pixel, (end - begin) * channels, out + begin * pixel);
  for (int i = end; i < count; ++i)
    copy_pixel(row + (width - 1) * pixel, channels, out + i * pixel);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
