// The step RandomChoice.
#pragma once

#include <utility>
#include <vector>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Runs one of these steps.
struct RandomChoice {
  explicit RandomChoice(std::vector<Step> steps, Numbers weights = {})
      : transforms(std::move(steps)), p(std::move(weights)) {}

  std::vector<Step> transforms;
  Numbers p;  ///< none, for equal chances, or a weight for each step
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomChoice& step);

template <class Visit>
void visit_options(RandomChoice& step, Visit& visit) {
  visit("transforms", step.transforms);
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <optional>

#include "lanefeed/pipeline/detail/step_choice.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomChoice& step) {
  StepInfo info = describe_step("RandomChoice", step);
  const StepChoice choice(info, step.transforms, "p", step.p);
  info.most_ops = choice.most_ops();
  info.is_random = true;
  return make_step(
      info, [choice](OpList& ops, Rng rng) { choice.expand_one(ops, rng, {}); },
      [choice](std::optional<Size> input) { return choice.output_size(input); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
