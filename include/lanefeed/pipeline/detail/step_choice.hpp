// Picks among the steps within a step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/pipeline/detail/describe_step.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class StepChoice {
 public:
  // The places of the steps that are not to be picked again.
  struct Taken {
    bool places[max_steps_within] = {};
  };

  // `weights` is empty, for equal chances, or has one for each step.
  StepChoice(const StepInfo& owner, const std::vector<Step>& steps, const char* key,
             const Numbers& weights)
      : steps_(steps), weights_(steps.size(), 1.0) {
    if (steps.empty()) fail<ArgumentError>("%s needs at least one step to pick", owner.name);
    if (weights.empty()) return;
    if (weights.size() != steps.size()) {
      fail<ArgumentError>("%s has %zu steps, but %zu numbers as %s", owner.name, steps.size(),
                          weights.size(), key);
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
      check_between(owner, key, weights[i], 0, 1e100);
      weights_[i] = weights[i];
    }
    if (possible() == 0) fail<ArgumentError>("%s has only zeros as %s", owner.name, key);
  }

  // How many of the steps can be picked.
  std::size_t possible() const {
    std::size_t count = 0;
    for (const double weight : weights_) count += weight > 0 ? 1 : 0;
    return count;
  }

  // Of any one step.
  std::size_t most_ops() const {
    std::size_t most = 0;
    for (std::size_t i = 0; i < steps_.size(); ++i) most = std::max(most, steps_[i].most_ops);
    return most;
  }

  // Expands one step that is not taken, of which there must be one, and returns its place.
  std::size_t expand_one(OpList& ops, Rng rng, const Taken& taken) const {
    const auto weight = [&](std::size_t i) { return taken.places[i] ? 0 : weights_[i]; };
    double total = 0;
    for (std::size_t i = 0; i < steps_.size(); ++i) total += weight(i);
    double left = rng.uniform(0, total);
    std::size_t picked = 0;
    for (std::size_t i = 0; i < steps_.size() && left >= 0; ++i) {
      if (weight(i) > 0) picked = i;
      left -= weight(i);
    }
    steps_.expand(picked, ops, rng);
    return picked;
  }

  // The size that every step gives, if they agree.
  std::optional<Size> output_size(std::optional<Size> input) const {
    const std::optional<Size> first = steps_[0].output_size(input);
    for (std::size_t i = 1; i < steps_.size(); ++i) {
      if (steps_[i].output_size(input) != first) return std::nullopt;
    }
    return first;
  }

  const StepSequence& steps() const { return steps_; }

 private:
  StepSequence steps_;
  Vector<double> weights_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
