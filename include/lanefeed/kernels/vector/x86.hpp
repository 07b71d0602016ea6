// Builds the AVX2 kernels.
#pragma once

#include <cstring>

#include "lanefeed/kernels/detail/color/portable.hpp"
#include "lanefeed/kernels/detail/portable_collate.hpp"
#include "lanefeed/kernels/detail/portable_resize.hpp"
#include "lanefeed/kernels/detail/stencil/portable.hpp"
#include "lanefeed/kernels/detail/warp/portable.hpp"
#include "lanefeed/simd/detail/targets.hpp"

#if LANEFEED_BUILD_AVX2

#include "lanefeed/simd/detail/highway_begin_inl.hpp"

#define LANEFEED_HWY_TARGET HWY_AVX2
#include "lanefeed/simd/detail/highway_target_inl.hpp"

LANEFEED_BEGIN_NAMESPACE
HWY_BEFORE_NAMESPACE();
namespace detail::avx2 {

namespace hn = hwy::HWY_NAMESPACE;
namespace narrower = portable;

#include "lanefeed/kernels/vector/each_output_inl.hpp"
#include "lanefeed/kernels/vector/filter_avx2_inl.hpp"
#include "lanefeed/kernels/vector/formulas_inl.hpp"
#include "lanefeed/kernels/vector/lines_inl.hpp"
#include "lanefeed/kernels/vector/normalize_inl.hpp"
#include "lanefeed/kernels/vector/pixels_avx2_inl.hpp"
#include "lanefeed/kernels/vector/rearrange_inl.hpp"
#include "lanefeed/kernels/vector/weights_inl.hpp"

// The augmentations.
#include "lanefeed/kernels/vector/color/all_inl.hpp"
#include "lanefeed/kernels/vector/stencil/all_inl.hpp"
#include "lanefeed/kernels/vector/warp/all_inl.hpp"

}  // namespace detail::avx2
HWY_AFTER_NAMESPACE();
LANEFEED_END_NAMESPACE

#include "lanefeed/simd/detail/highway_end_inl.hpp"

#endif
