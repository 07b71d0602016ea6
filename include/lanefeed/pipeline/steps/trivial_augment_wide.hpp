// The step TrivialAugmentWide.
#pragma once

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// torchvision's. Runs one of fourteen operations, with a random strength.
struct TrivialAugmentWide {
  explicit TrivialAugmentWide(int bins = 31, Filter filter = Filter::nearest, Fill colour = {})
      : num_magnitude_bins(bins), interpolation(filter), fill(colour) {}

  int num_magnitude_bins;
  Filter interpolation;  ///< nearest, bilinear or bicubic
  Fill fill;
  Torchvision version = Torchvision::v1;
};

namespace detail {

StepPointer define_step(StepTag tag, const TrivialAugmentWide& step);

template <class Visit>
void visit_options(TrivialAugmentWide& step, Visit& visit) {
  visit("num_magnitude_bins", step.num_magnitude_bins);
  visit("interpolation", step.interpolation);
  visit("fill", step.fill);
  visit("version", step.version);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/torchvision_augment.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const TrivialAugmentWide& step) {
  const StepInfo info = describe_step("TrivialAugmentWide", step);
  const int bins = step.num_magnitude_bins;
  const Augmenter augmenter(info, step, wide_augmentation, bins);
  return make_step(info, [bins, augmenter](OpList& ops, Rng rng) {
    const Augmentation what = draw_augmentation(rng);
    augmenter.add(ops, what, uniform_int(rng, 0, bins - 1), rng);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
