// Puts together each instruction set's table of kernels.
#pragma once

#include "lanefeed/kernels/detail/kernel_table.hpp"
#include "lanefeed/kernels/vector/arm.hpp"
#include "lanefeed/kernels/vector/x86.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline Kernels portable_kernels() {
  using namespace portable;
  return {Isa::portable,
          1,
          false,
          16,
          16,
          weigh,
          filter,
          lines_from_columns,
          line_from_rows,
          rows_from_line,
          pick,
          rearrange,
          choose_formula,
          convert};
}

#if LANEFEED_BUILD_AVX2
inline Kernels avx2_kernels() {
  using namespace avx2;
  return {Isa::avx2,
          2,
          false,
          16,
          16,
          weigh<PairWeights>,
          filter<PairFilter>,
          lines_from_columns<2, false>,
          line_from_rows<2, false>,
          rows_from_line<2, false>,
          pick,
          rearrange,
          choose_formula,
          convert};
}
#endif

#if LANEFEED_BUILD_NEON
inline Kernels neon_kernels() {
  using namespace neon;
  return {Isa::neon,
          4,
          true,
          16,
          16,
          weigh<WordFilter>,
          filter<WordFilter>,
          lines_from_pixels<false>,
          line_from_rows<4, false>,
          rows_from_line<4, false>,
          pick,
          rearrange,
          choose_formula,
          convert};
}

inline Kernels neon_dot_kernels() {
  Kernels kernels = neon_kernels();
  kernels.isa = Isa::neon_dot;
  kernels.weigh = neon::weigh<neon::ByteWeights>;
  kernels.filter = neon_dot::filter<neon_dot::DotFilter>;
  kernels.lines_from_columns = neon::lines_from_pixels<true>;
  kernels.line_from_rows = neon::line_from_rows<4, true>;
  kernels.rows_from_line = neon::rows_from_line<4, true>;
  return kernels;
}
#endif

#if LANEFEED_BUILD_SVE
// Weights and transposes stay on NEON: they work in blocks of a fixed size, and need no `sdot`.
inline Kernels sve_kernels() {
  Kernels kernels = neon_dot_kernels();
  kernels.isa = Isa::sve;
  kernels.lane_step = 1;
  kernels.least_strip_rows = sve::least_strip_rows();
  kernels.filter = sve::filter<sve::SveFilter>;
  kernels.rearrange = sve::rearrange;
  kernels.choose_formula = sve::choose_formula;
  kernels.convert = sve::convert;
  return kernels;
}

inline Kernels sve2_kernels() {
  Kernels kernels = sve_kernels();
  kernels.isa = Isa::sve2;
  kernels.filter = sve2::filter<sve2::SveFilter>;
  return kernels;
}
#endif

LANEFEED_INLINE Kernels active_kernels() {
  switch (active_isa()) {
#if LANEFEED_BUILD_AVX2
    case Isa::avx2:
      return avx2_kernels();
#endif
#if LANEFEED_BUILD_NEON
    case Isa::neon:
      return neon_kernels();
    case Isa::neon_dot:
      return neon_dot_kernels();
#endif
#if LANEFEED_BUILD_SVE
    case Isa::sve:
      return sve_kernels();
    case Isa::sve2:
      return sve2_kernels();
#endif
    default:
      return portable_kernels();
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
