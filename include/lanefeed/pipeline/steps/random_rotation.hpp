// The step RandomRotation.
#pragma once

#include <optional>
#include <utility>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Turns the image anticlockwise by a random angle.
struct RandomRotation {
  explicit RandomRotation(Numbers angles, Filter filter = Filter::nearest, bool grow = false,
                          std::optional<Point> pivot = std::nullopt, Fill colour = {})
      : degrees(std::move(angles)),
        interpolation(filter),
        expand(grow),
        center(pivot),
        fill(colour) {}

  Numbers degrees;              ///< a range, or how far it reaches to either side of 0
  Filter interpolation;         ///< nearest, bilinear or bicubic
  bool expand;                  ///< whether the output grows to hold all of the image
  std::optional<Point> center;  ///< by default, the middle
  Fill fill;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomRotation& step);

template <class Visit>
void visit_options(RandomRotation& step, Visit& visit) {
  visit("degrees", step.degrees);
  visit("interpolation", step.interpolation);
  visit("expand", step.expand);
  visit("center", step.center);
  visit("fill", step.fill);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/warp_draws.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomRotation& step) {
  const StepInfo info = describe_step("RandomRotation", step);
  const Range angles = checked(info, "degrees", as_range_around(info, "degrees", step.degrees, 0),
                               {-max_degrees, max_degrees});
  check_warp_filter(info, step.interpolation);
  check_center(info, step.center);
  const auto expand = [step, angles](OpList& ops, Rng rng) {
    add_rotation(ops, {uniform_float(rng, angles), step.expand, step.center}, step.interpolation,
                 step.fill);
  };
  return step.expand ? make_step(info, expand, varying_size) : make_step(info, expand);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
