// Puts together each instruction set's table of blur and sharpness loops.
#pragma once

#include "lanefeed/kernels/detail/stencil/portable.hpp"
#include "lanefeed/kernels/vector/arm.hpp"
#include "lanefeed/kernels/vector/x86.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The loops have no use for dot products or SVE2.
LANEFEED_INLINE StencilKernels active_stencil_kernels() {
  switch (const Isa isa = active_isa()) {
#if LANEFEED_BUILD_AVX2
    case Isa::avx2: {
      using namespace avx2::stencil;
      return {isa, sharpen, widen, box, narrow, to_floats, convolve, convolve};
    }
#endif
#if LANEFEED_BUILD_NEON
    case Isa::neon:
    case Isa::neon_dot: {
      using namespace neon::stencil;
#if LANEFEED_BUILD_SVE
      if (mixes_in_sve()) {
        return {isa,
                sharpen,
                widen,
                box,
                narrow,
                sve::stencil::to_floats,
                sve::stencil::convolve,
                sve::stencil::convolve};
      }
#endif
      return {isa, sharpen, widen, box, narrow, to_floats, convolve, convolve};
    }
#endif
#if LANEFEED_BUILD_SVE
    case Isa::sve:
    case Isa::sve2: {
      using namespace sve::stencil;
      return {isa, sharpen, widen, box, narrow, to_floats, convolve, convolve};
    }
#endif
    default: {
      using namespace portable::stencil;
      return {Isa::portable, sharpen, widen, box, narrow, to_floats, convolve, convolve};
    }
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
