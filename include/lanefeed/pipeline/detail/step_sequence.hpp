// Steps that run one after another: those of a pipeline, or those within a step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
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
      entries_.push_back({step.logic_, std::uint64_t{step.logic_->key} << 32 | earlier, {}});
    }
  }

  std::size_t size() const { return entries_.size(); }
  const StepLogic& operator[](std::size_t i) const { return *entries_[i].logic; }

  StepPointer take_last() {
    StepPointer last = std::move(entries_.back().logic);
    entries_.pop_back();
    return last;
  }

  // These steps and then those of `more`, which draw as if the Rng were its stream `branch`.
  StepSequence followed_by(const StepSequence& more, std::uint64_t branch) const {
    StepSequence both = *this;
    for (const Entry& entry : more.entries_) {
      both.entries_.push_back({entry.logic, entry.stream, branch});
    }
    return both;
  }

  // Step `i` draws from its own stream of `rng`.
  void expand(std::size_t i, OpList& ops, Rng rng) const {
    const Entry& entry = entries_[i];
    if (entry.branch != 0) rng = rng.stream(entry.branch);
    entry.logic->expand(ops, rng.stream(entry.stream));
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
    std::uint64_t branch;  // or 0
  };

  std::vector<Entry> entries_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
