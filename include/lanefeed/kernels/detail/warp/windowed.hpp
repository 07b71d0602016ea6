// What the warps do, for callers that want a part of the output and keep their scratch memory.
#pragma once

#include <cstdint>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/kernels/detail/warp/geometry.hpp"
#include "lanefeed/kernels/warp.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Holds every pixel that the window reads, and maybe more. It is never empty.
Rect warp_source_window(const WarpGeometry& geometry);

// `source` holds just the source window. The result is that window of the whole warp. Allocates
// only by growing `scratch`.
void warp(const WarpGeometry& geometry, ImageView<const std::uint8_t> source, Fill fill,
          Buffer<std::uint8_t>& scratch, ImageView<std::uint8_t> destination);

}  // namespace detail
LANEFEED_END_NAMESPACE
