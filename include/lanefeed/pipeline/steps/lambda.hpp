// The step Lambda.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/pipeline/mask_options.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
StepPointer define_step(StepTag tag, const Lambda& step);
}  // namespace detail

/// A step of the caller's own, on the whole uint8 image as the steps before it left it. Its
/// functions are called from many threads at once, should draw only from the Rng that they are
/// given, and may throw. `name` stands for them in errors and in the pipeline's fingerprint.
class Lambda {
 public:
  using InPlace = std::function<void(ImageView<std::uint8_t> image, Rng rng)>;
  using Transform = std::function<void(ImageView<const std::uint8_t> input,
                                       ImageView<std::uint8_t> output, Rng rng)>;
  using OutputSize = std::function<Size(Size input, Rng rng)>;

  /// Changes a copy of the image.
  Lambda(std::string name, InPlace change) : name_(std::move(name)), change_(std::move(change)) {}

  /// Writes every pixel of a new image of `size`, with the channels of the input.
  Lambda(std::string name, Size size, Transform transform)
      : name_(std::move(name)), size_(size), transform_(std::move(transform)) {}

  /// The same, with a size that varies. Both functions get the same Rng, and so the same draws.
  Lambda(std::string name, OutputSize size, Transform transform)
      : name_(std::move(name)), output_size_(std::move(size)), transform_(std::move(transform)) {}

  /// A copy that says what it does with a mask. By default it refuses one, since it may move
  /// pixels. Only the form that changes an image in place can skip.
  Lambda on_mask(OnMask action) const {
    Lambda copy = *this;
    copy.on_mask_ = action;
    return copy;
  }

 private:
  friend detail::StepPointer detail::define_step(detail::StepTag tag, const Lambda& step);

  std::string name_;
  InPlace change_;
  std::optional<Size> size_;
  OutputSize output_size_;
  Transform transform_;
  OnMask on_mask_ = OnMask::refuse;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include "lanefeed/pipeline/detail/ops/lambda.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Lambda& step) {
  StepInfo info("Lambda", 8);
  if (!step.change_ && !(step.transform_ && (step.size_ || step.output_size_))) {
    fail<ArgumentError>("Lambda(name=%s) has an empty function", step.name_.c_str());
  }
  info.options.add("name", step.name_);
  info.takes_masks = step.on_mask_ == OnMask::skip || step.on_mask_ == OnMask::apply;
  if (info.takes_masks)
    info.options.add("on_mask", step.on_mask_ == OnMask::skip ? "skip" : "apply");
  if (step.on_mask_ == OnMask::skip && !step.change_) {
    fail<ArgumentError>("Lambda(name=%s) has a size of its own, so it cannot skip a mask",
                        step.name_.c_str());
  }
  const std::string what = "the output of Lambda(name=" + step.name_ + ")";
  if (step.size_) {
    check_size(*step.size_, what.c_str());
    sign_size(info, *step.size_);
  }
  const auto expand = [step, what](OpList& ops, Rng rng) {
    const Size input = ops.output_size();
    const Size output =
        step.output_size_ ? step.output_size_(input, rng) : step.size_.value_or(input);
    check_size(output, what.c_str());
    ops.add(OpRole::lambda,
            LambdaOp{step.change_ ? &step.change_ : nullptr, &step.transform_, rng, step.on_mask_},
            output);
  };
  if (step.change_) return make_step(info, expand);
  return make_step(info, expand, FixedSize{step.size_});
}

}  // namespace detail

LANEFEED_INLINE Step::Step(const Lambda& step) : logic_(define_step(detail::StepTag(), step)) {}

LANEFEED_END_NAMESPACE

#endif
