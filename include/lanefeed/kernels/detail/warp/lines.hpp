// Shears and translations along one axis. Across it, every place is a pixel's centre, so only one
// row or one column of taps counts. Along it, all places of a row or a column are the same fraction
// past a centre, but for rounding. So whole pixels are shifted by copying, and what is left is a
// filter on bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/warp/tiles.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool moves_along_rows(const Perspective& m) { return m.d == 0 && is_whole(m.f); }

inline bool moves_along_one_axis(const WarpGeometry& geometry) {
  const Perspective& m = geometry.matrix;
  return !geometry.perspective && m.a == 1 && m.e == 1 && is_well_conditioned(geometry) &&
         (moves_along_rows(m) || (m.b == 0 && is_whole(m.c)));
}

// Up to 16 bytes of a row, whose columns all move by the same number of rows.
struct ShiftedPiece {
  int begin;  // in bytes
  int rows;
};

struct LineScratch {
  WarpLine line;
  alignas(64) std::uint8_t shifted[4][WarpLine::room];
  ShiftedPiece pieces[WarpLine::most_pixels + 1];
};

class LineWarper {
 public:
  LineWarper(const WarpKernels& kernels, const WarpJob& job, LineScratch& scratch,
             TileWarper& tiles)
      : kernels_(kernels),
        job_(job),
        scratch_(scratch),
        line_(scratch.line),
        tiles_(tiles),
        fill_(job, job.fill.levels),
        taps_(job.taps()),
        along_rows_(moves_along_rows(job.matrix)) {
    line_.exact_in_floats = is_exact_in_floats(job);
    line_.same_weights = along_rows_;
  }

  void warp() {
    const int right = job_.window.x + job_.window.width;
    for (int left = job_.window.x; left < right; left += WarpLine::most_pixels) {
      const Columns all = {left, lesser(left + WarpLine::most_pixels, right)};
      along_rows_ ? shift_rows(all) : shift_columns(all);
    }
  }

 private:
  void shift_rows(Columns all) {
    InsideColumns finder(job_, all);
    for (int tap = 0; tap < taps_; ++tap)
      line_.taps[tap] = scratch_.shifted[0] + std::ptrdiff_t{tap} * job_.channels;
    for (int y = job_.window.y; y < job_.window.y + job_.window.height; ++y) {
      const Columns inside = fill_outside(finder, all, y);
      const int count = inside.end - inside.begin;
      if (count == 0) continue;
      const Point place = source_place(job_, inside.begin, y);
      if (!set_weights(past_centre(place.x), 0, 1)) {
        tiles_.warp({inside.begin, y, count, 1});
        continue;
      }
      copy_padded(job_, first_tap(place.x), floor_to_int(place.y), count + taps_ - 1,
                  scratch_.shifted[0]);
      filter(inside.begin, inside, y);
    }
  }

  // `shifted` is a ring of the last rows of taps.
  void shift_columns(Columns all) {
    const Rect window = job_.window;
    const int shift = static_cast<int>(job_.matrix.c);
    const int left = greater(all.begin, -shift);
    const int right = lesser(all.end, job_.source.width - shift);
    int pieces = 0;
    int bytes = 0;
    for (int x = left; x < right; ++x, bytes += job_.channels) {
      const double place = source_place(job_, x, window.y).y;
      if (!set_weights(past_centre(place), bytes, job_.channels))
        return tiles_.warp({all.begin, window.y, all.end - all.begin, window.height});
      const int rows = first_tap(place) - window.y;
      if (pieces == 0 || rows != scratch_.pieces[pieces - 1].rows ||
          bytes + job_.channels > scratch_.pieces[pieces - 1].begin + 16)
        scratch_.pieces[pieces++] = {bytes, rows};
    }
    scratch_.pieces[pieces].begin = bytes;

    InsideColumns finder(job_, all);
    const auto ring = [&](int y) { return scratch_.shifted[y & 3]; };
    for (int y = window.y; y < window.y + taps_ - 1; ++y)
      shift_row(left + shift, y, pieces, ring(y));
    for (int y = window.y; y < window.y + window.height; ++y) {
      shift_row(left + shift, y + taps_ - 1, pieces, ring(y + taps_ - 1));
      for (int tap = 0; tap < taps_; ++tap) line_.taps[tap] = ring(y + tap);
      const Columns inside = fill_outside(finder, all, y);
      if (inside.begin < inside.end) filter(left, inside, y);
    }
  }

  void shift_row(int x, int y, int count, std::uint8_t* out) const {
    if (count == 0) return;
    const ShiftedPiece* piece = scratch_.pieces;
    const int bytes = piece[count].begin;
    const InRows in = {job_.source_pixel(x, job_.held.y), job_.in.stride};
    const int top = y - job_.held.y;
    const int height = job_.held.height;
    const auto from = [&] { return in[clamp_index(top + piece->rows, height)] + piece->begin; };
    // Each piece overwrites what the one before copied too much.
    for (; piece->begin + 16 <= bytes; ++piece) std::memcpy(out + piece->begin, from(), 16);
    for (; piece->begin < bytes; ++piece)
      copy_bytes(from(), piece[1].begin - piece->begin, out + piece->begin);
  }

  int first_tap(double coordinate) const { return floor_to_int(coordinate - 0.5) + 1 - taps_ / 2; }

  // For `count` bytes from `first` on. Refuses a place so close to a centre that rounding could put
  // its neighbours on the other side.
  bool set_weights(double t, int first, int count) {
    if (!line_.exact_in_floats && (t < 0x1p-30 || t > 1 - 0x1p-30)) return false;
    const double s = 1 - t;
    const double cubic[] = {-t * s * s, s + t * s * s, t + t * t * s, -t * t * s};
    const double linear[] = {s, t};
    for (int tap = 0; tap < taps_; ++tap) {
      const auto weight = static_cast<float>(taps_ == 2 ? linear[tap % 2] : cubic[tap]);
      for (int i = first; i < first + count; ++i) line_.weights[tap][i & 3][i >> 2] = weight;
    }
    return true;
  }

  Columns fill_outside(InsideColumns& finder, Columns all, int y) const {
    const Perspective& m = job_.matrix;
    const Point row = {unfused(m.b * (y + 0.5)), y + 0.5};
    // As `source_place`, with the factors that are 1 left out.
    const Columns inside =
        finder.find([&](int x) { return x + 0.5 + row.x + m.c; },
                    [&](int x) { return unfused(m.d * (x + 0.5)) + row.y + m.f; });
    fill_.paint_around(inside, all, y);
    return inside;
  }

  // The taps start with column `left`.
  void filter(int left, Columns inside, int y) {
    const int begin = (inside.begin - left) * job_.channels;
    const int end = (inside.end - left) * job_.channels;
    const int first = line_.begin = begin & ~3;
    line_.end = end;
    kernels_.line(taps_, line_);
    for (int word = first; word < end; word += 64) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, line_.doubtful + (word - first) / 8, sizeof bits);
      for (; bits != 0; bits &= bits - 1) {
        const int i = word + __builtin_ctzll(bits);
        if (i >= end) break;
        line_.result[i - first] = in_doubles(i, left + (job_.channels == 3 ? i / 3 : i), y);
      }
    }
    copy_bytes(line_.result + (begin - first), end - begin, job_.output_pixel(inside.begin, y));
  }

  std::uint8_t in_doubles(int byte, int x, int y) const {
    const Point place = source_place(job_, x, y);
    const double t = past_centre(along_rows_ ? place.x : place.y);
    const auto tap = [&](int i) { return static_cast<double>(line_.taps[i][byte]); };
    if (taps_ == 2) {
      const double values[] = {tap(0), tap(1)};
      return truncate_to_level(interpolate<2>(values, t));
    }
    const double values[] = {tap(0), tap(1), tap(2), tap(3)};
    return truncate_to_level(interpolate<4>(values, t));
  }

  const WarpKernels& kernels_;
  const WarpJob& job_;
  LineScratch& scratch_;
  WarpLine& line_;
  TileWarper& tiles_;
  SolidColor fill_;
  int taps_;
  bool along_rows_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
