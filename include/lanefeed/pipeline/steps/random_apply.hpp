// The step RandomApply.
#pragma once

#include <utility>
#include <vector>

#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, runs all of these steps, and otherwise none.
struct RandomApply {
  explicit RandomApply(std::vector<Step> steps, double probability = 0.5)
      : transforms(std::move(steps)), p(probability) {}

  std::vector<Step> transforms;
  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomApply& step);

template <class Visit>
void visit_options(RandomApply& step, Visit& visit) {
  visit("transforms", step.transforms);
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <optional>

#include "lanefeed/pipeline/detail/describe_step.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomApply& step) {
  StepInfo info = describe_step("RandomApply", step);
  const bool steps_are_random = info.is_random;
  check_chance(info, step.p);
  info.is_random = info.is_random || steps_are_random;
  const StepSequence steps(step.transforms);
  const auto expand = [steps, p = step.p](OpList& ops, Rng rng) {
    if (rng.uniform() < p) steps.expand(ops, rng);
  };
  const auto output_size = [steps, p = step.p](std::optional<Size> input) {
    if (p == 0) return input;
    const std::optional<Size> output = steps.output_size(input);
    return p == 1 || output == input ? output : std::nullopt;
  };
  return make_step(info, expand, output_size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
