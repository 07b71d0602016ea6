// The step TimmRandAugment.
#pragma once

#include <utility>
#include <vector>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// timm's RandAugment, from its parts. It picks one of `ops` and runs it, `num_layers` times.
struct TimmRandAugment {
  explicit TimmRandAugment(std::vector<Step> steps, int layers = 2, Numbers weights = {})
      : ops(std::move(steps)), num_layers(layers), choice_weights(std::move(weights)) {}

  std::vector<Step> ops;
  int num_layers;
  /// None, for equal chances. With a weight for each of `ops`, none is picked twice.
  Numbers choice_weights;
};

namespace detail {

StepPointer define_step(StepTag tag, const TimmRandAugment& step);

template <class Visit>
void visit_options(TimmRandAugment& step, Visit& visit) {
  visit("ops", step.ops);
  visit("num_layers", step.num_layers);
  visit("choice_weights", step.choice_weights);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cstddef>
#include <optional>

#include "lanefeed/pipeline/detail/step_choice.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const TimmRandAugment& step) {
  StepInfo info = describe_step("TimmRandAugment", step);
  const StepChoice choice(info, step.ops, "choice_weights", step.choice_weights);
  const bool repeats = step.choice_weights.empty();
  check_between(info, "num_layers", step.num_layers, 0,
                static_cast<double>(repeats ? max_ops : choice.possible()));
  const auto layers = static_cast<std::size_t>(step.num_layers);
  info.most_ops = layers * choice.most_ops();
  info.is_random = true;
  const auto expand = [choice, repeats, layers](OpList& ops, Rng rng) {
    StepChoice::Taken taken;
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const std::size_t picked = choice.expand_one(ops, rng.stream(layer), taken);
      taken.places[picked] = !repeats;
    }
  };
  return make_step(info, expand, [choice](std::optional<Size> input) {
    return choice.output_size(input) == input ? input : std::nullopt;
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
