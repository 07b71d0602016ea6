// Cuts images into the runs of pixels that the colour loops take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/detail/color/loops.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// An image without padding is one run. In any other, each row is.
struct RunShape {
  int count;
  std::ptrdiff_t pixels;
};

inline bool is_one_run(ImageView<const std::uint8_t> image) {
  return image.row_bytes() == std::ptrdiff_t{image.width()} * image.channels();
}

inline RunShape run_shape(Size size, bool joined) {
  if (joined) return {1, std::ptrdiff_t{size.width} * size.height};
  return {size.height, size.width};
}

inline ColorRun color_run(const std::uint8_t* in, std::ptrdiff_t pixels, int channels) {
  ColorRun run = {};
  run.in = in;
  run.pixels = pixels;
  run.channels = run.out_channels = channels;
  return run;
}

// Runs `loop` with the settings of `run`. `first` is empty, or else a blend's first image. The
// pixels past a run's last whole step go through a buffer: a step that overlapped the one before
// would change some of them twice when it works in place.
inline void run_color_loop(ColorLoop loop, int step, ColorRun run,
                           ImageView<const std::uint8_t> source,
                           ImageView<std::uint8_t> destination,
                           ImageView<const std::uint8_t> first = {}) {
  const RunShape shape = run_shape(source.size(), is_one_run(source) && is_one_run(destination) &&
                                                      (first.empty() || is_one_run(first)));
  const std::ptrdiff_t rest = shape.pixels & (step - 1);
  const std::ptrdiff_t whole = shape.pixels - rest;
  run.channels = source.channels();
  run.out_channels = destination.channels();
  run.pixels = whole;

  std::uint8_t held[3][3 * max_color_step];
  if (rest != 0) std::memset(held, 0, sizeof held);
  ColorRun end = run;
  end.in = held[0];
  if (!first.empty()) end.first = held[1];
  end.out = held[2];
  end.pixels = step;

  for (int y = 0; y < shape.count; ++y) {
    run.in = source.row(y);
    if (!first.empty()) run.first = first.row(y);
    run.out = destination.row(y);
    // Copied early, so that the stores have ended when the loop loads them.
    if (rest != 0) {
      std::memcpy(held[0], run.in + whole * run.channels, rest * run.channels);
      if (!first.empty())
        std::memcpy(held[1], run.first + whole * run.channels, rest * run.channels);
    }
    if (whole != 0) loop(run);
    if (rest != 0) {
      loop(end);
      std::memcpy(run.out + whole * run.out_channels, held[2], rest * run.out_channels);
    }
  }
}

inline void copy_runs(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination) {
  if (source.data() == destination.data()) return;
  const RunShape shape = run_shape(source.size(), is_one_run(source) && is_one_run(destination));
  for (int y = 0; y < shape.count; ++y)
    std::memcpy(destination.row(y), source.row(y), shape.pixels * source.channels());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
