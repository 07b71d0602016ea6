// The warps' inner loops: what they work on, and their plain C++ versions.
//
// Pillow interpolates in doubles and truncates. The vector loops work in float32, with a known
// bound on the error. A value that is further than that from a whole number truncates as Pillow's
// does. One that is closer is *doubtful*, and is done again in doubles, unless all its taps are
// equal: then Pillow's value is that very level.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/kernels/detail/warp/sampling.hpp"
#include "lanefeed/simd/isa_names.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Any warp, for a square of the output. The source pixels under it are first *staged* as four
// bytes or floats each, so that every tap is a plain load from the first-level cache.
struct WarpTile {
  static constexpr int side = 32;
  static constexpr int most_staged = 68;  // on each side; as floats, an odd number of cache lines

  Rect part;    // of the output
  Rect staged;  // of the source. It holds the taps of all places inside, so it may jut out.
  bool all_inside;
  bool exact_in_floats;
  const std::uint8_t* rows[most_staged];  // of `staged`, each with 28 more bytes that may be read
  alignas(64) float stage[most_staged + 4][most_staged * 4];
  std::uint8_t result[side][side * 3 + 32];
};

// A row of a warp that interpolates in one direction only. Each byte has its own taps.
struct WarpLine {
  static constexpr int most_pixels = 512;
  static constexpr int longest_vector = 256;  // in bytes; everything may be overrun by that much
  static constexpr int room = most_pixels * 3 + longest_vector + 64;

  const std::uint8_t* taps[4];
  int begin;  // in bytes, and a multiple of four
  int end;
  bool exact_in_floats;
  bool same_weights;  // for all bytes: then only each tap's first one is set
  // Byte i's are at [tap][i % 4][i / 4].
  alignas(64) float weights[4][4][room / 4];
  // These two start with byte `begin`.
  std::uint8_t result[room];
  std::uint8_t doubtful[room / 8];  // a bit for each
};

// A run of places in 16.16 bits, and the layout of the image that they are in.
struct FixedPlaces {
  std::int32_t x, y;
  std::int32_t step_x, step_y;
  std::int32_t pixel_bytes, row_bytes;
};

// Rows that take the same columns, and so share the loads of their shuffles.
struct PickedRows {
  static constexpr int count = 4;

  const std::uint8_t* in[count];
  std::uint8_t* out[count];
};

struct WarpKernels {
  Isa isa;
  // Writes where each place's pixel is, in bytes. It may write up to 64 more offsets.
  void (*offsets)(const FixedPlaces& places, int count, std::int32_t* out);
  // Does the resize's `pick` in each row. Plain C++ has none.
  void (*pick_rows)(const PickRun* runs, int count, const PickedRows& rows);
  // These fill `result`, for 1, 2 or 4 taps and for 2 or 4. Plain C++ has none, and uses `sample`.
  void (*tile)(const WarpJob& job, int taps, WarpTile& tile);
  void (*line)(int taps, WarpLine& line);
};

namespace portable::warping {

inline void offsets(const FixedPlaces& places, int count, std::int32_t* out) {
  const FixedPlaces p = places;
  for (int i = 0; i < count; ++i)
    out[i] =
        ((p.x + i * p.step_x) >> 16) * p.pixel_bytes + ((p.y + i * p.step_y) >> 16) * p.row_bytes;
}

}  // namespace portable::warping
}  // namespace detail
LANEFEED_END_NAMESPACE
