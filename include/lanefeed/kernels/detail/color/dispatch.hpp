// Picks the colour loops of the active instruction set.
#pragma once

#include "lanefeed/kernels/detail/color/portable.hpp"
#include "lanefeed/kernels/vector/arm.hpp"
#include "lanefeed/kernels/vector/x86.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline ColorLoops active_color_loops() {
  switch (active_isa()) {
#if LANEFEED_BUILD_AVX2
    case Isa::avx2:
      return avx2::color::loops();
#endif
#if LANEFEED_BUILD_NEON
    case Isa::neon:
    case Isa::neon_dot:
      return neon::color::loops();
#endif
#if LANEFEED_BUILD_SVE
    case Isa::sve:
    case Isa::sve2:
      return sve::color::loops();
#endif
    default:
      return portable::color::loops();
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
