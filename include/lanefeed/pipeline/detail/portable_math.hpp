// Functions that give the same bits on every machine.
//
// The C library's vary in the last bit, which can move a crop by a pixel. SLEEF's cinz_ functions
// do not, and IEEE 754 fixes the four operations and the square root.
#pragma once

#include <sleef.h>

#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline double portable_exp(double x) { return Sleef_cinz_expd1_u10purec(x); }
inline double portable_log(double x) { return Sleef_cinz_logd1_u10purec(x); }
inline Range portable_log(Range range) {
  return {portable_log(range.low), portable_log(range.high)};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
