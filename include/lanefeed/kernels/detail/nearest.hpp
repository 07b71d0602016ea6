// The nearest-neighbour resize. Every row picks the same bytes, so the picking is worked out
// once, as a list of 16-byte shuffles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/resize_scratch.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Each run takes as many whole pixels as fit both its windows. Returns the number of runs.
inline int plan_runs(const std::int32_t* columns, int count, int origin, int channels,
                     int row_bytes, PickRun* runs) {
  PickRun* run = runs;
  for (int x = 0; x < count; ++run) {
    run->from = lesser((columns[x] - origin) * channels, row_bytes - 16);
    run->to = x * channels;
    std::memset(run->shuffle, 255, sizeof run->shuffle);
    for (int filled = 0; x < count && filled + channels <= 16; ++x) {
      const int offset = (columns[x] - origin) * channels - run->from;
      if (offset + channels > 16) break;
      for (int c = 0; c < channels; ++c)
        run->shuffle[filled++] = static_cast<std::uint8_t>(offset + c);
    }
  }
  return static_cast<int>(run - runs);
}

// `Picks` is Axis, or has its `size`, `count`, `window` and `pick`.
template <class Picks>
void resize_nearest(const Kernels& kernels, const Picks& x, const Picks& y, RowReader& reader,
                    ResizeScratch& scratch, ImageView<std::uint8_t> destination) {
  const int channels = destination.channels();
  const Taps across = x.window();
  const Taps down = y.window();
  const int in_bytes = (across.end - across.begin) * channels;
  const std::size_t out_bytes = static_cast<std::size_t>(x.count) * channels;
  std::int32_t* columns = scratch.horizontal.weights.reserve(x.count);
  std::int32_t* rows = scratch.vertical.weights.reserve(y.count);
  x.pick(columns);
  y.pick(rows);
  int inside = x.count;
  while (inside > 0 && columns[inside - 1] == x.size) --inside;
  const std::size_t inside_bytes = static_cast<std::size_t>(inside) * channels;
  PickRun* runs = scratch.runs.reserve(x.count);
  const int run_count =
      plan_runs(columns, inside, across.begin, channels, greater(in_bytes, 16), runs);

  // Runs store 16 bytes each, so the row is built where there is room for that.
  std::uint8_t* picked = scratch.staging.reserve(out_bytes + 16);
  std::uint8_t narrow[16] = {};
  int output = 0;
  for (int top = down.begin; top < down.end; top += 16) {
    const ImageView<const std::uint8_t> strip = reader.read(lesser(16, down.end - top));
    for (; output < y.count && rows[output] < top + strip.height(); ++output) {
      if (output == 0 || rows[output] != rows[output - 1]) {
        const std::uint8_t* in = strip.row(rows[output] - top);
        if (in_bytes < 16) in = static_cast<std::uint8_t*>(std::memcpy(narrow, in, in_bytes));
        kernels.pick(runs, run_count, in, picked);
        if (inside < x.count) std::memset(picked + inside_bytes, 0, out_bytes - inside_bytes);
      }
      std::memcpy(destination.row(output), picked, out_bytes);
    }
  }
  for (; output < y.count; ++output) std::memset(destination.row(output), 0, out_bytes);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
