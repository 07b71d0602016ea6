// A warp, and the part of its output that is wanted.
#pragma once

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/kernels/matrices.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct WarpGeometry {
  Size source;
  Size output;
  Rect window;  // of the output
  Perspective matrix;
  bool perspective;  // or else affine, where `g` and `h` are unused
  Filter filter;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
