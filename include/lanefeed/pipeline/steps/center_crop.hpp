// The step CenterCrop.
#pragma once

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Keeps the middle. An image that is too small is padded: with zeros, unless the last two options
/// say otherwise, as in timm's CenterCropOrPad.
struct CenterCrop {
  explicit CenterCrop(int side) : size{side, side} {}
  explicit CenterCrop(Size exact) : size(exact) {}

  Size size;
  Fill fill;
  PaddingMode padding_mode = PaddingMode::constant;
};

namespace detail {

StepPointer define_step(StepTag tag, const CenterCrop& step);

template <class Visit>
void visit_options(CenterCrop& step, Visit& visit) {
  visit("size", step.size);
  visit("fill", step.fill);
  visit("padding_mode", step.padding_mode);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <cstdint>

#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Half of what is to spare, with a half rounded to even. Of padding, the odd pixel goes last.
inline int central_offset(int spare) {
  const int half = spare / 2;
  return spare > 0 && spare % 2 == 1 ? half + half % 2 : half;
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const CenterCrop& step) {
  StepInfo info("CenterCrop", 2);
  info.is_random = false;
  sign_size(info, step.size);
  const std::uint8_t* levels = step.fill.levels;
  if (step.padding_mode != PaddingMode::constant || *std::max_element(levels, levels + 4) > 0) {
    sign_border(info, step.padding_mode, step.fill);
  }
  const auto expand = [step](OpList& ops, Rng /*rng*/) {
    const Size input = ops.output_size();
    const Rect rect = {central_offset(input.width - step.size.width),
                       central_offset(input.height - step.size.height), step.size.width,
                       step.size.height};
    add_crop_or_pad(ops, rect, step.padding_mode, step.fill);
  };
  return make_step(info, expand, FixedSize{step.size});
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
