// Calls the caller's own function on the whole image.
#pragma once

#include <functional>

#include "lanefeed/core/rng.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One of the functions is set. It must outlive the list.
struct LambdaOp {
  const std::function<void(Canvas::Out, Rng)>* change;
  const std::function<void(Canvas::In, Canvas::Out, Rng)>* transform;
  Rng rng;
  OnMask on_mask;

  Rect needs(const OpFrame& frame) const { return whole(frame.input); }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    canvas.widen();
    const Canvas::In in = change != nullptr ? Canvas::In() : canvas.pixels();
    const Canvas::Out out = in.empty() ? canvas.writable_pixels() : canvas.blank(frame.output);
    canvas.clock().lap(&StageSeconds::resize);
    if (change != nullptr) {
      (*change)(out, rng);
    } else {
      (*transform)(in, out, rng);
    }
    canvas.clock().lap(&StageSeconds::lambda);
    canvas.hold(out, frame.wanted);
  }

  Point map(const OpFrame& frame, Point point) const { return stretched(frame, point); }
  void report(DrawnOp& op) const { op.name = "lambda"; }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
