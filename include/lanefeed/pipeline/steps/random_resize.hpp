// The step RandomResize.
#pragma once

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// v2's. Resizes so that the shorter side has a random length, from `min_size` up to, but without,
/// `max_size`.
struct RandomResize {
  RandomResize(int least, int above_most, Filter filter = Filter::bilinear)
      : min_size(least), max_size(above_most), interpolation(filter) {}

  int min_size;
  int max_size;
  Filter interpolation;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomResize& step);

template <class Visit>
void visit_options(RandomResize& step, Visit& visit) {
  visit("min_size", step.min_size);
  visit("max_size", step.max_size);
  visit("interpolation", step.interpolation);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <optional>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/steps/resize.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomResize& step) {
  StepInfo info = describe_step("RandomResize", step);
  info.takes_four_channels = true;
  check_between(info, "min_size", step.min_size, 1, max_side - 1);
  check_between(info, "max_size", step.max_size, step.min_size + 1, max_side);
  const auto expand = [step, info](OpList& ops, Rng rng) {
    const int shorter = uniform_int(rng, step.min_size, step.max_size - 1);
    add_resize(ops, fitted(ops.output_size(), shorter, std::nullopt, info), step.interpolation);
  };
  return make_step(info, expand, varying_size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
