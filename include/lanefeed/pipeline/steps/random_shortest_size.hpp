// The step RandomShortestSize.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// v2's. Scales the image so that its shorter side has one of the lengths in `min_size`, or less if
/// the longer would then be above `max_size`. Both sides are truncated.
struct RandomShortestSize {
  explicit RandomShortestSize(Numbers lengths, std::optional<int> longest = std::nullopt,
                              Filter filter = Filter::bilinear)
      : min_size(std::move(lengths)), max_size(longest), interpolation(filter) {}
  /// Makes `RandomShortestSize({a, b})` give both numbers to `min_size`.
  template <std::size_t count>
  explicit RandomShortestSize(const double (&list)[count])
      : RandomShortestSize(static_cast<Numbers>(Span<const double>{list, count})) {}

  Numbers min_size;
  std::optional<int> max_size;
  Filter interpolation;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomShortestSize& step);

template <class Visit>
void visit_options(RandomShortestSize& step, Visit& visit) {
  visit("min_size", step.min_size);
  visit("max_size", step.max_size);
  visit("interpolation", step.interpolation);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomShortestSize& step) {
  StepInfo info = describe_step("RandomShortestSize", step);
  info.takes_four_channels = true;
  if (step.min_size.empty()) fail<ArgumentError>("RandomShortestSize needs at least one min_size");
  for (const double length : step.min_size) check_between(info, "min_size", length, 1, max_side);
  if (step.max_size) check_between(info, "max_size", *step.max_size, 1, max_side);
  const auto expand = [step](OpList& ops, Rng rng) {
    const Size input = ops.output_size();
    const auto [shorter, longer] = std::minmax(input.width, input.height);
    double scale = step.min_size[rng.below(step.min_size.size())] / shorter;
    if (step.max_size) scale = std::min(scale, 1.0 * *step.max_size / longer);
    if (shorter * scale < 1 || longer * scale > max_side) {
      fail<ArgumentError>(
          "RandomShortestSize of a %dx%d image gives %.1fx%.1f: each side must be from 1 to %d",
          input.width, input.height, input.width * scale, input.height * scale, max_side);
    }
    add_resize(ops, {static_cast<int>(input.width * scale), static_cast<int>(input.height * scale)},
               step.interpolation);
  };
  return make_step(info, expand, varying_size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
