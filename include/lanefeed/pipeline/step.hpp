// One step of any kind.
#pragma once

#include <memory>

#include "lanefeed/pipeline/steps.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class Operation;
struct Recipe;
}  // namespace detail

/// Any one step, for a list that is built at run time. Immutable, so thread-safe, and cheap to
/// copy. Each constructor throws ArgumentError for an option that no image could satisfy.
class Step {
 public:
  Step(const Resize& step);
  Step(const CenterCrop& step);
  Step(const RandomCrop& step);
  Step(const RandomResizedCrop& step);
  Step(const ResizeKeepRatio& step);
  Step(const TrimBorder& step);
  Step(const RandomHorizontalFlip& step);
  Step(const RandomVerticalFlip& step);
  Step(const Normalize& step);
  Step(const Lambda& step);

 private:
  friend struct detail::Recipe;

  std::shared_ptr<const detail::Operation> operation_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/step.hpp"
#endif
