// Turns the bytes into floats, as they are stored.
#pragma once

#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct NormalizeOp {
  Normalize normalize;

  Rect needs(const OpFrame& frame) const { return frame.wanted; }
  void apply(const OpFrame& /*frame*/, Canvas& canvas) const { canvas.normalize(normalize); }
  Point map(const OpFrame& /*frame*/, Point point) const { return point; }
  void report(DrawnOp& op) const { op.name = "normalize"; }
};

// Only flips and erasing may follow.
inline void add_normalize(OpList& ops, const Normalize& normalize) {
  ops.add(OpRole::normalize, NormalizeOp{normalize}, ops.output_size());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
