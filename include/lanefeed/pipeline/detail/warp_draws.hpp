// The warps that torchvision and Pillow make of an angle, a shear or four corners. The matrices
// are rounded where theirs are, since the last bit can show in the bytes.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "lanefeed/pipeline/detail/ops/warp.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"
#include "lanefeed/pipeline/detail/trigonometry.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Far more than any recipe asks for, and little enough for Direction.
inline constexpr double max_degrees = 1e6;

inline void check_warp_filter(const StepInfo& step, Filter filter) {
  if (filter != Filter::nearest && filter != Filter::bilinear && filter != Filter::bicubic) {
    fail<ArgumentError>("%s has interpolation %s: a warp takes nearest, bilinear or bicubic",
                        step.name, interpolation_name(filter));
  }
}

inline void check_center(const StepInfo& step, std::optional<Point> center) {
  if (!center) return;
  for (const double place : {center->x, center->y}) {
    check_between(step, "center", place, -max_side, max_side);
  }
}

inline Point middle_of(Size size) { return {size.width * 0.5, size.height * 0.5}; }

inline Point applied(const Affine& m, Point point) {
  return {unfused(m.a * point.x) + unfused(m.b * point.y) + m.c,
          unfused(m.d * point.x) + unfused(m.e * point.y) + m.f};
}

// Makes the matrix lead from the output's origin to where it led from `point`, plus `offset`.
inline void move_origin(Affine& m, Point point, Point offset = {}) {
  const Point origin = applied(m, point);
  m.c = origin.x + offset.x;
  m.f = origin.y + offset.y;
}

// The arguments of torchvision's `affine`.
struct AffineDraw {
  double degrees = 0;
  Point translate;
  double scale = 1;
  Point shear;  // in degrees
  std::optional<Point> center;
};

// The forward matrix has determinant 1 before it is scaled, so its inverse is a rearrangement.
// The two versions do the same arithmetic in different orders.
inline Affine affine_matrix(const AffineDraw& draw, Point center, Torchvision version) {
  const double turn = to_radians(draw.degrees);
  const double shear_y = to_radians(draw.shear.y);
  const Direction rotation(turn);
  const Direction sheared = shear_y == 0 ? rotation : Direction(turn - shear_y);
  const double slope = Direction(to_radians(draw.shear.x)).tan();
  const double squeeze = Direction(shear_y).cos();
  const auto slanted = [&](double part) {
    return unfused(version == Torchvision::v1 ? part * slope / squeeze : part / squeeze * slope);
  };

  Affine m;
  m.a = (rotation.cos() - slanted(sheared.sin())) / draw.scale;
  m.b = (rotation.sin() + slanted(sheared.cos())) / draw.scale;
  m.d = -sheared.sin() / squeeze / draw.scale;
  m.e = sheared.cos() / squeeze / draw.scale;
  const Point moved = {center.x + draw.translate.x, center.y + draw.translate.y};
  if (version == Torchvision::v1) {
    move_origin(m, {-moved.x, -moved.y}, center);
  } else {
    m.c = center.x - unfused(m.a * moved.x) - unfused(m.b * moved.y);
    m.f = center.y - unfused(m.d * moved.x) - unfused(m.e * moved.y);
  }
  return m;
}

inline void add_affine(OpList& ops, const AffineDraw& draw, Filter filter, Fill fill,
                       Torchvision version) {
  const Point center = draw.center.value_or(middle_of(ops.output_size()));
  const Affine m = affine_matrix(draw, center, version);
  add_warp(ops,
           WarpOp(m, filter, fill)
               .drawn_as("affine", {draw.degrees, draw.translate.x, draw.translate.y, draw.scale,
                                    draw.shear.x, draw.shear.y, center.x, center.y}));
}

// The arguments of Pillow's `rotate`.
struct RotationDraw {
  double degrees = 0;
  bool expand = false;
  std::optional<Point> center;
};

// Returns the size of the output.
inline Size rotation_matrix(const RotationDraw& draw, Size size, Affine& m) {
  const double width = size.width;
  const double height = size.height;
  double degrees = std::fmod(draw.degrees, 360.0);
  if (degrees < 0) degrees += 360;
  // Pillow transposes here. The general way would add a row and a column where the sides'
  // difference is odd.
  if (!draw.center && draw.expand && (degrees == 90 || degrees == 270)) {
    m = degrees == 90 ? Affine{0, -1, width, 1, 0, 0} : Affine{0, 1, 0, -1, 0, height};
    return {size.height, size.width};
  }

  const Direction back(-to_radians(degrees));
  const double cosine = to_15_places(back.cos());
  const double sine = to_15_places(back.sin());
  const Point center = draw.center.value_or(middle_of(size));
  m = {cosine, sine, 0, -sine, cosine, 0};
  move_origin(m, {-center.x, -center.y}, center);
  if (!draw.expand) return size;

  Point low = applied(m, {0, 0});
  Point high = low;
  for (const Point corner : {Point{width, 0}, Point{width, height}, Point{0, height}}) {
    const Point place = applied(m, corner);
    low = {std::min(low.x, place.x), std::min(low.y, place.y)};
    high = {std::max(high.x, place.x), std::max(high.y, place.y)};
  }
  const Point sides = {std::ceil(high.x) - std::floor(low.x),
                       std::ceil(high.y) - std::floor(low.y)};
  move_origin(m, {-(sides.x - width) / 2, -(sides.y - height) / 2});
  return {static_cast<int>(sides.x), static_cast<int>(sides.y)};
}

inline void add_rotation(OpList& ops, const RotationDraw& draw, Filter filter, Fill fill) {
  Affine matrix;
  const Size output = rotation_matrix(draw, ops.output_size(), matrix);
  WarpOp op(matrix, filter, fill);
  const double expand = draw.expand ? 1 : 0;
  op.drawn_as("rotate", {draw.degrees, expand});
  if (draw.center) op.drawn_as("rotate", {draw.degrees, expand, draw.center->x, draw.center->y});
  add_warp(ops, op, output);
}

// The longest side for which `perspective_matrix` cannot overflow.
inline constexpr int max_perspective_side = 1 << 19;

// Leads from four whole places, clockwise from the top left, to the corner pixels of an image.
// torchvision solves for it in doubles and rounds to float32. This is that solution without the
// solver's own errors. Where there is none, the result moves nothing.
inline Perspective perspective_matrix(const int (&x)[4], const int (&y)[4], Size size) {
  __extension__ using Whole = __int128;
  const auto cross = [](Whole a, Whole b, Whole c, Whole d) { return a * d - b * c; };
  const Whole bend_x = x[0] - x[1] + x[2] - x[3];
  const Whole bend_y = y[0] - y[1] + y[2] - y[3];
  // The rows of a matrix from the unit square to the four places.
  const Whole w[3] = {cross(bend_x, x[3] - x[2], bend_y, y[3] - y[2]),
                      cross(x[1] - x[2], bend_x, y[1] - y[2], bend_y),
                      cross(x[1] - x[2], x[3] - x[2], y[1] - y[2], y[3] - y[2])};
  const Whole u[3] = {(x[1] - x[0]) * w[2] + w[0] * x[1], (x[3] - x[0]) * w[2] + w[1] * x[3],
                      x[0] * w[2]};
  const Whole v[3] = {(y[1] - y[0]) * w[2] + w[0] * y[1], (y[3] - y[0]) * w[2] + w[1] * y[3],
                      y[0] * w[2]};
  // Its inverse, but for a factor, is made of its minors.
  const Whole last = cross(u[0], u[1], v[0], v[1]);
  if (last == 0 || w[2] == 0) return {};
  const auto entry = [&](Whole minor, int scale) {
    const double value = static_cast<double>(minor) / static_cast<double>(last) * scale;
    // Without the barrier, GCC 12 vectorizes the two conversions and then drops both.
    return static_cast<double>(unfused(static_cast<float>(value)));
  };
  const int right = size.width - 1;
  const int bottom = size.height - 1;
  return {
      entry(cross(v[1], v[2], w[1], w[2]), right),  entry(cross(u[2], u[1], w[2], w[1]), right),
      entry(cross(u[1], u[2], v[1], v[2]), right),  entry(cross(v[2], v[0], w[2], w[0]), bottom),
      entry(cross(u[0], u[2], w[0], w[2]), bottom), entry(cross(u[2], u[0], v[2], v[0]), bottom),
      entry(cross(v[0], v[1], w[0], w[1]), 1),      entry(cross(u[1], u[0], w[1], w[0]), 1)};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
