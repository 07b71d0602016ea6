// The step TimmRandomErasing.
#pragma once

#include <optional>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// What timm's RandomErasing writes.
enum class ErasingMode {
  constant,  ///< zeros; timm's "const"
  rand,      ///< one standard normal number for each channel
  pixel,     ///< standard normal noise
};

namespace detail {
inline Span<const char* const> option_names(StepTag /*tag*/, ErasingMode /*value*/) {
  static constexpr const char* names[] = {"const", "rand", "pixel"};
  return {names, 3};
}
}  // namespace detail

/// timm's RandomErasing. With `probability`, overwrites from `min_count` to `max_count` rectangles.
/// Each has a share of the area from `min_area` to `max_area`, divided by their count. But for
/// `constant`, it must follow Normalize.
struct TimmRandomErasing {
  explicit TimmRandomErasing(double chance = 0.5, ErasingMode written = ErasingMode::constant)
      : probability(chance), mode(written) {}

  double probability;
  double min_area = 0.02;
  double max_area = 1.0 / 3;
  double min_aspect = 0.3;
  std::optional<double> max_aspect;  ///< by default, 1 over `min_aspect`
  ErasingMode mode;
  int min_count = 1;
  std::optional<int> max_count;  ///< by default, `min_count`
};

namespace detail {

StepPointer define_step(StepTag tag, const TimmRandomErasing& step);

template <class Visit>
void visit_options(TimmRandomErasing& step, Visit& visit) {
  visit("probability", step.probability);
  visit("min_area", step.min_area);
  visit("max_area", step.max_area);
  visit("min_aspect", step.min_aspect);
  visit("max_aspect", step.max_aspect);
  visit("mode", step.mode);
  visit("min_count", step.min_count);
  visit("max_count", step.max_count);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cstddef>

#include "lanefeed/pipeline/detail/erasing.hpp"
#include "lanefeed/pipeline/detail/ops/erase.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void add_timm_erase(OpList& ops, Rect rect, ErasingMode mode, Rng rng) {
  if (mode == ErasingMode::pixel) return add_erase_with_noise(ops, rect, rng);
  float values[4] = {};
  if (mode == ErasingMode::rand) NormalDraws(rng).fill(values, 4);
  add_erase(ops, rect, values);
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const TimmRandomErasing& step) {
  StepInfo info = describe_step("TimmRandomErasing", step);
  check_between(info, "probability", step.probability, 0, 1);
  checked(info, "min_area and max_area", {step.min_area, step.max_area}, {0, 1});
  check_between(info, "min_aspect", step.min_aspect, erasing_ratios.low, erasing_ratios.high);
  const Range aspects = {step.min_aspect, step.max_aspect.value_or(1 / step.min_aspect)};
  const Range log_ratio =
      portable_log(checked(info, "min_aspect and max_aspect", aspects, erasing_ratios));
  const int most = step.max_count.value_or(step.min_count);
  checked(info, "min_count and max_count", {1.0 * step.min_count, 1.0 * most}, {0, max_ops});
  info.most_ops = static_cast<std::size_t>(most);
  info.takes_floats = info.takes_four_channels = true;
  if (step.mode != ErasingMode::constant) info.needs_floats = "it erases with noise";
  return make_step(info, [step, log_ratio, most](OpList& ops, Rng rng) {
    if (rng.uniform() >= step.probability) return;
    const int count = uniform_int(rng, step.min_count, most);
    for (int i = 0; i < count; ++i) {
      const Range scale = {step.min_area / count, step.max_area / count};
      const Rect rect = draw_erased(ops.output_size(), scale, log_ratio, rng);
      if (rect.width > 0)
        add_timm_erase(ops, rect, step.mode, rng.stream(static_cast<std::uint64_t>(i)));
    }
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
