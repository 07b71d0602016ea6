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
  const FilterLoops loops = {1,
                             false,
                             16,
                             16,
                             weigh,
                             filter,
                             lines_from_columns,
                             line_from_rows,
                             lines_from_columns,
                             rows_from_line};
  return {Isa::portable, loops, loops, pick, rearrange, choose_formula, convert};
}

#if LANEFEED_BUILD_AVX2
inline Kernels avx2_kernels() {
  using namespace avx2;
  const FilterLoops loops = {2,
                             false,
                             16,
                             16,
                             weigh<PairWeights>,
                             filter<PairFilter>,
                             lines_from_columns<2, false>,
                             line_from_rows<2, false>,
                             lines_from_columns<2, false>,
                             rows_from_line<2>};
  return {Isa::avx2, loops, loops, pick, rearrange, choose_formula, convert};
}
#endif

#if LANEFEED_BUILD_NEON
// Every Arm level makes its weights and lines on NEON: they come in blocks of a fixed size.
template <class Format, bool Signed>
FilterLoops arm_filter_loops(int (*filter)(const FilterJob&)) {
  return {4,
          true,
          16,
          16,
          neon::weigh<Format>,
          filter,
          neon::lines_from_pixels<Signed>,
          neon::line_from_rows<4, Signed>,
          neon::lines_from_pixels<false>,
          neon::rows_from_line<4>};
}

inline Kernels neon_kernels() {
  using namespace neon;
  const FilterLoops loops = arm_filter_loops<WordFilter, false>(filter<WordFilter>);
  return {Isa::neon, loops, loops, pick, rearrange, choose_formula, convert};
}

inline Kernels neon_dot_kernels() {
  using namespace neon_dot;
  FilterLoops positive =
      arm_filter_loops<neon::ByteWeights<false>, false>(filter<DotFilter<false>>);
  positive.plan_gathers = plan_gathers;
  positive.gather_to_lines = gather_to_lines;
  positive.gather_to_rows = gather_to_rows;
  return {Isa::neon_dot,   arm_filter_loops<neon::ByteWeights<true>, true>(filter<DotFilter<true>>),
          positive,        neon::pick,
          neon::rearrange, choose_formula,
          convert,         convert_to_planes};
}
#endif

#if LANEFEED_BUILD_SVE
// These must not use NEON's dot products, which the A64FX lacks.
inline Kernels sve_kernels(Isa isa, int (*filter)(const FilterJob&)) {
  FilterLoops loops = arm_filter_loops<neon::ByteWeights<true>, true>(filter);
  loops.lane_step = 1;
  loops.least_strip_rows = sve::least_strip_rows();
  return {isa, loops, loops, neon::pick, sve::rearrange, sve::choose_formula, sve::convert};
}
#endif

inline Kernels kernels_of(Isa isa) {
  switch (isa) {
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
      return sve_kernels(isa, sve::filter<sve::SveFilter>);
    case Isa::sve2:
      return sve_kernels(isa, sve2::filter<sve2::SveFilter>);
#endif
    default:
      return portable_kernels();
  }
}

LANEFEED_INLINE Kernels active_kernels() {
  Kernels kernels = kernels_of(active_isa());
#if LANEFEED_BUILD_SVE
  if (mixes_in_sve()) kernels.rearrange = sve::rearrange;
#endif
  return kernels;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
