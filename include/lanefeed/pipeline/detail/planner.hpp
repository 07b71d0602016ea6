// Plans a sample in two sweeps. Forwards, each step draws, which settles every size. Backwards,
// each step says which part of its input the rest of the steps depend on.
//
// All fusing follows from those windows. If the pixels in hand are exactly a step's window, then a
// crop has nothing left to do, and a resize computes only the part that survives.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/kernels/detail/mirroring.hpp"
#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/pipeline/detail/recipe.hpp"
#include "lanefeed/pipeline/detail/route.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// `rect`, which counts from the corner of `origin`, in the coordinates of `origin` itself.
inline Rect shifted(Rect rect, Rect origin) {
  return {rect.x + origin.x, rect.y + origin.y, rect.width, rect.height};
}

// For a Draw that does not resize: where `window` of its output lies in its input.
inline Rect traced_back(const Draw& draw, Rect window) {
  return shifted(mirrored(window, draw.output, draw.flip), draw.crop);
}

// The source is the crop, not the image: a resize after a crop reads nothing outside it.
inline ResizeGeometry resize_geometry(const Draw& draw, Rect window) {
  const Size size = draw.crop.size();
  return {size, Box{0, 0, static_cast<float>(size.width), static_cast<float>(size.height)},
          draw.output, window};
}

inline Rect input_window(const Operation& operation, const Draw& draw, Rect window) {
  if (operation.needs_pixels()) return draw.crop;
  if (resizes(draw)) {
    return shifted(resize_source_window(resize_geometry(draw, window), draw.interpolation),
                   draw.crop);
  }
  const Rect rect = traced_back(draw, window);
  return is_inside(rect, draw.input) ? rect
                                     : padded_source_window(operation.border, draw.input, rect);
}

inline std::uint64_t pixels_in(Size size) {
  return static_cast<std::uint64_t>(size.width) * static_cast<std::uint64_t>(size.height);
}

// A file of 1x60000 pixels is within the decoder's limit, but Resize(256) would make it gigabytes.
inline void check_growth(const Recipe& recipe, const Route& route, std::size_t step) {
  const Size made =
      recipe[step].needs_pixels() ? route.draws[step].output : route.windows[step + 1].size();
  const std::uint64_t limit = recipe.options.decode.max_pixels;
  if (pixels_in(made) > limit && pixels_in(made) > pixels_in(route.source)) {
    fail<ArgumentError>("%s would make %dx%d pixels from a %dx%d image: max_pixels is %llu",
                        recipe[step].name, made.width, made.height, route.source.width,
                        route.source.height, static_cast<unsigned long long>(limit));
  }
}

inline void plan_route(const Recipe& recipe, Size source, Rng rng, Route& route) {
  check_size(source, "the image");
  route.rng = rng;
  route.source = route.output = source;
  route.count = recipe.operations.size();
  for (std::size_t step = 0; step < route.count; ++step) {
    route.draws[step] = recipe[step].draw(route.output, rng.stream(recipe.streams[step]));
    route.output = route.draws[step].output;
  }
  route.windows[route.count] = {0, 0, route.output.width, route.output.height};
  for (std::size_t step = route.count; step-- > 0;) {
    route.windows[step] = input_window(recipe[step], route.draws[step], route.windows[step + 1]);
  }
  for (std::size_t step = 0; step < route.count; ++step) check_growth(recipe, route, step);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
