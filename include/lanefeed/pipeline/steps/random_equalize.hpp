// The step RandomEqualize.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, flattens the histogram of each channel.
struct RandomEqualize {
  explicit RandomEqualize(double probability = 0.5) : p(probability) {}

  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomEqualize& step);

template <class Visit>
void visit_options(RandomEqualize& step, Visit& visit) {
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomEqualize& step) {
  return make_chance_step(describe_step("RandomEqualize", step), step.p, add_equalize);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
