// The step RandomCrop.
#pragma once

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Pads, then keeps a part at a random place. An image that is still too small is an
/// ArgumentError, unless `pad_if_needed` adds what it lacks to both sides.
struct RandomCrop {
  explicit RandomCrop(int side, Padding border = {}, bool pad_small = false, Fill colour = {},
                      PaddingMode mode = PaddingMode::constant)
      : RandomCrop(Size{side, side}, border, pad_small, colour, mode) {}
  /// Makes `RandomCrop({width, height})` a size, and not a side and its padding.
  explicit RandomCrop(const int (&sides)[2]) : RandomCrop(Size{sides[0], sides[1]}) {}
  explicit RandomCrop(Size exact, Padding border = {}, bool pad_small = false, Fill colour = {},
                      PaddingMode mode = PaddingMode::constant)
      : size(exact), padding(border), pad_if_needed(pad_small), fill(colour), padding_mode(mode) {}

  Size size;
  Padding padding;
  bool pad_if_needed;
  Fill fill;
  PaddingMode padding_mode;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomCrop& step);

template <class Visit>
void visit_options(RandomCrop& step, Visit& visit) {
  visit("size", step.size);
  visit("padding", step.padding);
  visit("pad_if_needed", step.pad_if_needed);
  visit("fill", step.fill);
  visit("padding_mode", step.padding_mode);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>

#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// What is lacking is added to both sides, which leaves as much to spare.
inline int random_offset(int spare, Rng& rng) {
  return std::min(spare, 0) + static_cast<int>(rng.below((spare < 0 ? -spare : spare) + 1));
}

inline void expand_random_crop(const RandomCrop& step, OpList& ops, Rng rng) {
  const Size input = ops.output_size();
  const Size size = step.size;
  const Rect first = padded(input, step.padding);
  const bool too_small = first.width < size.width || first.height < size.height;
  if (too_small && !step.pad_if_needed) {
    fail<ArgumentError>(
        "RandomCrop of %dx%d is outside its %dx%d image (%dx%d with padding): resize first, or "
        "set pad_if_needed",
        size.width, size.height, input.width, input.height, first.width, first.height);
  }
  const int y = random_offset(first.height - size.height, rng);
  const int x = random_offset(first.width - size.width, rng);
  Rect rect = {x, y, size.width, size.height};
  // torchvision pads twice, and the second padding mirrors the first rather than the image.
  const PaddingMode mode = step.padding_mode;
  const bool mirrors = mode == PaddingMode::reflect || mode == PaddingMode::symmetric;
  if (too_small && mirrors && first.size() != input) {
    add_crop_or_pad(ops, first, mode, step.fill);
  } else {
    rect = shifted(rect, first);
  }
  add_crop_or_pad(ops, rect, mode, step.fill);
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomCrop& step) {
  StepInfo info("RandomCrop", 3);
  check_padding(info, step.padding);
  sign_size(info, step.size);
  padding_mode_name(step.padding_mode);  // checked even where it is not used
  const bool pads = padded({}, step.padding).size() != Size{};
  if (pads) sign_padding(info, step.padding);
  if (step.pad_if_needed) info.options.add("pad_if_needed", "true");
  if (pads || step.pad_if_needed) sign_border(info, step.padding_mode, step.fill);
  info.most_ops = pads && step.pad_if_needed ? 2 : 1;
  return make_step(
      info, [step](OpList& ops, Rng rng) { expand_random_crop(step, ops, rng); },
      FixedSize{step.size});
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
