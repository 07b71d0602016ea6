// Sums up each step's ops as the crop, resize and flip of a Draw.
#pragma once

#include <cstddef>

#include "lanefeed/pipeline/detail/ops/crop.hpp"
#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/draw.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Takes in one more op. False if no Draw can say what the step has done with it.
inline bool extend(Draw& draw, const Op& op) {
  const bool only_cropped = draw.output == draw.crop.size() && draw.flip == Flip::none;
  draw.output = op.frame.output;
  switch (op.role) {
    case OpRole::crop:
      draw.crop = shifted(op.as<CropOp>().rect, draw.crop);
      return only_cropped;
    case OpRole::pad:
      draw.crop = shifted(op.as<PadOp>().rect, draw.crop);
      return only_cropped;
    case OpRole::resize:
      draw.interpolation = op.as<ResizeOp>().filter;
      return true;
    case OpRole::flip:
      draw.flip = compose(draw.flip, op.as<FlipOp>().direction);
      return true;
    default:
      return op.role != OpRole::warp;
  }
}

inline void sum_up_steps(const OpList& ops, Span<Draw> draws) {
  const Op* op = ops.begin();
  Size size = ops.source_size();
  for (std::size_t step = 0; step < draws.size(); ++step) {
    Draw draw = {size, whole(size), size};
    bool fits = true;
    for (; op != ops.end() && op->step == step; ++op) fits = extend(draw, *op) && fits;
    draws[step] = fits ? draw : Draw{size, whole(size), draw.output};
    size = draw.output;
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
