// The step RandomInvert.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, turns each level into 255 less that level.
struct RandomInvert {
  explicit RandomInvert(double probability = 0.5) : p(probability) {}

  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomInvert& step);

template <class Visit>
void visit_options(RandomInvert& step, Visit& visit) {
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomInvert& step) {
  return make_chance_step(describe_step("RandomInvert", step), step.p, add_invert);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
