// The step RandomAdjustSharpness.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, blurs the image (a factor of 0) or sharpens it (above 1).
struct RandomAdjustSharpness {
  explicit RandomAdjustSharpness(double factor, double probability = 0.5)
      : sharpness_factor(factor), p(probability) {}

  double sharpness_factor;
  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomAdjustSharpness& step);

template <class Visit>
void visit_options(RandomAdjustSharpness& step, Visit& visit) {
  visit("sharpness_factor", step.sharpness_factor);
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/stencil.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomAdjustSharpness& step) {
  const StepInfo info = describe_step("RandomAdjustSharpness", step);
  check_between(info, "sharpness_factor", step.sharpness_factor, -1e9, 1e9);
  return make_chance_step(info, step.p,
                          [step](OpList& ops) { add_sharpness(ops, step.sharpness_factor); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
