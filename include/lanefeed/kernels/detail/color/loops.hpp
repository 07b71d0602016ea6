// The colour loops that each instruction set supplies, and the data that they work on.
//
// A loop sees a run of pixels, whose length is a multiple of its table's `step`. Rows and their
// ends are left to runs.hpp. Each loop reads a step's pixels before it writes them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int max_color_step = 256;

// Makes each byte `(byte >= from ? byte ^ flip : byte) & keep`.
struct BitChange {
  std::uint8_t from;
  std::uint8_t flip;
  std::uint8_t keep;
};

// A blend in 16-bit numbers. With `d = second - first`, it is the clamped value of
// `first + whole * d + ((d + offset) * fraction >> 16) + constant`.
struct BlendLine {
  std::int16_t whole;
  std::int16_t fraction;
  std::int16_t offset;
  std::int16_t constant;
};

struct ColorRun;
using ColorLoop = void (*)(const ColorRun& run);

// Each loop reads only the settings that it needs.
struct ColorRun {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::ptrdiff_t pixels;
  int channels;
  int out_channels;

  const std::uint8_t (*tables)[256];
  int table_count;  // 1 if all channels share the first
  BitChange bits;
  std::uint8_t hue_shift;

  // A blend goes from `first` to `in`. A flat `first` is `max_color_step` equal bytes.
  const std::uint8_t* first;
  bool first_is_flat;
  float alpha;
  BlendLine line;

  ColorLoop parts[2];  // of a loop that is made of two others
};

struct LevelRanges {
  std::uint8_t low[3];
  std::uint8_t high[3];
};

struct ColorLoops {
  int step;  // a power of two, up to `max_color_step`
  ColorLoop look_up;
  ColorLoop change_bits;
  ColorLoop to_grey;    // with three channels on at least one side
  ColorLoop shift_hue;  // of three channels
  ColorLoop blend_floats;
  ColorLoop blend_line;
  ColorLoop blend_line_from_grey;  // `to_grey` and `blend_line` in one; may be null
  // Finds a line that has the bytes of the float blend for each `d` from `least` to `least + count
  // - 1`, if it can. `count` is a multiple of 256. Null if there is no `blend_line`.
  bool (*fit_line)(float alpha, int least, int count, BlendLine& line);
  std::uint64_t (*sum_grey)(const ColorRun& run);
  void (*widen_ranges)(const ColorRun& run, LevelRanges& ranges);
};

}  // namespace detail
LANEFEED_END_NAMESPACE
