// Pillow's Gaussian blur: three box passes along the rows, then three along the columns. Each pass
// rounds to bytes, and repeats the pixel at the edge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/stencil/box_pass.hpp"
#include "lanefeed/kernels/detail/stencil/portable.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

template <int Channels>
void repeat_edges(std::uint16_t* row, int count, int margin) {
  for (int i = 0; i < margin; i += Channels) {
    std::memcpy(row - i - Channels, row, Channels * sizeof *row);
    std::memcpy(row + count + i, row + count - Channels, Channels * sizeof *row);
  }
}

// Takes each row through all six passes while it is in the cache. Every vertical pass has a ring of
// the last rows of its input, and runs as far behind the pass before as its taps reach.
inline void blur_by_taps(const StencilKernels& kernels, ImageView<const std::uint8_t> source,
                         ImageView<std::uint8_t> destination, const BoxPass& across,
                         const BoxPass& down, Buffer<std::uint8_t>& scratch) {
  const int channels = source.channels();
  const int count = source.width() * channels;
  const int height = source.height();
  const int passes_across = changes_nothing(across) ? 0 : box_passes;
  const int passes_down = changes_nothing(down) ? 0 : box_passes;
  const int reach_x = across.radius + 1;
  const int reach_y = down.radius + 1;
  const int ring_rows = lesser(2 * reach_y + 1, height);

  const std::size_t margin = stencil_pitch<std::uint16_t>(static_cast<std::size_t>(reach_x) * 3);
  const std::size_t pitch = stencil_pitch<std::uint16_t>(count + stencil_slack / 2) + margin;
  const std::size_t rows = 2 + static_cast<std::size_t>(passes_down) * ring_rows;
  auto* const memory =
      reinterpret_cast<std::uint16_t*>(scratch.reserve((margin + rows * pitch) * 2)) + margin;

  // The horizontal passes go to and fro between two rows.
  constexpr int middle = widest_tapped_box + 1;
  std::uint16_t* const lines[2] = {memory, memory + pitch};
  const std::uint16_t* line_taps[2][2 * middle + 1];
  for (int tap = -reach_x; tap <= reach_x; ++tap) {
    for (int i = 0; i < 2; ++i) line_taps[i][middle + tap] = lines[i] + tap * channels;
  }

  // Moves a pass's taps down a row. The new last one is a free row of its ring, or past the bottom
  // of the image, the same row again.
  std::uint16_t* ring_taps[box_passes][2 * middle + 1];
  int slots[box_passes] = {};
  const auto advance = [&](int pass, int y) {
    std::uint16_t** taps = ring_taps[pass] + middle;
    std::uint16_t* row = memory + (2 + pass * ring_rows + slots[pass]) * pitch;
    if (y + 1 < height && ++slots[pass] == ring_rows) slots[pass] = 0;
    for (int tap = -reach_y; tap < reach_y; ++tap) taps[tap] = y == 0 ? row : taps[tap + 1];
    return taps[reach_y] = row;
  };

  for (int newest = 0; newest < height + passes_down * reach_y; ++newest) {
    std::uint16_t* out = passes_down > 0 ? advance(0, newest) : lines[1];
    if (newest < height) {
      kernels.widen(source.row(newest), passes_across > 0 ? lines[0] : out, count);
      for (int pass = 0; pass < passes_across; ++pass) {
        (channels == 1 ? repeat_edges<1>(lines[pass % 2], count, reach_x)
                       : repeat_edges<3>(lines[pass % 2], count, reach_x * 3));
        kernels.box(across, line_taps[pass % 2] + middle,
                    pass + 1 < box_passes ? lines[1 - pass % 2] : out, count);
      }
    }
    int y = newest;
    for (int pass = 0; pass < passes_down && (y -= reach_y) >= 0; ++pass) {
      out = pass + 1 < box_passes ? advance(pass + 1, y) : lines[1];
      if (y < height) kernels.box(down, ring_taps[pass] + middle, out, count);
    }
    if (y >= 0) kernels.narrow(out, destination.row(y), count);
  }
}

// One pass along `length` positions that each hold `lanes` bytes.
inline void slide_box(const BoxPass& pass, InRows in, OutRows out, int length, int lanes) {
  const int radius = pass.radius;
  const int last = length - 1;
  std::uint32_t sums[64];
  // They start as those of the position before the first.
  for (int i = 0; i < lanes; ++i) {
    sums[i] = in[0][i] * (radius + 1) + in[last][i] * (radius - lesser(radius, length));
  }
  for (int at = 0; at < lesser(radius, length); ++at) {
    for (int i = 0; i < lanes; ++i) sums[i] += in[at][i];
  }
  for (int at = 0; at < length; ++at) {
    const std::uint8_t* before = in[at > radius ? at - radius - 1 : 0];
    const std::uint8_t* entering = in[lesser(at + radius, last)];
    const std::uint8_t* after = in[lesser(at + radius + 1, last)];
    for (int i = 0; i < lanes; ++i) {
      sums[i] += entering[i] - before[i];
      out[at][i] = portable::stencil::box_mean(pass, sums[i], before[i] + after[i]);
    }
  }
}

// Its time and memory do not grow with the radius. The columns are blurred in place, in strips.
inline void blur_by_sums(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                         const BoxPass& across, const BoxPass& down,
                         Buffer<std::uint8_t>& scratch) {
  const auto three_passes = [&](const BoxPass& pass, InRows in, OutRows out, int length,
                                int lanes) {
    const std::size_t bytes = static_cast<std::size_t>(length) * lanes;
    std::uint8_t* first = scratch.reserve(2 * bytes);
    slide_box(pass, in, {first, lanes}, length, lanes);
    slide_box(pass, {first, lanes}, {first + bytes, lanes}, length, lanes);
    slide_box(pass, {first + bytes, lanes}, out, length, lanes);
  };
  const int channels = source.channels();
  for (int y = 0; y < source.height(); ++y) {
    three_passes(across, {source.row(y), channels}, {destination.row(y), channels}, source.width(),
                 channels);
  }
  const int count = source.width() * channels;
  for (int x = 0; x < count; x += 64) {
    const OutRows strip{destination.data() + x, destination.row_bytes()};
    three_passes(down, {strip.data, strip.stride}, strip, source.height(), lesser(64, count - x));
  }
}

inline void box_blur(const StencilKernels& kernels, ImageView<const std::uint8_t> source,
                     ImageView<std::uint8_t> destination, BoxPass across, BoxPass down,
                     Buffer<std::uint8_t>& scratch) {
  if (across.radius > widest_tapped_box || down.radius > widest_tapped_box)
    return blur_by_sums(source, destination, across, down, scratch);
  // Wider boxes spend their time on the taps, and are seldom balanced.
  across.balanced = across.radius < 2 && is_balanced(across.radius, across.inner);
  down.balanced = down.radius == across.radius && down.inner == across.inner
                      ? across.balanced
                      : down.radius < 2 && is_balanced(down.radius, down.inner);
  blur_by_taps(kernels, source, destination, across, down, scratch);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
