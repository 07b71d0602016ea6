// The three kinds of blend: from an image, from one level, and from the source's own grey.
//
// Pillow blends in float32. For nearly every alpha, a line in 16-bit numbers gives the same bytes
// several times faster, so each blend first looks for one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/color/dispatch.hpp"
#include "lanefeed/kernels/detail/color/runs.hpp"
#include "lanefeed/kernels/detail/color/statistics.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Sets the blend's part of `run`, and says whether it has a line.
inline bool prepare_blend(const ColorLoops& loops, double alpha, int least_difference,
                          int differences, ColorRun& run) {
  // From 255 on, any difference at all is clamped. This also keeps the products finite.
  run.alpha = static_cast<float>(alpha < -256 ? -256 : alpha > 256 ? 256 : alpha);
  return loops.fit_line != nullptr &&
         loops.fit_line(run.alpha, least_difference, differences, run.line);
}

inline void blend_from_image(const ColorLoops& loops, ImageView<const std::uint8_t> first,
                             ImageView<const std::uint8_t> second,
                             ImageView<std::uint8_t> destination, double alpha) {
  ColorRun run = {};
  const bool has_line = prepare_blend(loops, alpha, -255, 512, run);
  run_color_loop(has_line ? loops.blend_line : loops.blend_floats, loops.step, run, second,
                 destination, first);
}

inline void blend_from_level(const ColorLoops& loops, std::uint8_t level,
                             ImageView<const std::uint8_t> source,
                             ImageView<std::uint8_t> destination, double alpha) {
  std::uint8_t flat[max_color_step];
  std::memset(flat, level, sizeof flat);
  ColorRun run = color_run(nullptr, 256, 1);
  run.first = flat;
  run.first_is_flat = true;
  if (prepare_blend(loops, alpha, -level, 256, run))
    return run_color_loop(loops.blend_line, loops.step, run, source, destination);
  std::uint8_t table[1][256];
  make_identity_table(table[0]);
  run.in = run.out = table[0];
  loops.blend_floats(run);
  run.tables = table;
  run.table_count = 1;
  run_color_loop(loops.look_up, loops.step, run, source, destination);
}

// A loop made of two. The grey of a few pixels at a time stays in the nearest cache.
inline void blend_run_from_grey(const ColorRun& run) {
  constexpr std::ptrdiff_t piece = 2 * max_color_step;
  alignas(64) std::uint8_t grey[3 * piece];
  ColorRun part = run;
  part.first = grey;
  for (std::ptrdiff_t x = 0; x < run.pixels; x += piece) {
    part.in = run.in + 3 * x;
    part.pixels = run.pixels - x < piece ? run.pixels - x : piece;
    part.out = grey;
    run.parts[0](part);
    part.out = run.out + 3 * x;
    run.parts[1](part);
  }
}

inline void blend_from_grey(const ColorLoops& loops, ImageView<const std::uint8_t> source,
                            ImageView<std::uint8_t> destination, double alpha) {
  ColorRun run = {};
  const bool has_line = prepare_blend(loops, alpha, -255, 512, run);
  if (has_line && loops.blend_line_from_grey != nullptr)
    return run_color_loop(loops.blend_line_from_grey, loops.step, run, source, destination);
  run.parts[0] = loops.to_grey;
  run.parts[1] = has_line ? loops.blend_line : loops.blend_floats;
  run_color_loop(blend_run_from_grey, loops.step, run, source, destination);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
