// Blurs and sharpness.
//
// For each function here, `source` and `destination` have the same size, have 1 or 3 channels, and
// must not overlap. Each throws ArgumentError for other shapes, or if both views start at the same
// byte. All are thread-safe, and give the same bytes on every instruction set.
#pragma once

#include <cstdint>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Gives the bytes of Pillow's `ImageEnhance.Sharpness`. A `factor` of 0 smooths the image, 1
/// copies it, and more sharpens it. As in Pillow, the outermost pixels are not filtered. Throws
/// ArgumentError if `factor` is not finite.
void adjust_sharpness(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                      double factor);

/// Gives the bytes of Pillow's `ImageFilter.GaussianBlur`, whose `radius` is the standard deviation
/// in pixels. Throws ArgumentError unless it is from 0 to 65,536.
void pillow_gaussian_blur(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                          double radius);

/// The same, with one radius along the rows and another along the columns.
void pillow_gaussian_blur(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                          double radius_x, double radius_y);

/// torchvision's `gaussian_blur`, which reflects the image at its edges. torch's own rounding
/// depends on its back end, so a byte may differ from it by one level; fewer than 0.1% of a photo's
/// do. Throws ArgumentError unless each side of `kernel_size` is odd, positive and less than twice
/// that of the image, and each sigma is finite and positive.
void gaussian_blur(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                   Size kernel_size, double sigma_x, double sigma_y);

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/blur.hpp"
#endif
