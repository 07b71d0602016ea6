// Affine and perspective warps, with the bytes of Pillow's Image.transform.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/fill.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/kernels/matrices.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Gives each pixel of `destination` the colour that `source` has at the place which `matrix`
/// names, or `fill` if that is outside it. The two may differ in size, and must not overlap.
/// `filter` is `nearest`, `bilinear` or `bicubic`, and none of them antialiases here. Throws
/// ArgumentError for another filter, a coefficient that is not finite, an empty view, or unless
/// both views have 1 channel or both have 3. Allocates its scratch memory. Thread-safe.
void warp_affine(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                 const Affine& matrix, Filter filter = Filter::nearest, Fill fill = {});

/// The same, in perspective. As in Pillow, `nearest` rounds places differently here, so zeros for
/// `g` and `h` need not give the bytes of `warp_affine`.
void warp_perspective(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                      const Perspective& matrix, Filter filter = Filter::nearest, Fill fill = {});

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/warp.hpp"
#endif
