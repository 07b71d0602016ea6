// The nearest neighbours that torchvision takes for a tv_tensors.Mask. They are torch's, worked out
// in float32, and differ from Pillow's. Both ops are for one channel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/nearest.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/detail/ops/warp.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One direction of `interpolate(mode="nearest")`, which takes the pixel under each output's first
// corner, where Pillow takes the one under its centre. It stands in for an Axis.
struct CornerAxis {
  int size;
  int output_size;
  int first;
  int count;

  int source(int output) const {
    const float scale = static_cast<float>(size) / static_cast<float>(output_size);
    return std::min(static_cast<int>(static_cast<float>(first + output) * scale), size - 1);
  }
  Taps window() const { return {source(0), source(count - 1) + 1}; }
  void pick(std::int32_t* indices) const {
    for (int output = 0; output < count; ++output) indices[output] = source(output);
  }
};

struct TorchResizeOp : ResizeOp {
  Rect needs(const OpFrame& frame) const {
    const Taps x = across(frame).window();
    const Taps y = down(frame).window();
    return {x.begin, y.begin, x.end - x.begin, y.end - y.begin};
  }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    ViewReader rows(canvas.pixels());
    const Canvas::Out out = canvas.blank(frame.wanted.size());
    resize_nearest(active_kernels(), across(frame), down(frame), rows, canvas.resize_scratch(),
                   out);
    canvas.hold(out);
  }

 private:
  static CornerAxis across(const OpFrame& frame) {
    return {frame.input.width, frame.output.width, frame.wanted.x, frame.wanted.width};
  }
  static CornerAxis down(const OpFrame& frame) {
    return {frame.input.height, frame.output.height, frame.wanted.y, frame.wanted.height};
  }
};

// `grid_sample(mode="nearest")` on torchvision's grid, in which the image reaches from -1 to 1.
// Every product is rounded, as it is by a BLAS that does not fuse.
struct TorchWarpOp : WarpOp {
  explicit TorchWarpOp(const WarpOp& image) : WarpOp(image) {}

  Rect needs(const OpFrame& frame) const {
    if (perspective) return whole(frame.input);
    const Taps x = reach(matrix.a, matrix.b, matrix.c, frame, frame.input.width);
    const Taps y = reach(matrix.d, matrix.e, matrix.f, frame, frame.input.height);
    return {x.begin, y.begin, x.end - x.begin, y.end - y.begin};
  }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    const Canvas::In in = canvas.pixels();
    const Canvas::Out out = canvas.blank(frame.wanted.size());
    perspective ? sample<true>(frame, in, out) : sample<false>(frame, in, out);
    canvas.hold(out);
  }

 private:
  // One row of the matrix.
  struct Line {
    Line(double a, double b, double c, float divisor)
        : per_x(unfused(static_cast<float>(a)) / divisor),
          per_y(unfused(static_cast<float>(b)) / divisor),
          constant(unfused(static_cast<float>(c)) / divisor) {}

    float at(float x, float y) const { return unfused(x * per_x) + unfused(y * per_y) + constant; }

    float per_x;
    float per_y;
    float constant;
  };

  // The pixels along one side that a row of the matrix leads to, with room for float32's errors.
  static Taps reach(double a, double b, double c, const OpFrame& frame, int side) {
    const Rect to = frame.wanted;
    const double middle = a * (to.x + to.width * 0.5) + b * (to.y + to.height * 0.5) + c;
    const auto extent = [&](Size size) {
      return __builtin_fabs(a) * size.width + __builtin_fabs(b) * size.height;
    };
    const double radius =
        extent(to.size()) * 0.5 + 1 + (extent(frame.output) + __builtin_fabs(c) + side) * 0x1p-20;
    if (!(radius < max_side)) return {0, side};
    const auto pixel = [side](double place) {
      return static_cast<int>(std::clamp(place, 0.0, side - 1.0));
    };
    return {pixel(middle - radius), pixel(middle + radius) + 1};
  }

  // The pixel at a place of the grid, with halves rounded to even; or -1, far outside.
  static int pixel_at(float place, float half_side) {
    const float position = unfused((place + 1) * half_side) - 0.5F;
    if (!(position > -1 && position < 0x1p25F)) return -1;
    constexpr double rounder = 0x1.8p52;
    return static_cast<int>(unfused(static_cast<double>(position) + rounder) - rounder);
  }

  template <bool Divides>
  void sample(const OpFrame& frame, Canvas::In in, Canvas::Out out) const {
    const Perspective& m = matrix;
    const Point source = {frame.input.width * 0.5, frame.input.height * 0.5};
    // An affine grid counts from the middle of each image, and a perspective one from the corner.
    const Point origin =
        Divides ? Point{} : Point{frame.output.width * 0.5, frame.output.height * 0.5};
    const auto constant = [&](double a, double b, double c, double middle) {
      return Divides ? c : unfused(a * origin.x) + unfused(b * origin.y) + c - middle;
    };
    const auto half_width = static_cast<float>(source.x);
    const auto half_height = static_cast<float>(source.y);
    const Line across(m.a, m.b, constant(m.a, m.b, m.c, source.x), half_width);
    const Line down(m.d, m.e, constant(m.d, m.e, m.f, source.y), half_height);
    const Line depth(m.g, m.h, 1, 1);
    const Rect held = frame.needed;
    const std::uint8_t outside = fill.levels[0];
    const auto left = static_cast<float>(frame.wanted.x + 0.5 - origin.x);
    for (int row = 0; row < out.height(); ++row) {
      const auto y = static_cast<float>(frame.wanted.y + row + 0.5 - origin.y);
      std::uint8_t* ids = out.row(row);
      for (int column = 0; column < out.width(); ++column) {
        const float x = left + static_cast<float>(column);
        float u = across.at(x, y);
        float v = down.at(x, y);
        if constexpr (Divides) {
          const float w = depth.at(x, y);
          u = u / w - 1;
          v = v / w - 1;
        }
        const int from_x = pixel_at(u, half_width) - held.x;
        const int from_y = pixel_at(v, half_height) - held.y;
        const bool inside =
            from_x >= 0 && from_x < held.width && from_y >= 0 && from_y < held.height;
        ids[column] = inside ? in.row(from_y)[from_x] : outside;
      }
    }
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
