// The step RandomAutocontrast.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, stretches each channel to reach from 0 to 255.
struct RandomAutocontrast {
  explicit RandomAutocontrast(double probability = 0.5) : p(probability) {}

  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomAutocontrast& step);

template <class Visit>
void visit_options(RandomAutocontrast& step, Visit& visit) {
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomAutocontrast& step) {
  return make_chance_step(describe_step("RandomAutocontrast", step), step.p, add_autocontrast);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
