// The step RandomSolarize.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, inverts the levels from `threshold` up.
struct RandomSolarize {
  explicit RandomSolarize(double level, double probability = 0.5)
      : threshold(level), p(probability) {}

  double threshold;
  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomSolarize& step);

template <class Visit>
void visit_options(RandomSolarize& step, Visit& visit) {
  visit("threshold", step.threshold);
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomSolarize& step) {
  const StepInfo info = describe_step("RandomSolarize", step);
  return make_chance_step(info, step.p, [step](OpList& ops) { add_solarize(ops, step.threshold); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
