// How the headers are compiled.
//
// By default every source file that includes a header gets the definitions too. To compile them
// once instead, define LANEFEED_DECLARATIONS_ONLY in every file, and LANEFEED_IMPLEMENTATION in
// the one file that is to hold them.
#pragma once

#if __cplusplus < 201703L
#error "Lanefeed needs C++17 or later: compile with -std=c++17"
#endif

// The release.
#define LANEFEED_VERSION_MAJOR 0
#define LANEFEED_VERSION_MINOR 2
#define LANEFEED_VERSION_PATCH 0

// Every other LANEFEED_ macro that the headers define is private. Those that a later header may
// need stay defined, since headers can be included in any order.

#if defined(LANEFEED_DECLARATIONS_ONLY) || defined(LANEFEED_IMPLEMENTATION)
#define LANEFEED_INLINE
#define LANEFEED_ABI compiled
#else
#include "lanefeed/core/detail/abi_name.hpp"
#define LANEFEED_INLINE inline
#define LANEFEED_ABI LANEFEED_ABI_FOR_COMPILER_FLAGS
#endif

#if defined(LANEFEED_IMPLEMENTATION) || !defined(LANEFEED_DECLARATIONS_ONLY)
#define LANEFEED_WITH_DEFINITIONS 1
#else
#define LANEFEED_WITH_DEFINITIONS 0
#endif

// A step's file holds its definitions too, so a compiled library has one more source for them.
#if LANEFEED_WITH_DEFINITIONS || defined(LANEFEED_COMPILE_STEPS)
#define LANEFEED_WITH_STEP_DEFINITIONS 1
#else
#define LANEFEED_WITH_STEP_DEFINITIONS 0
#endif

// The linker keeps one copy of an inline function, and might keep one built with -march=native
// for a caller built without. So code lives in an inline namespace named after the CPU features
// that the compiler may use. Plain value types stay outside it, so that any two files can
// exchange them, and their members are LANEFEED_ALWAYS_INLINE, which leaves no copy to share.
//
// Never open it inside a target pragma: from GCC 14 on, that changes the features in its name.
#define LANEFEED_BEGIN_NAMESPACE \
  namespace lanefeed {           \
  inline namespace LANEFEED_ABI {
#define LANEFEED_END_NAMESPACE \
  }                            \
  }
#define LANEFEED_ALWAYS_INLINE [[gnu::always_inline]] inline
