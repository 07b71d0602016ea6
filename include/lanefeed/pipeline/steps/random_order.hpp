// The step RandomOrder.
#pragma once

#include <utility>
#include <vector>

#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Runs all of these steps, in a random order.
struct RandomOrder {
  explicit RandomOrder(std::vector<Step> steps) : transforms(std::move(steps)) {}

  std::vector<Step> transforms;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomOrder& step);

template <class Visit>
void visit_options(RandomOrder& step, Visit& visit) {
  visit("transforms", step.transforms);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cstddef>
#include <cstdint>
#include <optional>

#include "lanefeed/pipeline/detail/describe_step.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomOrder& step) {
  StepInfo info = describe_step("RandomOrder", step);
  info.is_random = true;
  const StepSequence steps(step.transforms);
  const auto expand = [steps](OpList& ops, Rng rng) {
    std::uint8_t order[max_steps_within] = {};
    draw_order(rng, {order, steps.size()});
    for (std::size_t i = 0; i < steps.size(); ++i) steps.expand(order[i], ops, rng);
  };
  const auto output_size = [steps](std::optional<Size> input) -> std::optional<Size> {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].output_size(input) != input) return std::nullopt;
    }
    return input;
  };
  return make_step(info, expand, output_size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
