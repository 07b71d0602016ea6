// Resizes the whole image.
#pragma once

#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline Point stretched(const OpFrame& frame, Point point) {
  return {point.x * frame.output.width / frame.input.width,
          point.y * frame.output.height / frame.input.height};
}

struct ResizeOp {
  Filter filter;

  Rect needs(const OpFrame& frame) const {
    if (frame.output == frame.input) return frame.wanted;
    return resize_source_window(geometry(frame), filter);
  }
  void apply(const OpFrame& frame, Canvas& canvas) const {
    if (frame.output != frame.input) canvas.resize(geometry(frame), filter);
  }
  Point map(const OpFrame& frame, Point point) const { return stretched(frame, point); }
  void report(DrawnOp& op) const {
    op.name = "resize";
    op.interpolation = filter;
  }

 private:
  static ResizeGeometry geometry(const OpFrame& frame) {
    const Size size = frame.input;
    return {size, Box{0, 0, static_cast<float>(size.width), static_cast<float>(size.height)},
            frame.output, frame.wanted};
  }
};

inline void add_resize(OpList& ops, Size output, Filter filter) {
  ops.add(OpRole::resize, ResizeOp{filter}, output);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
