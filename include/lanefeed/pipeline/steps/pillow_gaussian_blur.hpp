// The step PillowGaussianBlur.
#pragma once

#include <cstddef>
#include <utility>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// With probability `p`, Pillow's `ImageFilter.GaussianBlur`, as DINO and MoCo use it.
struct PillowGaussianBlur {
  explicit PillowGaussianBlur(Numbers deviation = {0.1, 2}, double probability = 1)
      : radius(std::move(deviation)), p(probability) {}
  /// Makes `PillowGaussianBlur({a, b})` give both numbers to `radius`.
  template <std::size_t count>
  explicit PillowGaussianBlur(const double (&list)[count])
      : PillowGaussianBlur(static_cast<Numbers>(Span<const double>{list, count})) {}

  Numbers radius;  ///< a range, or a fixed number
  double p;
};

namespace detail {

StepPointer define_step(StepTag tag, const PillowGaussianBlur& step);

template <class Visit>
void visit_options(PillowGaussianBlur& step, Visit& visit) {
  visit("radius", step.radius);
  visit("p", step.p);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/stencil.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const PillowGaussianBlur& step) {
  StepInfo info = describe_step("PillowGaussianBlur", step);
  const Range radii = checked(info, "radius", as_range(info, "radius", step.radius), {0, 65536});
  check_chance(info, step.p);
  info.is_random = info.is_random || radii.low < radii.high;
  return make_step(info, [radii, p = step.p](OpList& ops, Rng rng) {
    if (rng.uniform() >= p) return;
    const double radius = rng.uniform(radii.low, radii.high);
    add_pillow_gaussian_blur(ops, radius, radius);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
