// Which instruction sets this compiler can build without an -march flag.
#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define LANEFEED_BUILD_AVX2 1
#else
#define LANEFEED_BUILD_AVX2 0
#endif

#if defined(__aarch64__) && defined(__GNUC__) && !defined(__AARCH64EB__)
#define LANEFEED_BUILD_NEON 1
#else
#define LANEFEED_BUILD_NEON 0
#endif

// Older Clangs refuse <arm_sve.h> unless the whole file is built for SVE, and newer ones refuse
// the SVE header of an older Highway. auto_tune.h marks a recent one.
#if LANEFEED_BUILD_NEON && defined(__linux__) && \
    (defined(__clang__) ? __clang_major__ >= 19 && __has_include(<hwy/auto_tune.h>) : __GNUC__ >= 10)
#define LANEFEED_BUILD_SVE 1
#else
#define LANEFEED_BUILD_SVE 0
#endif
