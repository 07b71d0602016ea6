// Picks the colour loops of the active instruction set.
#pragma once

#include "lanefeed/kernels/detail/color/portable.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline ColorLoops active_color_loops() { return portable::color::loops(); }

}  // namespace detail
LANEFEED_END_NAMESPACE
