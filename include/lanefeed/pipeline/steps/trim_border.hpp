// The step TrimBorder.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// timm's. Takes `border_size` pixels off each side. An image that has none left is an
/// ArgumentError.
struct TrimBorder {
  explicit TrimBorder(int pixels) : border_size(pixels) {}

  int border_size;
};

namespace detail {

StepPointer define_step(StepTag tag, const TrimBorder& step);

template <class Visit>
void visit_options(TrimBorder& step, Visit& visit) {
  visit("border_size", step.border_size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <optional>

#include "lanefeed/pipeline/detail/ops/crop.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline Rect trimmed(Size input, int pixels) {
  const Rect rect = {pixels, pixels, input.width - 2 * pixels, input.height - 2 * pixels};
  if (rect.width < 1 || rect.height < 1) {
    fail<ArgumentError>("TrimBorder(%d) leaves nothing of a %dx%d image", pixels, input.width,
                        input.height);
  }
  return rect;
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const TrimBorder& step) {
  StepInfo info("TrimBorder", 10);
  info.is_random = false;
  const int pixels = step.border_size;
  check_between(info, "border_size", pixels, 0, max_side);
  info.options.add("border_size", {1.0 * pixels});
  return make_step(
      info,
      [pixels](OpList& ops, Rng /*rng*/) { add_crop(ops, trimmed(ops.output_size(), pixels)); },
      [pixels](std::optional<Size> input) {
        return input ? std::optional(trimmed(*input, pixels).size()) : input;
      });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
