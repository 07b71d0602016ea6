// The step Compose.
#pragma once

#include <utility>
#include <vector>

#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Runs steps in their order, as one step: one of the choices of a RandomChoice, say.
struct Compose {
  explicit Compose(std::vector<Step> steps) : transforms(std::move(steps)) {}

  std::vector<Step> transforms;
};

namespace detail {

StepPointer define_step(StepTag tag, const Compose& step);

template <class Visit>
void visit_options(Compose& step, Visit& visit) {
  visit("transforms", step.transforms);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <optional>

#include "lanefeed/pipeline/detail/describe_step.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Compose& step) {
  const StepInfo info = describe_step("Compose", step);
  const StepSequence steps(step.transforms);
  return make_step(
      info, [steps](OpList& ops, Rng rng) { steps.expand(ops, rng); },
      [steps](std::optional<Size> input) { return steps.output_size(input); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
