// Comes after the last target. Highway code that follows in this source file would be built for
// that target alone and run unchecked, so any use of Highway's namespace becomes an error.

#undef LANEFEED_HWY_TARGET

#define HIGHWAY_HWY_FOREACH_TARGET_H_
#undef HWY_NAMESPACE
// _Pragma takes one literal, which must not be split.
// clang-format off
#define HWY_NAMESPACE _Pragma("GCC error \"This file uses Highway itself. Define LANEFEED_DECLARATIONS_ONLY in all source files, and LANEFEED_IMPLEMENTATION in one that does not use Highway.\"") N_LANEFEED
// clang-format on
