// Makes each pixel from its neighbours.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/kernels/detail/stencil/with_scratch.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The kernel takes the edges of the window for the image's. That spoils only the pixels within
// `reach` of them, which were added to be spoilt.
struct StencilOp {
  using Kernel = void (*)(Canvas::In, Canvas::Out, const StencilOp&, Buffer<std::uint8_t>&);

  const char* name;
  Kernel kernel;
  Size reach;
  std::size_t value_count;
  double values[4];

  Rect needs(const OpFrame& frame) const {
    const Rect wanted = frame.wanted;
    return overlap({wanted.x - reach.width, wanted.y - reach.height, wanted.width + 2 * reach.width,
                    wanted.height + 2 * reach.height},
                   whole(frame.input));
  }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    const Canvas::In in = canvas.pixels();
    const Canvas::Out out = canvas.blank(in.size());
    kernel(in, out, *this, canvas.kernel_scratch());
    canvas.hold(out, relative_to(frame.wanted, frame.needed));
  }

  Point map(const OpFrame& /*frame*/, Point point) const { return point; }
  void report(DrawnOp& op) const { report_as(op, name, values, value_count); }
};

inline void add_sharpness(OpList& ops, double factor) {
  const auto kernel = [](Canvas::In in, Canvas::Out out, const StencilOp& op, auto& scratch) {
    adjust_sharpness(in, out, op.values[0], scratch);
  };
  ops.add(OpRole::recolor, StencilOp{"sharpness", kernel, {1, 1}, 1, {factor}}, ops.output_size());
}

inline void add_pillow_gaussian_blur(OpList& ops, double radius_x, double radius_y) {
  const auto kernel = [](Canvas::In in, Canvas::Out out, const StencilOp& op, auto& scratch) {
    pillow_gaussian_blur(in, out, op.values[0], op.values[1], scratch);
  };
  const Size reach = {pillow_blur_reach(radius_x), pillow_blur_reach(radius_y)};
  ops.add(OpRole::recolor,
          StencilOp{"pillow_gaussian_blur", kernel, reach, 2, {radius_x, radius_y}},
          ops.output_size());
}

inline void add_gaussian_blur(OpList& ops, Size taps, double sigma_x, double sigma_y) {
  const Size size = ops.output_size();
  const Size reach = {taps.width / 2, taps.height / 2};
  if (reach.width >= size.width || reach.height >= size.height) {
    fail<ArgumentError>(
        "%s cannot reflect a %dx%d image for a kernel of %dx%d: each side must be over half of the "
        "kernel's",
        ops.step_name(), size.width, size.height, taps.width, taps.height);
  }
  const auto kernel = [](Canvas::In in, Canvas::Out out, const StencilOp& op, auto& scratch) {
    gaussian_blur(in, out, {static_cast<int>(op.values[0]), static_cast<int>(op.values[1])},
                  op.values[2], op.values[3], scratch);
  };
  ops.add(OpRole::recolor,
          StencilOp{"gaussian_blur",
                    kernel,
                    reach,
                    4,
                    {1.0 * taps.width, 1.0 * taps.height, sigma_x, sigma_y}},
          size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
