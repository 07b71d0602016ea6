// The step ResizeKeepRatio.
#pragma once

#include <vector>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// timm's. Scales the image so that it covers `size` (`longest` is 0) or fits in it (1), or between
/// the two. With their probabilities, it then varies the scale and the aspect ratio.
struct ResizeKeepRatio {
  explicit ResizeKeepRatio(int side, double fit = 0, Filter filter = Filter::bilinear)
      : ResizeKeepRatio(Size{side, side}, fit, filter) {}
  /// Makes `ResizeKeepRatio({width, height})` a size.
  explicit ResizeKeepRatio(const int (&sides)[2]) : ResizeKeepRatio(Size{sides[0], sides[1]}) {}
  explicit ResizeKeepRatio(Size target, double fit = 0, Filter filter = Filter::bilinear)
      : size(target), longest(fit), interpolation(filter) {}

  Size size;
  double longest;
  Filter interpolation;
  std::vector<Filter> interpolation_choices;  ///< as in RandomResizedCrop
  double random_scale_prob = 0;
  Range random_scale_range = {0.85, 1.05};
  /// Whether the range is of the share of the area that stays in view, rather than of the sides.
  bool random_scale_area = false;
  double random_aspect_prob = 0;
  Range random_aspect_range = {0.9, 1.11};
};

namespace detail {

StepPointer define_step(StepTag tag, const ResizeKeepRatio& step);

template <class Visit>
void visit_options(ResizeKeepRatio& step, Visit& visit) {
  visit("size", step.size);
  visit("longest", step.longest);
  visit("interpolation", step.interpolation, step.interpolation_choices);
  visit("random_scale_prob", step.random_scale_prob);
  visit("random_scale_range", step.random_scale_range);
  visit("random_scale_area", step.random_scale_area);
  visit("random_aspect_prob", step.random_aspect_prob);
  visit("random_aspect_range", step.random_aspect_range);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <cmath>
#include <optional>

#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/detail/portable_math.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The arithmetic is timm's, in its order, since the sides are rounded from it.
inline Size size_keeping_ratio(const ResizeKeepRatio& step, Size input, Rng rng) {
  const double across = 1.0 * input.width / step.size.width;
  const double down = 1.0 * input.height / step.size.height;
  const double shrink = unfused(std::max(across, down) * step.longest) +
                        unfused(std::min(across, down) * (1 - step.longest));
  double scale = 1;
  if (rng.uniform() < step.random_scale_prob) {
    scale = rng.uniform(step.random_scale_range.low, step.random_scale_range.high);
    if (step.random_scale_area) scale = 1 / std::sqrt(scale);
  }
  double aspect = 1;
  if (rng.uniform() < step.random_aspect_prob) {
    const Range logs = portable_log(step.random_aspect_range);
    aspect = std::sqrt(portable_exp(rng.uniform(logs.low, logs.high)));
  }
  const double width = std::nearbyint(input.width * (scale * aspect) / shrink);
  const double height = std::nearbyint(input.height * (scale / aspect) / shrink);
  if (std::min(width, height) < 1 || std::max(width, height) > max_side) {
    fail<ArgumentError>(
        "ResizeKeepRatio of a %dx%d image gives %.0fx%.0f: each side must be from 1 to %d",
        input.width, input.height, width, height, max_side);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const ResizeKeepRatio& step) {
  StepInfo info("ResizeKeepRatio", 9);
  const auto sign_share = [&](const char* key, double share) {
    check_between(info, key, share, 0, 1);
    if (share > 0) info.options.add(key, {share});
    return share > 0;
  };
  sign_size(info, step.size);
  sign_share("longest", step.longest);
  sign_interpolation(info, step.interpolation, step.interpolation_choices);
  if (sign_share("random_scale_prob", step.random_scale_prob)) {
    sign_range(info, "random_scale_range", step.random_scale_range);
    if (step.random_scale_area) info.options.add("random_scale_area", "true");
  }
  if (sign_share("random_aspect_prob", step.random_aspect_prob)) {
    sign_range(info, "random_aspect_range", step.random_aspect_range);
  }
  const bool varies = step.random_scale_prob > 0 || step.random_aspect_prob > 0;
  info.is_random = varies || !step.interpolation_choices.empty();

  const auto expand = [step](OpList& ops, Rng rng) {
    add_resize(ops, size_keeping_ratio(step, ops.output_size(), rng),
               draw_interpolation(step.interpolation, step.interpolation_choices, rng));
  };
  const auto output_size = [step, varies](std::optional<Size> input) -> std::optional<Size> {
    if (!input || varies) return std::nullopt;
    return size_keeping_ratio(step, *input, Rng(0));
  };
  return make_step(info, expand, output_size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
