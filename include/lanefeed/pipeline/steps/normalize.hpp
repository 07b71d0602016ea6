// Normalize, of kernels/normalize.hpp, as a step.
#pragma once

#include "lanefeed/kernels/normalize.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {

StepPointer define_step(StepTag tag, const Normalize& step);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/ops/normalize.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Normalize& step) {
  StepInfo info("Normalize", 7);
  info.is_random = false;
  info.normalizes = true;
  const auto sign_list = [&](const char* key, auto at) {
    if (step.channels() == 1) info.options.add(key, {at(0)});
    if (step.channels() == 3) info.options.add(key, {at(0), at(1), at(2)});
    if (step.channels() == 4) info.options.add(key, {at(0), at(1), at(2), at(3)});
  };
  sign_list("mean", [&](int channel) { return static_cast<double>(step.mean(channel)); });
  sign_list("std", [&](int channel) { return static_cast<double>(step.std(channel)); });
  info.options.add("scaling",
                   enumerator_name(step.scaling(), {"divide", "multiply", "none"}, "Scaling"));
  return make_step(info, [step](OpList& ops, Rng /*rng*/) { add_normalize(ops, step); });
}

}  // namespace detail

LANEFEED_INLINE Step::Step(const Normalize& step) : logic_(define_step(detail::StepTag(), step)) {}

LANEFEED_END_NAMESPACE

#endif
