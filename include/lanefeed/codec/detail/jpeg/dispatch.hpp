// Picks the block kernels of the active instruction set.
#pragma once

#include "lanefeed/codec/detail/jpeg/portable.hpp"
#include "lanefeed/codec/vector/avx2.hpp"
#include "lanefeed/codec/vector/neon.hpp"
#include "lanefeed/codec/vector/sve.hpp"
#include "lanefeed/core/error.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

inline BlockKernels active_block_kernels() {
  switch (active_isa()) {
#if LANEFEED_BUILD_AVX2
    case Isa::avx2:
      return avx2::kernels();
#endif
#if LANEFEED_BUILD_NEON
    case Isa::neon:
    case Isa::neon_dot:
      return neon::kernels();
#endif
#if LANEFEED_BUILD_SVE
    case Isa::sve:
    case Isa::sve2:
      return sve::fastest_kernels();
#endif
    default:
      return portable::kernels();
  }
}

// A wrong LANEFEED_ISA is for the kernels to report: decoding does not need them.
inline bool has_vector_kernels() {
  try {
    return active_isa() != Isa::portable;
  } catch (const ArgumentError&) {
    return false;
  }
}

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
