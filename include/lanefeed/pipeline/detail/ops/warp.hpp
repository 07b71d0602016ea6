// Moves the pixels by a matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/warp/windowed.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct WarpOp {
  WarpOp(const Perspective& coefficients, Filter interpolation, Fill outside)
      : matrix(coefficients), filter(interpolation), fill(outside), perspective(true) {
    const Perspective& m = matrix;
    drawn_as("warp_perspective", {m.a, m.b, m.c, m.d, m.e, m.f, m.g, m.h});
  }

  WarpOp(const Affine& m, Filter interpolation, Fill outside)
      : matrix{m.a, m.b, m.c, m.d, m.e, m.f, 0, 0}, filter(interpolation), fill(outside) {
    drawn_as("warp_affine", {m.a, m.b, m.c, m.d, m.e, m.f});
  }

  // Reports the draws that the matrix came from, in place of the matrix.
  WarpOp& drawn_as(const char* draw, std::initializer_list<double> numbers) {
    name = draw;
    value_count = 0;
    for (const double number : numbers) values[value_count++] = number;
    return *this;
  }

  Rect needs(const OpFrame& frame) const { return warp_source_window(geometry(frame)); }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    if (!is_grey(fill)) canvas.widen();
    const Canvas::In in = canvas.pixels();
    const Canvas::Out out = canvas.blank(frame.wanted.size());
    warp(geometry(frame), in, fill, canvas.kernel_scratch(), out);
    canvas.hold(out);
  }

  // The matrix leads from the output to the input, so this solves its two equations for the output.
  Point map(const OpFrame& /*frame*/, Point point) const {
    const auto minus = [](double a, double b, double c, double d) {
      return unfused(a * b) - unfused(c * d);
    };
    const Perspective& m = matrix;
    const double a = minus(m.a, 1, m.g, point.x);
    const double b = minus(m.b, 1, m.h, point.x);
    const double d = minus(m.d, 1, m.g, point.y);
    const double e = minus(m.e, 1, m.h, point.y);
    const double x = point.x - m.c;
    const double y = point.y - m.f;
    const double determinant = minus(a, e, b, d);
    return {minus(x, e, b, y) / determinant, minus(a, y, x, d) / determinant};
  }

  void report(DrawnOp& op) const {
    report_as(op, name, values, value_count);
    op.interpolation = filter;
    op.fill = fill;
  }

  Perspective matrix;
  double values[8] = {};
  const char* name = nullptr;
  Filter filter;
  Fill fill;
  bool perspective = false;
  std::uint8_t value_count = 0;

 private:
  WarpGeometry geometry(const OpFrame& frame) const {
    return {frame.input, frame.output, frame.wanted, matrix, perspective, filter};
  }
};

inline void add_warp(OpList& ops, const WarpOp& op, Size output) {
  check_size(output, ops.step_name());
  ops.add(OpRole::warp, op, output);
}

inline void add_warp(OpList& ops, const WarpOp& op) { add_warp(ops, op, ops.output_size()); }

}  // namespace detail
LANEFEED_END_NAMESPACE
