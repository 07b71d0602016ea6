// The step Pad.
#pragma once

#include <cstddef>
#include <type_traits>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Adds pixels on each side.
struct Pad {
  explicit Pad(Padding border, Fill colour = {}, PaddingMode mode = PaddingMode::constant)
      : padding(border), fill(colour), padding_mode(mode) {}
  /// Makes `Pad({horizontal, vertical})` a padding, and not a padding and its fill.
  template <std::size_t count, class = std::enable_if_t<count == 2>>
  explicit Pad(const int (&sides)[count]) : Pad(Padding(sides[0], sides[1])) {}

  Padding padding;
  Fill fill;
  PaddingMode padding_mode;
};

namespace detail {

StepPointer define_step(StepTag tag, const Pad& step);

template <class Visit>
void visit_options(Pad& step, Visit& visit) {
  visit("padding", step.padding);
  visit("fill", step.fill);
  visit("padding_mode", step.padding_mode);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <optional>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/pad.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Pad& step) {
  StepInfo info = describe_step("Pad", step);
  info.is_random = false;
  info.takes_four_channels = true;
  info.fills_in_colour = info.fills_in_colour && step.padding_mode == PaddingMode::constant;
  const auto grown = [step](Size input) {
    const Rect rect = padded(input, step.padding);
    check_size(rect.size(), "the output of Pad");
    return rect;
  };
  return make_step(
      info,
      [step, grown](OpList& ops, Rng /*rng*/) {
        add_crop_or_pad(ops, grown(ops.output_size()), step.padding_mode, step.fill);
      },
      [grown](std::optional<Size> input) {
        return input ? std::optional(grown(*input).size()) : input;
      });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
