// An identifier with one digit for each CPU feature that a compiler may use unasked.
#pragma once

// 1 if the macro is defined as 1, else 0: only then does the pasted name add an argument.
#define LANEFEED_ABI_COMMA_1 ,
#define LANEFEED_ABI_SECOND(first, second, ...) second
#define LANEFEED_ABI_PICK(...) LANEFEED_ABI_SECOND(__VA_ARGS__)
#define LANEFEED_ABI_BIT(value) LANEFEED_ABI_PICK(LANEFEED_ABI_COMMA_##value 1, 0, 0)
#define LANEFEED_ABI_PASTE4(a, b, c, d) a##b##c##d
#define LANEFEED_ABI_JOIN4(...) LANEFEED_ABI_PASTE4(__VA_ARGS__)
#define LANEFEED_ABI_BITS(a, b, c, d)                                               \
  LANEFEED_ABI_JOIN4(LANEFEED_ABI_BIT(a), LANEFEED_ABI_BIT(b), LANEFEED_ABI_BIT(c), \
                     LANEFEED_ABI_BIT(d))
#define LANEFEED_ABI_PASTE(a, b, c, d, e, f, g) cpu_##a##b##c##d##e##f##g
#define LANEFEED_ABI_JOIN(...) LANEFEED_ABI_PASTE(__VA_ARGS__)

#if defined(__aarch64__)
#if defined(__ARM_FEATURE_SVE_BITS)
#define LANEFEED_ABI_SVE_BITS __ARM_FEATURE_SVE_BITS
#else
#define LANEFEED_ABI_SVE_BITS 0
#endif
#define LANEFEED_ABI_FOR_COMPILER_FLAGS                                                            \
  LANEFEED_ABI_JOIN(LANEFEED_ABI_BITS(__ARM_FEATURE_ATOMICS, __ARM_FEATURE_QRDMX,                  \
                                      __ARM_FEATURE_RCPC, __ARM_FEATURE_DOTPROD),                  \
                    LANEFEED_ABI_BITS(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC, __ARM_FEATURE_COMPLEX, \
                                      __ARM_FEATURE_JCVT, __ARM_FEATURE_PAUTH),                    \
                    LANEFEED_ABI_BITS(__ARM_FEATURE_FRINT, __ARM_FEATURE_MATMUL_INT8,              \
                                      __ARM_FEATURE_BF16_VECTOR_ARITHMETIC, __ARM_FEATURE_SHA3),   \
                    LANEFEED_ABI_BITS(__ARM_FEATURE_MOPS, __ARM_FEATURE_CSSC, __ARM_FEATURE_SVE,   \
                                      __ARM_FEATURE_SVE2),                                         \
                    LANEFEED_ABI_BITS(__ARM_FEATURE_SVE2_BITPERM, __ARM_FEATURE_SVE2_SHA3,         \
                                      __ARM_FEATURE_SVE2p1, __ARM_FEATURE_SME),                    \
                    _, LANEFEED_ABI_SVE_BITS)
#else
#define LANEFEED_ABI_FOR_COMPILER_FLAGS                                                 \
  LANEFEED_ABI_JOIN(                                                                    \
      LANEFEED_ABI_BITS(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__),                   \
      LANEFEED_ABI_BITS(__SSE4A__, __POPCNT__, __LZCNT__, __MOVBE__),                   \
      LANEFEED_ABI_BITS(__BMI__, __BMI2__, __AVX__, __F16C__),                          \
      LANEFEED_ABI_BITS(__FMA__, __FMA4__, __AVX2__, __AVXVNNI__),                      \
      LANEFEED_ABI_BITS(__GFNI__, __AVX512F__, __AVX512VL__, __AVX512BW__),             \
      LANEFEED_ABI_BITS(__AVX512DQ__, __AVX512VNNI__, __AVX512VBMI__, __AVX512VBMI2__), \
      LANEFEED_ABI_BITS(__AVX512FP16__, __AVX512BF16__, __AVX10_2__, __APX_F__))
#endif
