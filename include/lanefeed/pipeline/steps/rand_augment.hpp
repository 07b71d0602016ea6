// The step RandAugment.
#pragma once

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// torchvision's. Runs `num_ops` of fourteen operations, all with the strength of bin `magnitude`.
struct RandAugment {
  explicit RandAugment(int count = 2, int bin = 9, int bins = 31, Filter filter = Filter::nearest,
                       Fill colour = {})
      : num_ops(count),
        magnitude(bin),
        num_magnitude_bins(bins),
        interpolation(filter),
        fill(colour) {}

  int num_ops;
  int magnitude;
  int num_magnitude_bins;
  Filter interpolation;  ///< nearest, bilinear or bicubic
  Fill fill;
  Torchvision version = Torchvision::v1;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandAugment& step);

template <class Visit>
void visit_options(RandAugment& step, Visit& visit) {
  visit("num_ops", step.num_ops);
  visit("magnitude", step.magnitude);
  visit("num_magnitude_bins", step.num_magnitude_bins);
  visit("interpolation", step.interpolation);
  visit("fill", step.fill);
  visit("version", step.version);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cstddef>

#include "lanefeed/pipeline/detail/torchvision_augment.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandAugment& step) {
  StepInfo info = describe_step("RandAugment", step);
  const Augmenter augmenter(info, step, usual_augmentation, step.num_magnitude_bins);
  check_between(info, "num_ops", step.num_ops, 0, max_ops);
  check_between(info, "magnitude", step.magnitude, 0, step.num_magnitude_bins - 1);
  info.most_ops = static_cast<std::size_t>(step.num_ops);
  return make_step(info, [step, augmenter](OpList& ops, Rng rng) {
    for (int i = 0; i < step.num_ops; ++i) {
      augmenter.add(ops, draw_augmentation(rng), step.magnitude, rng);
    }
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
