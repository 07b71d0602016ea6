// The step RandomPosterize.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, keeps only the highest `bits` of each level, from 0 to 8.
struct RandomPosterize {
  explicit RandomPosterize(int kept, double probability = 0.5) : bits(kept), p(probability) {}

  int bits;
  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomPosterize& step);

template <class Visit>
void visit_options(RandomPosterize& step, Visit& visit) {
  visit("bits", step.bits);
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomPosterize& step) {
  const StepInfo info = describe_step("RandomPosterize", step);
  check_between(info, "bits", step.bits, 0, 8);
  return make_chance_step(info, step.p, [step](OpList& ops) { add_posterize(ops, step.bits); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
