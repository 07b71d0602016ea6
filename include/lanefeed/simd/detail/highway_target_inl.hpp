// Declares Highway's operations for LANEFEED_HWY_TARGET. Include it once for each target.

#if defined(HWY_HIGHWAY_INCLUDED)
// Highway's per-target headers are read again whenever this macro flips.
#if defined(HWY_TARGET_TOGGLE)
#undef HWY_TARGET_TOGGLE
#else
#define HWY_TARGET_TOGGLE
#endif
#endif

#undef HWY_TARGET
#define HWY_TARGET LANEFEED_HWY_TARGET
#include <hwy/highway.h>
