// The geometry of one sample, from its source to its slot.
#pragma once

#include <cstddef>

#include "lanefeed/core/rng.hpp"
#include "lanefeed/pipeline/draw.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Of fixed size, so that planning allocates nothing.
struct Route {
  Rng rng{0};
  Size source;
  Size output;
  std::size_t count = 0;
  Draw draws[max_steps];
  // windows[i] is the part of step i's input on which the output depends; windows[count] is the
  // whole output.
  Rect windows[max_steps + 1];
};

}  // namespace detail
LANEFEED_END_NAMESPACE
