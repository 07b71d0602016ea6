// The inexact way through a list's first resize, from a JPEG decoded at a fraction of its size.
#pragma once

#include <cstddef>
#include <optional>

#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The ops up to and including `last`, as one resize of `region` of the source, and then a flip.
// A flip commutes with a resize only nearly, which is enough here.
struct ScaledResize {
  std::size_t last;
  Rect region;
  Flip flip;
  Filter filter;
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

  // The reduced pixels that the resize reads.
  Rect source_window(int divisor) const {
    return shifted(resize_source_window(geometry(divisor), filter), cover(divisor));
  }
};

// There is one if nothing but plain crops and flips precede a resize.
inline std::optional<ScaledResize> find_scaled_resize(const OpList& ops) {
  Flip flip = Flip::none;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const Op& op = ops[i];
    if (op.role == OpRole::flip) {
      flip = compose(flip, op.as<FlipOp>().direction);
    } else if (op.role != OpRole::crop && op.role != OpRole::resize) {
      break;
    }
    if (op.role != OpRole::resize || op.frame.output == op.frame.input) continue;
    Rect region = whole(op.frame.input);
    for (std::size_t earlier = i; earlier-- > 0;) region = ops[earlier].needs(region);
    const Size output = op.frame.output;
    return ScaledResize{
        i, region, flip, op.as<ResizeOp>().filter, output, mirrored(op.frame.wanted, output, flip)};
  }
  return std::nullopt;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
