// What one step does to the geometry of one sample.
#pragma once

#include <cstddef>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/kernels/flip.hpp"

namespace lanefeed {

/// The most steps in a pipeline.
inline constexpr std::size_t max_steps = 32;

/// Keep `crop` of an image of size `input`, resize that to `output`, then flip it. Whatever a
/// step does not do is neutral: the whole image, the same size, no flip. A step that warps, or
/// that crops what it has resized or flipped, has only its sizes here: see `Plan::ops`.
struct Draw {
  Size input;
  Rect crop;  ///< reaches outside the input where the step pads
  Size output;
  Flip flip = Flip::none;
  Filter interpolation = Filter::bilinear;  ///< of the resize, if there is one
};

}  // namespace lanefeed
