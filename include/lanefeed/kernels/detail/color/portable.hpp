// The colour loops in plain C++.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/color/loops.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::portable::color {

inline void look_up(const ColorRun& given) {
  const ColorRun run = given;
  const std::uint8_t* green = run.tables[run.table_count == 3 ? 1 : 0];
  const std::uint8_t* blue = run.tables[run.table_count == 3 ? 2 : 0];
  for (std::ptrdiff_t i = 0; i < run.pixels * run.channels; i += run.channels) {
    run.out[i] = run.tables[0][run.in[i]];
    if (run.channels == 1) continue;
    run.out[i + 1] = green[run.in[i + 1]];
    run.out[i + 2] = blue[run.in[i + 2]];
  }
}

inline void change_bits(const ColorRun& given) {
  const ColorRun run = given;
  for (std::ptrdiff_t i = 0; i < run.pixels * run.channels; ++i) {
    const int flip = run.in[i] >= run.bits.from ? run.bits.flip : 0;
    run.out[i] = static_cast<std::uint8_t>((run.in[i] ^ flip) & run.bits.keep);
  }
}

// The weights of ITU-R 601 add up to 65536, so a grey pixel keeps its level.
inline std::uint8_t grey_at(const std::uint8_t* pixel, int channels) {
  if (channels == 1) return *pixel;
  return static_cast<std::uint8_t>(
      (pixel[0] * 19595 + pixel[1] * 38470 + pixel[2] * 7471 + 32768) >> 16);
}

inline void to_grey(const ColorRun& given) {
  const ColorRun run = given;
  for (std::ptrdiff_t x = 0; x < run.pixels; ++x) {
    const std::uint8_t grey = grey_at(run.in + x * run.channels, run.channels);
    std::uint8_t* out = run.out + x * run.out_channels;
    out[0] = grey;
    if (run.out_channels == 3) out[1] = out[2] = grey;
  }
}

inline std::uint64_t sum_grey(const ColorRun& run) {
  std::uint64_t sum = 0;
  for (std::ptrdiff_t x = 0; x < run.pixels; ++x)
    sum += grey_at(run.in + x * run.channels, run.channels);
  return sum;
}

inline void widen_ranges(const ColorRun& run, LevelRanges& ranges) {
  for (int c = 0; c < run.channels; ++c) {
    std::uint8_t low = ranges.low[c];
    std::uint8_t high = ranges.high[c];
    for (std::ptrdiff_t i = c; i < run.pixels * run.channels; i += run.channels) {
      low = run.in[i] < low ? run.in[i] : low;
      high = run.in[i] > high ? run.in[i] : high;
    }
    ranges.low[c] = low;
    ranges.high[c] = high;
  }
}

inline std::uint8_t clamped_level(int level) {
  return static_cast<std::uint8_t>(level < 0 ? 0 : level > 255 ? 255 : level);
}

inline void blend_floats(const ColorRun& given) {
  const ColorRun run = given;
  for (std::ptrdiff_t i = 0; i < run.pixels * run.channels; ++i) {
    const int first = run.first[run.first_is_flat ? 0 : i];
    const float change = unfused(run.alpha * static_cast<float>(run.in[i] - first));
    run.out[i] = clamped_level(static_cast<int>(static_cast<float>(first) + change));
  }
}

// Pillow's hue is 255 times the share of a turn, rounded down. Where that is a whole number
// already, the rounding of Pillow's floats leaves some hues one lower. Bit `hue / 16 % 8` of
// `hues_that_slip[hue / 128][hue % 16]` marks them.
alignas(16) inline constexpr std::uint8_t hues_that_slip[2][16] = {
    {66, 3, 3, 3, 67, 3, 3, 3, 99, 3, 3, 3, 35, 3, 3, 3},
    {8, 63, 0, 3, 0, 31, 0, 1, 8, 31, 0, 1, 0, 31, 0, 1}};

// `chroma` is the highest of the three channels less the lowest, and is not 0.
inline int hue_of(int red, int green, int blue, int value, int chroma) {
  const int lean = red == value ? green - blue : green == value ? blue - red : red - green;
  const int start = red == value ? 170 : green == value ? 0 : 85;
  const int scaled = 85 * (lean + 2 * chroma);
  const int hue = (start + scaled / (2 * chroma)) % 255;
  if (scaled % (2 * chroma) != 0) return hue;
  return hue - (hues_that_slip[hue / 128][hue % 16] >> (hue / 16 % 8) & 1);
}

// Pillow's way back from HSV is in floats too, but always ends where exact fractions do.
inline void shift_hue(const ColorRun& given) {
  const ColorRun run = given;
  // For each sixth of the turn, the channel that is highest and the one that is lowest.
  static constexpr int highest[6] = {0, 1, 1, 2, 2, 0};
  static constexpr int lowest[6] = {2, 2, 0, 0, 1, 1};
  for (std::ptrdiff_t i = 0; i < run.pixels * 3; i += 3) {
    const int red = run.in[i], green = run.in[i + 1], blue = run.in[i + 2];
    const int more = red > green ? red : green, less = red + green - more;
    const int value = more > blue ? more : blue;
    const int chroma = value - (less < blue ? less : blue);
    const int saturation = chroma == 0 ? 0 : 255 * chroma / value;
    const int hue = chroma == 0 ? 0 : hue_of(red, green, blue, value, chroma);
    const int turn = 6 * ((hue + run.hue_shift) % 256);
    const int sixth = turn / 255 % 6;
    const int share = sixth % 2 == 1 ? turn % 255 : 255 - turn % 255;
    const int depth = value * saturation;
    std::uint8_t* out = run.out + i;
    out[0] = out[1] = out[2] = static_cast<std::uint8_t>(value - (depth * share + 32512) / 65025);
    out[highest[sixth]] = static_cast<std::uint8_t>(value);
    out[lowest[sixth]] = static_cast<std::uint8_t>(value - (depth + 127) / 255);
  }
}

inline ColorLoops loops() {
  return {1,       look_up, change_bits, to_grey,  shift_hue,   blend_floats,
          nullptr, nullptr, nullptr,     sum_grey, widen_ranges};
}

}  // namespace detail::portable::color
LANEFEED_END_NAMESPACE
