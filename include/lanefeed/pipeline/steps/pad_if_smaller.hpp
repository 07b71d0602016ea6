// The step PadIfSmaller.
#pragma once

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Adds what an image lacks of `size` on its right and below it, as torchvision's reference recipe
/// for segmentation does before its crop.
struct PadIfSmaller {
  explicit PadIfSmaller(int side, Fill colour = {}) : size{side, side}, fill(colour) {}
  explicit PadIfSmaller(Size least, Fill colour = {}) : size(least), fill(colour) {}

  Size size;
  Fill fill;
};

namespace detail {

StepPointer define_step(StepTag tag, const PadIfSmaller& step);

template <class Visit>
void visit_options(PadIfSmaller& step, Visit& visit) {
  visit("size", step.size);
  visit("fill", step.fill);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <optional>

#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const PadIfSmaller& step) {
  StepInfo info("PadIfSmaller");
  sign_size(info, step.size);
  sign_fill(info, step.fill);
  info.is_random = false;
  const auto grown = [least = step.size](Size input) {
    return Size{std::max(input.width, least.width), std::max(input.height, least.height)};
  };
  return make_step(
      info,
      [fill = step.fill, grown](OpList& ops, Rng /*rng*/) {
        const Size output = grown(ops.output_size());
        if (output == ops.output_size()) return;
        add_crop_or_pad(ops, whole(output), PaddingMode::constant, fill);
      },
      [grown](std::optional<Size> input) { return input ? std::optional(grown(*input)) : input; });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
