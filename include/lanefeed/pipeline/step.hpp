// One step of any kind.
#pragma once

#include <memory>
#include <utility>

#include "lanefeed/kernels/normalize.hpp"

LANEFEED_BEGIN_NAMESPACE

class Lambda;

namespace detail {
class StepLogic;
class StepSequence;
using StepPointer = std::shared_ptr<const StepLogic>;

// Each file in steps/ declares `StepPointer define_step(StepTag, const ItsStep&)`, which this
// argument finds.
struct StepTag {};
}  // namespace detail

/// Any one step, for a list that is built at run time. Immutable, so thread-safe, and cheap to
/// copy.
class Step {
 public:
  /// From any of the steps in steps.hpp. Throws ArgumentError for an option that no image could
  /// satisfy.
  template <class Options,
            class = decltype(define_step(detail::StepTag(), std::declval<const Options&>()))>
  Step(const Options& step) : logic_(define_step(detail::StepTag(), step)) {}

  /// These two may also be given as lists in braces.
  Step(const Normalize& step);
  Step(const Lambda& step);

 private:
  friend class detail::StepSequence;

  detail::StepPointer logic_;
};

LANEFEED_END_NAMESPACE
