// Keeps a rectangle inside the image.
#pragma once

#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct CropOp {
  Rect rect;

  Rect needs(const OpFrame& frame) const { return shifted(frame.wanted, rect); }
  // The op before it has made just that window.
  void apply(const OpFrame& /*frame*/, Canvas& /*canvas*/) const {}
  Point map(const OpFrame& /*frame*/, Point point) const {
    return {point.x - rect.x, point.y - rect.y};
  }
  void report(DrawnOp& op) const { report_as(op, "crop", rect); }
};

inline void add_crop(OpList& ops, Rect rect) {
  check_inside(rect, ops.output_size(), "the crop");
  ops.add(OpRole::crop, CropOp{rect}, rect.size());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
