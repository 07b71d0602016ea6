// The step Views.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The most outputs that a sample can have.
inline constexpr std::size_t max_views = 64;

/// Makes several outputs of one image, one for each list of steps, from one decode. It must be the
/// pipeline's last step. The steps before it are drawn and run once, and each view has draws of its
/// own, even where two lists are the same. Views may differ in size and in whether they normalize.
struct Views {
  explicit Views(std::vector<std::vector<Step>> lists) : transforms(std::move(lists)) {}

  std::vector<std::vector<Step>> transforms;
};

namespace detail {

StepPointer define_step(StepTag tag, const Views& step);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/step_logic.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// It draws nothing itself: the pipeline takes it apart.
LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Views& step) {
  if (step.transforms.empty() || step.transforms.size() > max_views) {
    fail<ArgumentError>("Views has %zu views: it takes 1 to %zu", step.transforms.size(),
                        max_views);
  }
  StepInfo info("Views");
  info.views = step.transforms;
  return make_step(info, [](OpList& /*ops*/, Rng /*rng*/) {});
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
