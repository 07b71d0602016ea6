// The step RandomErasing.
#pragma once

#include <utility>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, overwrites a random rectangle. `scale` is its share of the area, and
/// `ratio` its height over its width. After ten draws that do not fit, it changes nothing.
struct RandomErasing {
  explicit RandomErasing(double probability = 0.5, Range area = {0.02, 0.33},
                         Range aspect = {0.3, 3.3}, Numbers written = 0.0)
      : p(probability), scale(area), ratio(aspect), value(std::move(written)) {}

  double p;
  Range scale;
  Range ratio;
  /// One number, or one for each of three channels. After Normalize they are the floats to write,
  /// and before it they are whole levels. None at all is torchvision's "random": standard normal
  /// noise, which must follow Normalize.
  Numbers value;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomErasing& step);

template <class Visit>
void visit_options(RandomErasing& step, Visit& visit) {
  visit("p", step.p);
  visit("scale", step.scale);
  visit("ratio", step.ratio);
  visit("value", step.value);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cmath>
#include <cstddef>

#include "lanefeed/pipeline/detail/erasing.hpp"
#include "lanefeed/pipeline/detail/ops/erase.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomErasing& step) {
  StepInfo info = describe_step("RandomErasing", step);
  check_between(info, "p", step.p, 0, 1);
  checked(info, "scale", step.scale, {0, 1});
  const Range log_ratio = portable_log(checked(info, "ratio", step.ratio, erasing_ratios));
  const Numbers& value = step.value;
  if (value.size() == 2 || value.size() > 3) {
    fail<ArgumentError>("RandomErasing has %zu numbers as value: give 1 or 3", value.size());
  }
  info.takes_floats = true;
  info.takes_four_channels = value.size() != 3;
  if (value.empty()) info.needs_floats = "it erases with noise";
  for (const double number : value) {
    check_between(info, "value", number, -1e30, 1e30);
    if (number < 0 || number > 255 || number != std::floor(number)) {
      info.needs_floats = "it erases with a value that is not a whole level from 0 to 255";
    }
    info.fills_in_colour = info.fills_in_colour || number != value[0];
  }
  return make_step(info, [step, log_ratio](OpList& ops, Rng rng) {
    if (rng.uniform() >= step.p) return;
    const Rect rect = draw_erased(ops.output_size(), step.scale, log_ratio, rng);
    if (rect.width == 0) return;
    if (step.value.empty()) return add_erase_with_noise(ops, rect, rng.stream(0));
    float values[4] = {};
    for (std::size_t c = 0; c < 4; ++c)
      values[c] = static_cast<float>(step.value[c % step.value.size()]);
    add_erase(ops, rect, values);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
