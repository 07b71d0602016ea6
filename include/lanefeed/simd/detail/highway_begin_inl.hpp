// Comes before the first highway_target_inl.hpp.
//
// Highway's foreach_target.h picks its targets from the caller's -march flag and builds several
// that we have no use for. So these three files drive its per-target inclusion themselves, for
// exactly our targets, whatever the flags. Either way it can happen only once in a source file.

#if defined(HWY_HIGHWAY_INCLUDED) || defined(HIGHWAY_HWY_FOREACH_TARGET_H_)
#error \
    "This file uses Highway itself. Define LANEFEED_DECLARATIONS_ONLY in all source files, and LANEFEED_IMPLEMENTATION in one that does not use Highway."
#endif

#if LANEFEED_BUILD_NEON
// First, so that its functions are not declared for whichever target includes it.
#include <arm_neon.h>
#endif

// Without this, Highway 1.0.3 stops with "Logic error" under an -march that has both AVX-512 and
// AVX-VNNI, such as Sapphire Rapids' or Zen 5's. It only adds to a list that we do not read.
#if LANEFEED_BUILD_AVX2 && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif

#include <hwy/detect_targets.h>
