// Builds the vector code for each target, and puts together each instruction set's table.
#pragma once

#include <cstring>
#include <type_traits>

#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/kernel_table.hpp"
#include "lanefeed/kernels/detail/portable_collate.hpp"
#include "lanefeed/kernels/detail/portable_resize.hpp"
#include "lanefeed/simd/detail/targets.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE Kernels active_kernels() {
  switch (active_isa()) {
    default:
      return {Isa::portable,
              1,
              16,
              portable::weigh,
              portable::filter,
              portable::transpose,
              portable::line_from_rows,
              portable::transpose,
              portable::pick,
              portable::rearrange,
              portable::converts_exactly,
              portable::convert};
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
