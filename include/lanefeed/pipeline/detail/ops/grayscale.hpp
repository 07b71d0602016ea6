// Makes the image grey. From here on the canvas holds one channel, whatever it stands for.
#pragma once

#include "lanefeed/kernels/color.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct GrayscaleOp {
  int channels;  // that later ops see, or 0 for as many as before

  Rect needs(const OpFrame& frame) const { return frame.wanted; }

  void apply(const OpFrame& /*frame*/, Canvas& canvas) const {
    const Canvas::In in = canvas.mirrored_pixels();
    if (channels != 0) canvas.set_channels(channels);
    if (in.channels() == 1) return;
    const Canvas::Out out = canvas.blank(in.size(), 1);
    to_grayscale(in, out);
    canvas.hold(out);
  }

  Point map(const OpFrame& /*frame*/, Point point) const { return point; }

  void report(DrawnOp& op) const {
    op.name = "grayscale";
    if (channels != 0) report_as(op, op.name, {1.0 * channels});
  }
};

inline void add_grayscale(OpList& ops, int channels = 0) {
  ops.add(OpRole::recolor, GrayscaleOp{channels}, ops.output_size());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
