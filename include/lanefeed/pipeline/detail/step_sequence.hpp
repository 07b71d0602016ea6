// Steps that run one after another: those of a pipeline, or those within a step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "lanefeed/core/span.hpp"
#include "lanefeed/pipeline/detail/step_logic.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class StepSequence {
 public:
  explicit StepSequence(Span<const Step> steps) {
    for (const Step& step : steps) {
      std::uint64_t earlier = 0;
      for (const Entry& entry : entries_) earlier += entry.logic->key == step.logic_->key ? 1 : 0;
      entries_.push_back({step.logic_, std::uint64_t{step.logic_->key} << 32 | earlier});
    }
  }

  std::size_t size() const { return entries_.size(); }
  const StepLogic& operator[](std::size_t i) const { return *entries_[i].logic; }

  // Step `i` draws from its own stream of `rng`.
  void expand(std::size_t i, OpList& ops, Rng rng) const {
    entries_[i].logic->expand(ops, rng.stream(entries_[i].stream));
  }

  void expand(OpList& ops, Rng rng) const {
    for (std::size_t i = 0; i < size(); ++i) expand(i, ops, rng);
  }

  std::optional<Size> output_size(std::optional<Size> input) const {
    for (const Entry& entry : entries_) input = entry.logic->output_size(input);
    return input;
  }

 private:
  // A step's stream is keyed by its kind and by how many of that kind precede it. So adding a step
  // of another kind leaves its draws as they were.
  struct Entry {
    StepPointer logic;
    std::uint64_t stream;
  };

  std::vector<Entry> entries_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
