// The step RandomPerspective.
#pragma once

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, moves each corner inwards, by up to `distortion_scale` of half a side.
struct RandomPerspective {
  explicit RandomPerspective(double reach = 0.5, double probability = 0.5,
                             Filter filter = Filter::bilinear, Fill colour = {})
      : distortion_scale(reach), p(probability), interpolation(filter), fill(colour) {}

  double distortion_scale;  ///< from 0 to 1
  double p;
  Filter interpolation;  ///< nearest, bilinear or bicubic
  Fill fill;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomPerspective& step);

template <class Visit>
void visit_options(RandomPerspective& step, Visit& visit) {
  visit("distortion_scale", step.distortion_scale);
  visit("p", step.p);
  visit("interpolation", step.interpolation);
  visit("fill", step.fill);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/warp_draws.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void expand_perspective(const RandomPerspective& step, OpList& ops, Rng& rng) {
  const Size size = ops.output_size();
  if (size.width > max_perspective_side || size.height > max_perspective_side) {
    fail<ArgumentError>("RandomPerspective got a %dx%d image: the longest side it takes is %d",
                        size.width, size.height, max_perspective_side);
  }
  const auto place = [&](int side, bool far) {
    const int half = side / 2;
    const int inwards = uniform_int(rng, 0, static_cast<int>(step.distortion_scale * half));
    return far ? side - 1 - inwards : inwards;
  };
  int x[4] = {};
  int y[4] = {};
  for (int corner = 0; corner < 4; ++corner) {
    x[corner] = place(size.width, corner == 1 || corner == 2);
    y[corner] = place(size.height, corner >= 2);
  }
  add_warp(ops, WarpOp(perspective_matrix(x, y, size), step.interpolation, step.fill)
                    .drawn_as("perspective", {1.0 * x[0], 1.0 * y[0], 1.0 * x[1], 1.0 * y[1],
                                              1.0 * x[2], 1.0 * y[2], 1.0 * x[3], 1.0 * y[3]}));
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomPerspective& step) {
  const StepInfo info = describe_step("RandomPerspective", step);
  check_between(info, "distortion_scale", step.distortion_scale, 0, 1);
  check_between(info, "p", step.p, 0, 1);
  check_warp_filter(info, step.interpolation);
  return make_step(info, [step](OpList& ops, Rng rng) {
    if (rng.uniform() < step.p) expand_perspective(step, ops, rng);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
