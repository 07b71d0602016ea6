// The inexact way through a pipeline's first resize, from a JPEG decoded at a fraction of its size.
#pragma once

#include <cstddef>
#include <optional>

#include "lanefeed/pipeline/detail/planner.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The steps up to and including `step`, as one resize of `region` of the source, and then a flip.
// A flip commutes with a resize only nearly, which is enough here.
struct Shortcut {
  std::size_t step;
  Rect region;
  Flip flip;
  Size output;
  Rect window;  // of the output, before the flip

  // The least size of the whole source at which the resize still enlarges nothing.
  Size least_size(Size source) const {
    int divisor = 8;
    while (divisor > 1 &&
           (region.width / divisor < output.width || region.height / divisor < output.height)) {
      divisor /= 2;
    }
    return {source.width / divisor, source.height / divisor};
  }

  // The reduced pixels that the region touches.
  Rect cover(int divisor) const {
    const int x = region.x / divisor;
    const int y = region.y / divisor;
    return {x, y, (region.x + region.width + divisor - 1) / divisor - x,
            (region.y + region.height + divisor - 1) / divisor - y};
  }

  // From the cover. The box keeps the region's fractional edges, so that labels stay in place.
  ResizeGeometry geometry(int divisor) const {
    const auto edge = [&](int start, int length) {
      return static_cast<float>(start % divisor + length) / static_cast<float>(divisor);
    };
    const Box box = {edge(region.x, 0), edge(region.y, 0), edge(region.x, region.width),
                     edge(region.y, region.height)};
    return {cover(divisor).size(), box, output, window};
  }
};

// There is one if nothing but plain crops and flips precede a resize.
inline std::optional<Shortcut> find_shortcut(const Recipe& recipe, const Route& route) {
  for (std::size_t step = 0; step < route.count; ++step) {
    const Draw& draw = route.draws[step];
    if (recipe[step].needs_pixels() || !is_inside(draw.crop, draw.input)) break;
    if (!resizes(draw)) continue;
    Rect region = draw.crop;
    Flip flip = Flip::none;
    for (std::size_t earlier = step; earlier-- > 0;) {
      region = traced_back(route.draws[earlier], region);
      flip = compose(flip, route.draws[earlier].flip);
    }
    return Shortcut{step, region, flip, draw.output,
                    mirrored(route.windows[step + 1], draw.output, flip)};
  }
  return std::nullopt;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
