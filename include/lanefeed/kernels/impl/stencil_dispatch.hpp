// Puts together each instruction set's table of blur and sharpness loops.
#pragma once

#include "lanefeed/kernels/detail/stencil/portable.hpp"
#include "lanefeed/kernels/vector/arm.hpp"
#include "lanefeed/kernels/vector/x86.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StencilKernels active_stencil_kernels() {
  const Isa isa = active_isa();
  using namespace portable;
  return {isa, sharpen, cast_row, box, cast_row, cast_row, convolve, convolve_to_bytes};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
