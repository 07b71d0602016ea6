// What the CPU and the operating system support. Highway's own check will not do: it asks NEON
// for AES, which a Raspberry Pi 4 lacks, and version 1.0 does not know dot products.
#pragma once

#include <cstdint>

#include "lanefeed/core/config.hpp"
#include "lanefeed/simd/detail/targets.hpp"

#if LANEFEED_BUILD_AVX2
#include <cpuid.h>
#elif LANEFEED_BUILD_NEON && defined(__linux__)
#include <sys/auxv.h>
#endif

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct Cpu {
  bool avx2;
  bool neon;
  bool dot;
  bool sve;
  bool sve2;
  int sve_bytes;
};

// From AT_HWCAP and AT_HWCAP2. The bits are those of Linux's arm64 <asm/hwcap.h>, which is too
// old to name them all on some systems.
inline Cpu cpu_from_hwcaps(std::uint64_t hwcap, std::uint64_t hwcap2) {
  const bool neon = (hwcap >> 1 & 1) != 0;
  const bool dot = neon && (hwcap >> 20 & 1) != 0;
  const bool sve = neon && (hwcap >> 22 & 1) != 0;
  return {false, neon, dot, sve, sve && (hwcap2 >> 1 & 1) != 0, 0};
}

inline Cpu detect_cpu() {
  Cpu cpu = {false, false, false, false, false, 0};
#if LANEFEED_BUILD_AVX2
  __builtin_cpu_init();
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  // The builtin also checks that the system saves the wide registers. GCC 10's lacks F16C.
  cpu.avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
             __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
             __get_cpuid(1, &a, &b, &c, &d) != 0 && (c & bit_F16C) != 0;
#elif LANEFEED_BUILD_NEON && defined(__linux__)
  cpu = cpu_from_hwcaps(getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
  cpu.sve = cpu.sve && LANEFEED_BUILD_SVE;
  cpu.sve2 = cpu.sve2 && LANEFEED_BUILD_SVE;
  if (cpu.sve) {
    std::uint64_t bytes = 0;
    // `cntb x0`, encoded, since the assembler is not in SVE mode here.
    __asm__ volatile(".inst 0x0420e3e0\n\tmov %0, x0" : "=r"(bytes) : : "x0");
    cpu.sve_bytes = static_cast<int>(bytes);
  }
#elif LANEFEED_BUILD_NEON
  cpu.neon = true;
#if defined(__ARM_FEATURE_DOTPROD)
  cpu.dot = true;
#endif
#endif
  return cpu;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
