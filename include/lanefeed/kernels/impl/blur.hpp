#pragma once

#include <cstring>

#include "lanefeed/kernels/blur.hpp"
#include "lanefeed/kernels/detail/stencil/box_blur.hpp"
#include "lanefeed/kernels/detail/stencil/float_blur.hpp"
#include "lanefeed/kernels/impl/stencil_dispatch.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_stencil_views(const char* kernel, ImageView<const std::uint8_t> source,
                                ImageView<std::uint8_t> destination) {
  if (source.empty()) fail<ArgumentError>("%s got an empty source", kernel);
  if (source.size() != destination.size() || source.channels() != destination.channels()) {
    fail<ArgumentError>("%s cannot turn %dx%d with %d channels into %dx%d with %d", kernel,
                        source.width(), source.height(), source.channels(), destination.width(),
                        destination.height(), destination.channels());
  }
  if (source.channels() != 1 && source.channels() != 3) {
    fail<ArgumentError>("%s got %d channels: it takes 1 or 3", kernel, source.channels());
  }
  if (source.data() == destination.data()) {
    fail<ArgumentError>("%s cannot work in place: its source and destination overlap", kernel);
  }
}

inline BoxPass checked_box_pass(double radius) {
  if (!is_finite(radius) || radius < 0 || radius > 65536) {
    fail<ArgumentError>("Pillow's Gaussian blur got radius %g: it must be from 0 to 65536", radius);
  }
  return box_pass(radius);
}

LANEFEED_INLINE int pillow_blur_reach(double radius) {
  const BoxPass pass = checked_box_pass(radius);
  return changes_nothing(pass) ? 0 : box_passes * (pass.radius + 1);
}

LANEFEED_INLINE void adjust_sharpness(ImageView<const std::uint8_t> source,
                                      ImageView<std::uint8_t> destination, double factor,
                                      Buffer<std::uint8_t>& /*scratch*/) {
  check_stencil_views("adjust_sharpness", source, destination);
  if (!is_finite(factor)) {
    fail<ArgumentError>("adjust_sharpness got factor %g: it must be finite", factor);
  }
  const StencilKernels kernels = active_stencil_kernels();
  const auto rounded = static_cast<float>(factor);
  // Past a float's range, Pillow multiplies by infinity, and so blackens every unchanged byte.
  const bool overflows = !is_finite(rounded);
  const int channels = source.channels();
  const int count = source.width() * channels;
  const bool has_inside = source.width() > 2 && source.height() > 2;
  for (int y = 0; y < source.height(); ++y) {
    const std::uint8_t* in = source.row(y);
    std::uint8_t* out = destination.row(y);
    if (overflows) {
      std::memset(out, 0, count);
    } else if (!has_inside || y == 0 || y == source.height() - 1) {
      std::memcpy(out, in, count);
    } else {
      for (int i = 0, j = count - 1; i < channels; ++i, --j) {
        out[i] = in[i];
        out[j] = in[j];
      }
    }
  }
  if (!has_inside) return;
  (overflows ? portable::stencil::sharpen
             : kernels.sharpen)({{source.row(1) + channels, source.row_bytes()},
                                 {destination.row(1) + channels, destination.row_bytes()},
                                 count - 2 * channels,
                                 source.height() - 2,
                                 channels,
                                 rounded});
}

LANEFEED_INLINE void pillow_gaussian_blur(ImageView<const std::uint8_t> source,
                                          ImageView<std::uint8_t> destination, double radius_x,
                                          double radius_y, Buffer<std::uint8_t>& scratch) {
  check_stencil_views("pillow_gaussian_blur", source, destination);
  const BoxPass across = checked_box_pass(radius_x);
  const BoxPass down = checked_box_pass(radius_y);
  box_blur(active_stencil_kernels(), source, destination, across, down, scratch);
}

LANEFEED_INLINE void gaussian_blur(ImageView<const std::uint8_t> source,
                                   ImageView<std::uint8_t> destination, Size kernel_size,
                                   double sigma_x, double sigma_y, Buffer<std::uint8_t>& scratch) {
  check_stencil_views("gaussian_blur", source, destination);
  // A negative side leaves a negative remainder.
  if (kernel_size.width % 2 != 1 || kernel_size.height % 2 != 1) {
    fail<ArgumentError>("gaussian_blur got a kernel of %dx%d: each side must be odd and positive",
                        kernel_size.width, kernel_size.height);
  }
  if (kernel_size.width / 2 >= source.width() || kernel_size.height / 2 >= source.height()) {
    fail<ArgumentError>(
        "gaussian_blur got a kernel of %dx%d for an image of %dx%d: to reflect the image at its "
        "edges, each side of the kernel must be less than twice that of the image",
        kernel_size.width, kernel_size.height, source.width(), source.height());
  }
  if (!is_finite(sigma_x) || !is_finite(sigma_y) || sigma_x <= 0 || sigma_y <= 0) {
    fail<ArgumentError>("gaussian_blur got sigmas %g and %g: both must be finite and positive",
                        sigma_x, sigma_y);
  }
  float_blur(active_stencil_kernels(), source, destination, kernel_size, sigma_x, sigma_y, scratch);
}

}  // namespace detail

LANEFEED_INLINE void adjust_sharpness(ImageView<const std::uint8_t> source,
                                      ImageView<std::uint8_t> destination, double factor) {
  detail::Buffer<std::uint8_t> scratch;
  detail::adjust_sharpness(source, destination, factor, scratch);
}

LANEFEED_INLINE void pillow_gaussian_blur(ImageView<const std::uint8_t> source,
                                          ImageView<std::uint8_t> destination, double radius) {
  pillow_gaussian_blur(source, destination, radius, radius);
}

LANEFEED_INLINE void pillow_gaussian_blur(ImageView<const std::uint8_t> source,
                                          ImageView<std::uint8_t> destination, double radius_x,
                                          double radius_y) {
  detail::Buffer<std::uint8_t> scratch;
  detail::pillow_gaussian_blur(source, destination, radius_x, radius_y, scratch);
}

LANEFEED_INLINE void gaussian_blur(ImageView<const std::uint8_t> source,
                                   ImageView<std::uint8_t> destination, Size kernel_size,
                                   double sigma_x, double sigma_y) {
  detail::Buffer<std::uint8_t> scratch;
  detail::gaussian_blur(source, destination, kernel_size, sigma_x, sigma_y, scratch);
}

LANEFEED_END_NAMESPACE
