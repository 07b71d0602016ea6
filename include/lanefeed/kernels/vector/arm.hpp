// Builds the NEON and SVE kernels. NEON comes first: GCC before 14 can leak SVE instructions into
// code that follows an SVE target.
#pragma once

#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "lanefeed/kernels/detail/color/portable.hpp"
#include "lanefeed/kernels/detail/portable_collate.hpp"
#include "lanefeed/kernels/detail/portable_resize.hpp"
#include "lanefeed/kernels/detail/stencil/portable.hpp"
#include "lanefeed/kernels/detail/warp/portable.hpp"
#include "lanefeed/simd/detail/targets.hpp"

#if LANEFEED_BUILD_NEON

// GNU as takes `sdot` only from Armv8.2 on. This widens what it accepts until the next function
// for another target; it does not change what the compiler emits.
#if defined(__clang__) || defined(__ARM_FEATURE_DOTPROD)
#define LANEFEED_ALLOW_DOT ""
#else
#define LANEFEED_ALLOW_DOT ".arch armv8.4-a+sve2\n\t"
#endif

#include "lanefeed/simd/detail/highway_begin_inl.hpp"

// Highway 1.0 builds its one NEON target with AES allowed. We use no operation that needs it.
#if defined(HWY_NEON_WITHOUT_AES)
#define LANEFEED_HWY_TARGET HWY_NEON_WITHOUT_AES
#else
#define LANEFEED_HWY_TARGET HWY_NEON
#endif
#include "lanefeed/simd/detail/highway_target_inl.hpp"

LANEFEED_BEGIN_NAMESPACE
HWY_BEFORE_NAMESPACE();
namespace detail::neon {

namespace hn = hwy::HWY_NAMESPACE;
namespace narrower = portable;

#include "lanefeed/kernels/vector/each_output_inl.hpp"
#include "lanefeed/kernels/vector/filter_neon_inl.hpp"
#include "lanefeed/kernels/vector/formulas_inl.hpp"
#include "lanefeed/kernels/vector/lines_inl.hpp"
#include "lanefeed/kernels/vector/lines_neon_inl.hpp"
#include "lanefeed/kernels/vector/normalize_inl.hpp"
#include "lanefeed/kernels/vector/rearrange_inl.hpp"
#include "lanefeed/kernels/vector/weights_dot_inl.hpp"
#include "lanefeed/kernels/vector/weights_inl.hpp"

// The augmentations.
#include "lanefeed/kernels/vector/color/all_inl.hpp"
#include "lanefeed/kernels/vector/stencil/all_inl.hpp"
#include "lanefeed/kernels/vector/warp/all_inl.hpp"

}  // namespace detail::neon
HWY_AFTER_NAMESPACE();
LANEFEED_END_NAMESPACE

LANEFEED_BEGIN_NAMESPACE
#if defined(__clang__) && __clang_major__ < 16
HWY_PUSH_ATTRIBUTES("dotprod")
#else
HWY_PUSH_ATTRIBUTES("+dotprod")
#endif
namespace detail::neon_dot {

#include "lanefeed/kernels/vector/digits_dot_inl.hpp"
#include "lanefeed/kernels/vector/each_output_inl.hpp"
#include "lanefeed/kernels/vector/filter_dot_inl.hpp"
#include "lanefeed/kernels/vector/gather_dot_inl.hpp"
#include "lanefeed/kernels/vector/gather_plan_dot_inl.hpp"
#include "lanefeed/kernels/vector/normalize_dot_inl.hpp"
#include "lanefeed/kernels/vector/ramps_dot_inl.hpp"

}  // namespace detail::neon_dot
HWY_POP_ATTRIBUTES
LANEFEED_END_NAMESPACE
#undef LANEFEED_ALLOW_DOT

#if LANEFEED_BUILD_SVE

#undef LANEFEED_HWY_TARGET
#define LANEFEED_HWY_TARGET HWY_SVE
#include "lanefeed/simd/detail/highway_target_inl.hpp"

LANEFEED_BEGIN_NAMESPACE
HWY_BEFORE_NAMESPACE();
namespace detail::sve {

namespace hn = hwy::HWY_NAMESPACE;
namespace narrower = neon;

#define LANEFEED_SVE_LEVEL 1
#include "lanefeed/kernels/vector/each_output_inl.hpp"
#include "lanefeed/kernels/vector/filter_sve_inl.hpp"
#include "lanefeed/kernels/vector/formulas_inl.hpp"
#include "lanefeed/kernels/vector/normalize_inl.hpp"
#include "lanefeed/kernels/vector/rearrange_inl.hpp"
#undef LANEFEED_SVE_LEVEL

// The augmentations.
#include "lanefeed/kernels/vector/color/all_inl.hpp"
#include "lanefeed/kernels/vector/stencil/all_inl.hpp"
#include "lanefeed/kernels/vector/warp/all_inl.hpp"

}  // namespace detail::sve
HWY_AFTER_NAMESPACE();
LANEFEED_END_NAMESPACE

LANEFEED_BEGIN_NAMESPACE
HWY_PUSH_ATTRIBUTES("+sve2")
namespace detail::sve2 {

#define LANEFEED_SVE_LEVEL 2
#include "lanefeed/kernels/vector/each_output_inl.hpp"
#include "lanefeed/kernels/vector/filter_sve_inl.hpp"
#undef LANEFEED_SVE_LEVEL

}  // namespace detail::sve2
HWY_POP_ATTRIBUTES
LANEFEED_END_NAMESPACE

#endif

#include "lanefeed/simd/detail/highway_end_inl.hpp"

#endif
