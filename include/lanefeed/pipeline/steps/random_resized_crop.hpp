// The step RandomResizedCrop.
#pragma once

#include <vector>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Crops a random share of the area (`scale`) with a random width over height (`ratio`), and
/// resizes that. After ten draws that do not fit, it takes the middle.
struct RandomResizedCrop {
  explicit RandomResizedCrop(int side, Range area = {0.08, 1}, Range aspect = {3. / 4, 4. / 3},
                             Filter filter = Filter::bilinear)
      : RandomResizedCrop(Size{side, side}, area, aspect, filter) {}
  explicit RandomResizedCrop(Size exact, Range area = {0.08, 1}, Range aspect = {3. / 4, 4. / 3},
                             Filter filter = Filter::bilinear)
      : size(exact), scale(area), ratio(aspect), interpolation(filter) {}

  Size size;
  Range scale;
  Range ratio;
  Filter interpolation;
  /// If there are any, each sample draws one of these instead, as with timm's "random".
  std::vector<Filter> interpolation_choices;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomResizedCrop& step);

template <class Visit>
void visit_options(RandomResizedCrop& step, Visit& visit) {
  visit("size", step.size);
  visit("scale", step.scale);
  visit("ratio", step.ratio);
  visit("interpolation", step.interpolation, step.interpolation_choices);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <cmath>

#include "lanefeed/pipeline/detail/ops/crop.hpp"
#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/detail/portable_math.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The largest box in the middle whose width over height is within `ratio`.
inline Rect central_box(Size input, Range ratio) {
  Size size = input;
  const double own_ratio = 1.0 * input.width / input.height;
  if (own_ratio < ratio.low) {
    size.height = std::max(1, static_cast<int>(std::nearbyint(input.width / ratio.low)));
  } else if (own_ratio > ratio.high) {
    size.width = std::max(1, static_cast<int>(std::nearbyint(input.height * ratio.high)));
  }
  return {(input.width - size.width) / 2, (input.height - size.height) / 2, size.width,
          size.height};
}

// std::nearbyint rounds halves to even, as Python's round does.
inline Rect random_box(const RandomResizedCrop& step, Range log_ratio, Size input, Rng rng) {
  const double image_area = 1.0 * input.width * input.height;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const double area = image_area * rng.uniform(step.scale.low, step.scale.high);
    const double ratio = portable_exp(rng.uniform(log_ratio.low, log_ratio.high));
    const double width = std::nearbyint(std::sqrt(area * ratio));
    const double height = std::nearbyint(std::sqrt(area / ratio));
    if (width >= 1 && width <= input.width && height >= 1 && height <= input.height) {
      Rect rect = {0, 0, static_cast<int>(width), static_cast<int>(height)};
      rect.y = static_cast<int>(rng.below(input.height - rect.height + 1));
      rect.x = static_cast<int>(rng.below(input.width - rect.width + 1));
      return rect;
    }
  }
  return central_box(input, step.ratio);
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomResizedCrop& step) {
  StepInfo info("RandomResizedCrop", 4);
  info.most_ops = 2;
  sign_size(info, step.size);
  sign_range(info, "scale", step.scale, LowEnd::zero_or_more);
  sign_range(info, "ratio", step.ratio);
  sign_interpolation(info, step.interpolation, step.interpolation_choices);
  const auto expand = [step, log_ratio = portable_log(step.ratio)](OpList& ops, Rng rng) {
    add_crop(ops, random_box(step, log_ratio, ops.output_size(), rng));
    add_resize(ops, step.size,
               draw_interpolation(step.interpolation, step.interpolation_choices, rng));
  };
  return make_step(info, expand, FixedSize{step.size});
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
