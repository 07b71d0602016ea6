// The types of the options that several steps share.
#pragma once

#include "lanefeed/core/config.hpp"
#include "lanefeed/kernels/fill.hpp"

namespace lanefeed {

/// The numbers from `low` to `high`.
struct Range {
  double low = 0;
  double high = 0;
};

/// What lies beyond an image's edge. For the row `a b c`, two pixels to its left are:
enum class PaddingMode {
  constant,   ///< the fill
  edge,       ///< `a a`
  reflect,    ///< `c b`
  symmetric,  ///< `b a`
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// The pixels added on each side. None may be negative.
struct Padding {
  Padding(int all = 0) : Padding(all, all) {}
  Padding(int horizontal, int vertical) : Padding(horizontal, vertical, horizontal, vertical) {}
  Padding(int on_left, int on_top, int on_right, int on_bottom)
      : left(on_left), top(on_top), right(on_right), bottom(on_bottom) {}

  int left;
  int top;
  int right;
  int bottom;
};

LANEFEED_END_NAMESPACE
