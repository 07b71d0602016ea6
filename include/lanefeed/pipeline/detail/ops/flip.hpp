// Mirrors the image.
#pragma once

#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct FlipOp {
  Flip direction;

  Rect needs(const OpFrame& frame) const { return mirrored(frame.wanted, frame.input, direction); }
  void apply(const OpFrame& /*frame*/, Canvas& canvas) const { canvas.flip(direction); }
  Point map(const OpFrame& frame, Point point) const {
    if (mirrors_columns(direction)) point.x = frame.input.width - point.x;
    if (mirrors_rows(direction)) point.y = frame.input.height - point.y;
    return point;
  }
  void report(DrawnOp& op) const {
    report_as(op, "flip",
              {mirrors_columns(direction) ? 1.0 : 0.0, mirrors_rows(direction) ? 1.0 : 0.0});
  }
};

inline void add_flip(OpList& ops, Flip direction) {
  ops.add(OpRole::flip, FlipOp{direction}, ops.output_size());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
