// The step TimmAugment.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// timm's RandAugment or AutoAugment, from the string that its `--aa` flag takes:
///
/// - "rand", with any of -m9 (magnitude), -n2 (layers), -p0.5 (probability), -mstd0.5 (deviation;
///   above 100 for uniform), -mmax10, -inc1 (operations that grow with the magnitude), and -t3a,
///   -t3aw or -tweights (other sets of operations);
/// - "v0", "v0r", "original", "originalr" or "3a" (3-Augment), with or without -mstd.
///
/// The defaults are what timm's `create_transform` gives for ImageNet at 224 pixels.
struct TimmAugment {
  explicit TimmAugment(std::string text) : config(std::move(text)) {}
  /// With one filter for the warps.
  TimmAugment(std::string text, Filter filter)
      : config(std::move(text)), interpolation(filter), interpolation_choices() {}

  std::string config;
  /// These are passed on to each TimmAugmentOp.
  Filter interpolation = Filter::bicubic;
  std::vector<Filter> interpolation_choices = {Filter::bilinear, Filter::bicubic};
  Fill fill = {124, 116, 104};
  double translate_pct = 0.45;
};

namespace detail {

StepPointer define_step(StepTag tag, const TimmAugment& step);

template <class Visit>
void visit_options(TimmAugment& step, Visit& visit) {
  visit("config", step.config);
  visit("interpolation", step.interpolation, step.interpolation_choices);
  visit("fill", step.fill);
  visit("translate_pct", step.translate_pct);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/timm_config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const TimmAugment& step) {
  TimmAugmentOp like("");
  like.interpolation = step.interpolation;
  like.interpolation_choices = step.interpolation_choices;
  like.fill = step.fill;
  like.translate_pct = step.translate_pct;

  StepInfo info = describe_step("TimmAugment", step);
  const Step made = TimmConfig(step.config).make_step(like);
  const StepSequence steps({&made, 1});
  static_cast<StepTraits&>(info) = static_cast<const StepTraits&>(steps[0]);
  return make_step(info, [steps](OpList& ops, Rng rng) { steps.expand(ops, rng); });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
