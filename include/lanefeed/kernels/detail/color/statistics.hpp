// What contrast, autocontrast and equalize measure in an image, and the tables that they make of
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/color/portable.hpp"
#include "lanefeed/kernels/detail/color/runs.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Rounded to the nearest level, and up from a half.
inline std::uint8_t mean_grey(const ColorLoops& loops, ImageView<const std::uint8_t> image) {
  const RunShape shape = run_shape(image.size(), is_one_run(image));
  const std::ptrdiff_t whole = shape.pixels & -loops.step;
  const int channels = image.channels();
  std::uint64_t sum = 0;
  for (int y = 0; y < shape.count; ++y) {
    sum += loops.sum_grey(color_run(image.row(y), whole, channels));
    sum += portable::color::sum_grey(
        color_run(image.row(y) + whole * channels, shape.pixels - whole, channels));
  }
  const auto pixels = static_cast<std::uint64_t>(shape.pixels) * shape.count;
  return static_cast<std::uint8_t>((2 * sum + pixels) / (2 * pixels));
}

inline LevelRanges level_ranges(const ColorLoops& loops, ImageView<const std::uint8_t> image) {
  const RunShape shape = run_shape(image.size(), is_one_run(image));
  const std::ptrdiff_t whole = shape.pixels & -loops.step;
  const int channels = image.channels();
  LevelRanges ranges = {{255, 255, 255}, {0, 0, 0}};
  for (int y = 0; y < shape.count; ++y) {
    loops.widen_ranges(color_run(image.row(y), whole, channels), ranges);
    portable::color::widen_ranges(
        color_run(image.row(y) + whole * channels, shape.pixels - whole, channels), ranges);
  }
  return ranges;
}

// Padded, since x86 at first mistakes addresses that are 4 KiB apart for the same.
using LevelCounters = std::uint32_t[256 + 8];

// With one load, since loads and stores are what limits the speed.
LANEFEED_ALWAYS_INLINE void count_four(const std::uint8_t* in, LevelCounters* counters) {
  std::uint32_t word = 0;
  std::memcpy(&word, in, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = __builtin_bswap32(word);
#endif
  ++counters[0][word & 255];
  ++counters[1][word >> 8 & 255];
  ++counters[2][word >> 16 & 255];
  ++counters[3][word >> 24];
}

// Adds to `counts`. Neighbours often have the same level, and adding to a counter must wait for the
// addition before. So each of 12 bytes in turn has counters of its own.
inline void count_levels(ImageView<const std::uint8_t> image, std::uint64_t (*counts)[256]) {
  constexpr int turn = 12;
  constexpr std::ptrdiff_t most = std::ptrdiff_t{turn} << 26;  // bytes, before a counter can wrap
  LevelCounters partial[turn] = {};
  const RunShape shape = run_shape(image.size(), is_one_run(image));
  const std::ptrdiff_t bytes = shape.pixels * image.channels();
  std::ptrdiff_t pending = 0;
  for (int y = 0; y < shape.count; ++y) {
    for (std::ptrdiff_t start = 0; start < bytes; start += most) {
      const std::uint8_t* in = image.row(y) + start;
      const std::ptrdiff_t length = bytes - start < most ? bytes - start : most;
      std::ptrdiff_t i = 0;
      for (; i + turn <= length; i += turn) {
        count_four(in + i, partial);
        count_four(in + i + 4, partial + 4);
        count_four(in + i + 8, partial + 8);
      }
      for (int k = 0; i + k < length; ++k) ++partial[k][in[i + k]];
      pending += length;
      if (pending < most && (y + 1 < shape.count || start + length < bytes)) continue;
      for (int k = 0; k < 3; ++k) {
        std::uint64_t* total = counts[k % image.channels()];
        for (int level = 0; level < 256; ++level) {
          total[level] += partial[k][level] + partial[k + 3][level] + partial[k + 6][level] +
                          partial[k + 9][level];
        }
      }
      std::memset(partial, 0, sizeof partial);
      pending = 0;
    }
  }
}

inline void make_identity_table(std::uint8_t* table) {
  for (int level = 0; level < 256; ++level) table[level] = static_cast<std::uint8_t>(level);
}

// In Python's doubles, whose rounding can leave `high` at 254.
inline void make_stretching_table(int low, int high, std::uint8_t* table) {
  if (high <= low) return make_identity_table(table);
  const double scale = 255.0 / (high - low);
  const double offset = unfused(-low * scale);
  for (int level = 0; level < 256; ++level)
    table[level] =
        portable::color::clamped_level(static_cast<int>(unfused(level * scale) + offset));
}

// A level becomes the number of steps that the pixels below it fill. The pixels of the highest
// level do not count towards the size of a step.
inline void make_equalizing_table(const std::uint64_t* counts, std::uint8_t* table) {
  int highest = 255;
  while (counts[highest] == 0) --highest;
  std::uint64_t others = 0;
  for (int level = 0; level < highest; ++level) others += counts[level];
  const std::uint64_t step = others / 255;
  if (step == 0) return make_identity_table(table);
  // Dividing whole numbers is slow. With a half added, a quotient is 0.5 / step or more from a
  // whole number, which is beyond the rounding errors for any image of under 2^48 pixels.
  const double per_pixel = 1 / static_cast<double>(step);
  auto below = static_cast<std::int64_t>(step / 2);
  for (int level = 0; level < 256; below += static_cast<std::int64_t>(counts[level++])) {
    const auto steps = static_cast<std::int64_t>((static_cast<double>(below) + 0.5) * per_pixel);
    table[level] = static_cast<std::uint8_t>(steps < 255 ? steps : 255);
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
