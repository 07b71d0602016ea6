// One thing that a pipeline does to one sample, for people to read.
#pragma once

#include <cstddef>
#include <string_view>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// A step expands into any number of ops, with nothing left to chance. The manual's page on
/// augmentations lists the names, and the values of each.
struct DrawnOp {
  std::size_t step = 0;   ///< the place in the pipeline of the step that drew it
  std::string_view name;  ///< such as "crop" or "rotate"; the text is never freed
  Size input;
  Size output;
  double values[8] = {};  ///< only the first `value_count` mean anything
  std::size_t value_count = 0;
  Filter interpolation = Filter::bilinear;           ///< of a resize or a warp
  Fill fill;                                         ///< of a pad or a warp
  PaddingMode padding_mode = PaddingMode::constant;  ///< of a pad
};

LANEFEED_END_NAMESPACE
