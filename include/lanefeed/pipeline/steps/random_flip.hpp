// The steps RandomHorizontalFlip and RandomVerticalFlip.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Swaps left and right, with probability `p`.
struct RandomHorizontalFlip {
  explicit RandomHorizontalFlip(double probability = 0.5) : p(probability) {}

  double p;
};

/// Swaps top and bottom, with probability `p`.
struct RandomVerticalFlip {
  explicit RandomVerticalFlip(double probability = 0.5) : p(probability) {}

  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomHorizontalFlip& step);

template <class Visit>
void visit_options(RandomHorizontalFlip& step, Visit& visit) {
  visit("p", step.p);
}

StepPointer define_step(StepTag tag, const RandomVerticalFlip& step);

template <class Visit>
void visit_options(RandomVerticalFlip& step, Visit& visit) {
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline StepPointer define_flip(StepInfo info, Flip direction, double p) {
  check_chance(info, p);
  info.options.add("p", {p});
  info.takes_floats = true;
  return make_step(info, [direction, p](OpList& ops, Rng rng) {
    if (rng.uniform() < p) add_flip(ops, direction);
  });
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomHorizontalFlip& step) {
  return define_flip(StepInfo("RandomHorizontalFlip", 5), Flip::horizontal, step.p);
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomVerticalFlip& step) {
  return define_flip(StepInfo("RandomVerticalFlip", 6), Flip::vertical, step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
