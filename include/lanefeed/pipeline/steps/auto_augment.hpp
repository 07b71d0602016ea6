// The step AutoAugment.
#pragma once

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The data set on which a policy of AutoAugment was learnt.
enum class AutoAugmentPolicy { imagenet, cifar10, svhn };

namespace detail {
inline Span<const char* const> option_names(StepTag /*tag*/, AutoAugmentPolicy /*value*/) {
  static constexpr const char* names[] = {"imagenet", "cifar10", "svhn"};
  return {names, 3};
}
}  // namespace detail

/// torchvision's. Picks one of the policy's 25 pairs of operations, and runs each of the two with
/// its own probability.
struct AutoAugment {
  explicit AutoAugment(AutoAugmentPolicy learnt_on = AutoAugmentPolicy::imagenet,
                       Filter filter = Filter::nearest, Fill colour = {})
      : policy(learnt_on), interpolation(filter), fill(colour) {}

  AutoAugmentPolicy policy;
  Filter interpolation;  ///< nearest, bilinear or bicubic
  Fill fill;
  Torchvision version = Torchvision::v1;
};

namespace detail {

StepPointer define_step(StepTag tag, const AutoAugment& step);

template <class Visit>
void visit_options(AutoAugment& step, Visit& visit) {
  visit("policy", step.policy);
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

struct PolicyEntry {
  Augmentation what;
  double probability;
  int bin;  // of ten
};

// The policies of Cubuk and others, "AutoAugment: Learning Augmentation Strategies from Data".
inline const PolicyEntry (&policy_pair(AutoAugmentPolicy policy, int pair))[2] {
  using A = Augmentation;
  static constexpr PolicyEntry policies[3][25][2] = {
      {{{A::posterize, 0.4, 8}, {A::rotate, 0.6, 9}},
       {{A::solarize, 0.6, 5}, {A::autocontrast, 0.6, 0}},
       {{A::equalize, 0.8, 0}, {A::equalize, 0.6, 0}},
       {{A::posterize, 0.6, 7}, {A::posterize, 0.6, 6}},
       {{A::equalize, 0.4, 0}, {A::solarize, 0.2, 4}},
       {{A::equalize, 0.4, 0}, {A::rotate, 0.8, 8}},
       {{A::solarize, 0.6, 3}, {A::equalize, 0.6, 0}},
       {{A::posterize, 0.8, 5}, {A::equalize, 1, 0}},
       {{A::rotate, 0.2, 3}, {A::solarize, 0.6, 8}},
       {{A::equalize, 0.6, 0}, {A::posterize, 0.4, 6}},
       {{A::rotate, 0.8, 8}, {A::color, 0.4, 0}},
       {{A::rotate, 0.4, 9}, {A::equalize, 0.6, 0}},
       {{A::equalize, 0, 0}, {A::equalize, 0.8, 0}},
       {{A::invert, 0.6, 0}, {A::equalize, 1, 0}},
       {{A::color, 0.6, 4}, {A::contrast, 1, 8}},
       {{A::rotate, 0.8, 8}, {A::color, 1, 2}},
       {{A::color, 0.8, 8}, {A::solarize, 0.8, 7}},
       {{A::sharpness, 0.4, 7}, {A::invert, 0.6, 0}},
       {{A::shear_x, 0.6, 5}, {A::equalize, 1, 0}},
       {{A::color, 0.4, 0}, {A::equalize, 0.6, 0}},
       {{A::equalize, 0.4, 0}, {A::solarize, 0.2, 4}},
       {{A::solarize, 0.6, 5}, {A::autocontrast, 0.6, 0}},
       {{A::invert, 0.6, 0}, {A::equalize, 1, 0}},
       {{A::color, 0.6, 4}, {A::contrast, 1, 8}},
       {{A::equalize, 0.8, 0}, {A::equalize, 0.6, 0}}},
      {{{A::invert, 0.1, 0}, {A::contrast, 0.2, 6}},
       {{A::rotate, 0.7, 2}, {A::translate_x, 0.3, 9}},
       {{A::sharpness, 0.8, 1}, {A::sharpness, 0.9, 3}},
       {{A::shear_y, 0.5, 8}, {A::translate_y, 0.7, 9}},
       {{A::autocontrast, 0.5, 0}, {A::equalize, 0.9, 0}},
       {{A::shear_y, 0.2, 7}, {A::posterize, 0.3, 7}},
       {{A::color, 0.4, 3}, {A::brightness, 0.6, 7}},
       {{A::sharpness, 0.3, 9}, {A::brightness, 0.7, 9}},
       {{A::equalize, 0.6, 0}, {A::equalize, 0.5, 0}},
       {{A::contrast, 0.6, 7}, {A::sharpness, 0.6, 5}},
       {{A::color, 0.7, 7}, {A::translate_x, 0.5, 8}},
       {{A::equalize, 0.3, 0}, {A::autocontrast, 0.4, 0}},
       {{A::translate_y, 0.4, 3}, {A::sharpness, 0.2, 6}},
       {{A::brightness, 0.9, 6}, {A::color, 0.2, 8}},
       {{A::solarize, 0.5, 2}, {A::invert, 0, 0}},
       {{A::equalize, 0.2, 0}, {A::autocontrast, 0.6, 0}},
       {{A::equalize, 0.2, 0}, {A::equalize, 0.6, 0}},
       {{A::color, 0.9, 9}, {A::equalize, 0.6, 0}},
       {{A::autocontrast, 0.8, 0}, {A::solarize, 0.2, 8}},
       {{A::brightness, 0.1, 3}, {A::color, 0.7, 0}},
       {{A::solarize, 0.4, 5}, {A::autocontrast, 0.9, 0}},
       {{A::translate_y, 0.9, 9}, {A::translate_y, 0.7, 9}},
       {{A::autocontrast, 0.9, 0}, {A::solarize, 0.8, 3}},
       {{A::equalize, 0.8, 0}, {A::invert, 0.1, 0}},
       {{A::translate_y, 0.7, 9}, {A::autocontrast, 0.9, 0}}},
      {{{A::shear_x, 0.9, 4}, {A::invert, 0.2, 0}},
       {{A::shear_y, 0.9, 8}, {A::invert, 0.7, 0}},
       {{A::equalize, 0.6, 0}, {A::solarize, 0.6, 6}},
       {{A::invert, 0.9, 0}, {A::equalize, 0.6, 0}},
       {{A::equalize, 0.6, 0}, {A::rotate, 0.9, 3}},
       {{A::shear_x, 0.9, 4}, {A::autocontrast, 0.8, 0}},
       {{A::shear_y, 0.9, 8}, {A::invert, 0.4, 0}},
       {{A::shear_y, 0.9, 5}, {A::solarize, 0.2, 6}},
       {{A::invert, 0.9, 0}, {A::autocontrast, 0.8, 0}},
       {{A::equalize, 0.6, 0}, {A::rotate, 0.9, 3}},
       {{A::shear_x, 0.9, 4}, {A::solarize, 0.3, 3}},
       {{A::shear_y, 0.8, 8}, {A::invert, 0.7, 0}},
       {{A::equalize, 0.9, 0}, {A::translate_y, 0.6, 6}},
       {{A::invert, 0.9, 0}, {A::equalize, 0.6, 0}},
       {{A::contrast, 0.3, 3}, {A::rotate, 0.8, 4}},
       {{A::invert, 0.8, 0}, {A::translate_y, 0, 2}},
       {{A::shear_y, 0.7, 6}, {A::solarize, 0.4, 8}},
       {{A::invert, 0.6, 0}, {A::rotate, 0.8, 4}},
       {{A::shear_y, 0.3, 7}, {A::translate_x, 0.9, 3}},
       {{A::shear_x, 0.1, 6}, {A::invert, 0.6, 0}},
       {{A::solarize, 0.7, 2}, {A::translate_y, 0.6, 7}},
       {{A::shear_y, 0.8, 4}, {A::invert, 0.8, 0}},
       {{A::shear_x, 0.7, 9}, {A::translate_y, 0.8, 3}},
       {{A::shear_y, 0.8, 5}, {A::autocontrast, 0.7, 0}},
       {{A::shear_x, 0.7, 2}, {A::invert, 0.1, 0}}}};
  return policies[static_cast<int>(policy)][pair];
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const AutoAugment& step) {
  StepInfo info = describe_step("AutoAugment", step);
  info.most_ops = 2;
  const Augmenter augmenter(info, step, usual_augmentation, 10);
  return make_step(info, [policy = step.policy, augmenter](OpList& ops, Rng rng) {
    for (const PolicyEntry& entry : policy_pair(policy, uniform_int(rng, 0, 24))) {
      if (rng.uniform() < entry.probability) augmenter.add(ops, entry.what, entry.bin, rng);
    }
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
