// What blur.hpp does, for callers that keep the working memory from one call to the next.
#pragma once

#include <cstdint>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/kernels/blur.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

void adjust_sharpness(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                      double factor, Buffer<std::uint8_t>& scratch);

void pillow_gaussian_blur(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                          double radius_x, double radius_y, Buffer<std::uint8_t>& scratch);

void gaussian_blur(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                   Size kernel_size, double sigma_x, double sigma_y, Buffer<std::uint8_t>& scratch);

// No pixel further than this along an axis can affect an output. It refuses a radius that the blur
// would refuse. The reach of sharpness is 1, and that of `gaussian_blur` is half of its kernel.
int pillow_blur_reach(double radius);

}  // namespace detail
LANEFEED_END_NAMESPACE
