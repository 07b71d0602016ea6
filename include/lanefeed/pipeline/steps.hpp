// The steps of a pipeline, with torchvision's and timm's names, argument order and defaults.
//
// Each is a plain description: give options to its constructor, or set them by name afterwards.
// They are checked when the step joins a Pipeline. Mind that a Size is (width, height), where
// torchvision writes (height, width).
#pragma once

#include "lanefeed/kernels/resize.hpp"
#include "lanefeed/pipeline/steps/center_crop.hpp"
#include "lanefeed/pipeline/steps/lambda.hpp"
#include "lanefeed/pipeline/steps/normalize.hpp"
#include "lanefeed/pipeline/steps/random_crop.hpp"
#include "lanefeed/pipeline/steps/random_flip.hpp"
#include "lanefeed/pipeline/steps/random_resized_crop.hpp"
#include "lanefeed/pipeline/steps/resize.hpp"
#include "lanefeed/pipeline/steps/resize_keep_ratio.hpp"
#include "lanefeed/pipeline/steps/trim_border.hpp"
