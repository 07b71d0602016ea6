#pragma once

#include <memory>

#include "lanefeed/pipeline/detail/crop_operations.hpp"
#include "lanefeed/pipeline/detail/pixel_operations.hpp"
#include "lanefeed/pipeline/detail/resize_operations.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Step::Step(const Resize& step)
    : operation_(std::make_shared<detail::ResizeOperation>(step)) {}

LANEFEED_INLINE Step::Step(const CenterCrop& step)
    : operation_(std::make_shared<detail::CenterCropOperation>(step)) {}

LANEFEED_INLINE Step::Step(const RandomCrop& step)
    : operation_(std::make_shared<detail::RandomCropOperation>(step)) {}

LANEFEED_INLINE Step::Step(const RandomResizedCrop& step)
    : operation_(std::make_shared<detail::RandomResizedCropOperation>(step)) {}

LANEFEED_INLINE Step::Step(const ResizeKeepRatio& step)
    : operation_(std::make_shared<detail::ResizeKeepRatioOperation>(step)) {}

LANEFEED_INLINE Step::Step(const TrimBorder& step)
    : operation_(std::make_shared<detail::TrimBorderOperation>(step)) {}

LANEFEED_INLINE Step::Step(const RandomHorizontalFlip& step)
    : operation_(std::make_shared<detail::FlipOperation>(Flip::horizontal, step.p)) {}

LANEFEED_INLINE Step::Step(const RandomVerticalFlip& step)
    : operation_(std::make_shared<detail::FlipOperation>(Flip::vertical, step.p)) {}

LANEFEED_INLINE Step::Step(const Normalize& step)
    : operation_(std::make_shared<detail::NormalizeOperation>(step)) {}

LANEFEED_INLINE Step::Step(const Lambda& step)
    : operation_(std::make_shared<detail::LambdaOperation>(
          step.name_, step.change_, step.transform_, step.size_, step.output_size_)) {}

LANEFEED_END_NAMESPACE
