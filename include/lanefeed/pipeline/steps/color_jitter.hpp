// The step ColorJitter.
#pragma once

#include <cstddef>
#include <utility>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Changes the brightness, contrast, saturation and hue by random amounts, in a random order.
struct ColorJitter {
  explicit ColorJitter(Numbers light = 0.0, Numbers tones = 0.0, Numbers colours = 0.0,
                       Numbers turn = 0.0)
      : brightness(std::move(light)),
        contrast(std::move(tones)),
        saturation(std::move(colours)),
        hue(std::move(turn)) {}
  /// Makes `ColorJitter({a, b})` give both numbers to `brightness`.
  template <std::size_t count>
  explicit ColorJitter(const double (&list)[count])
      : ColorJitter(static_cast<Numbers>(Span<const double>{list, count})) {}

  /// Each is the range of a factor, or how far it reaches to either side of 1, though not below 0.
  Numbers brightness;
  Numbers contrast;
  Numbers saturation;
  /// A range of shares of a circle, from -0.5 to 0.5, or how far it reaches to either side of 0.
  Numbers hue;
};

namespace detail {

StepPointer define_step(StepTag tag, const ColorJitter& step);

template <class Visit>
void visit_options(ColorJitter& step, Visit& visit) {
  visit("brightness", step.brightness);
  visit("contrast", step.contrast);
  visit("saturation", step.saturation);
  visit("hue", step.hue);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <cstdint>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const ColorJitter& step) {
  struct Change {
    void (*add)(OpList&, double);  // or null, if it is to change nothing
    Range range;
  };
  struct Changes {
    Change each[4];
  };

  StepInfo info = describe_step("ColorJitter", step);
  info.most_ops = 0;
  const auto change = [&](const char* key, const Numbers& numbers, void (*add)(OpList&, double),
                          double neutral, Range limits) -> Change {
    if (numbers.empty()) return {};
    Range range = as_range_around(info, key, numbers, neutral);
    if (numbers.size() == 1 && limits.low == 0) range.low = std::max(range.low, 0.0);
    checked(info, key, range, limits);
    if (range.low == neutral && range.high == neutral) return {};
    ++info.most_ops;
    return {add, range};
  };
  const Range factors = {0, 1e9};
  const Changes changes = {{change("brightness", step.brightness, add_brightness, 1, factors),
                            change("contrast", step.contrast, add_contrast, 1, factors),
                            change("saturation", step.saturation, add_saturation, 1, factors),
                            change("hue", step.hue, add_hue, 0, {-0.5, 0.5})}};
  return make_step(info, [changes](OpList& ops, Rng rng) {
    std::uint8_t order[4] = {};
    draw_order(rng, {order, 4});
    for (const std::uint8_t place : order) {
      const Change& next = changes.each[place];
      if (next.add != nullptr) next.add(ops, uniform_float(rng, next.range));
    }
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
