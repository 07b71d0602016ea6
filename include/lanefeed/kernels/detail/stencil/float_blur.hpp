// torchvision's Gaussian blur, in floats: one pass along the rows, then one along the columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/stencil/table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The taps that matter. Beyond 5.5 sigmas, all the rest together move a sum by less than 2^-13 of a
// level, which is about what rounding to floats does.
inline int gaussian_radius(int kernel_side, double sigma) {
  const int half = kernel_side / 2;
  return sigma < half / 5.5 ? static_cast<int>(5.5 * sigma) : half;
}

// Unlike libm's exponential, this one has the same bits on every machine. It is declared here,
// since a program that uses only the kernels need not have <sleef.h> on its path.
#define LANEFEED_QUOTE_AS_IS(text) #text
#define LANEFEED_QUOTE(text) LANEFEED_QUOTE_AS_IS(text)
double sleef_exp(double x) __asm__(
    LANEFEED_QUOTE(__USER_LABEL_PREFIX__) "Sleef_cinz_expd1_u10purec");
#undef LANEFEED_QUOTE
#undef LANEFEED_QUOTE_AS_IS

inline GaussianPass gaussian_pass(int radius, double sigma, float* weights) {
  double total = weights[0] = 1;
  for (int tap = 1; tap <= radius; ++tap) {
    const double distance = tap / sigma;
    weights[tap] = static_cast<float>(sleef_exp(-0.5 * distance * distance));
    total += 2.0 * weights[tap];
  }
  for (int tap = 0; tap <= radius; ++tap) weights[tap] = static_cast<float>(weights[tap] / total);
  return {radius, weights};
}

// The edge itself is not repeated.
inline int reflected(int at, int side) { return at < 0 ? -at : at < side ? at : 2 * side - 2 - at; }

// Works on strips of columns, so that its ring of horizontally blurred rows stays in the cache.
inline void float_blur(const StencilKernels& kernels, ImageView<const std::uint8_t> source,
                       ImageView<std::uint8_t> destination, Size kernel_size, double sigma_x,
                       double sigma_y, Buffer<std::uint8_t>& scratch) {
  const int channels = source.channels();
  const int width = source.width();
  const int height = source.height();
  const int radius_x = gaussian_radius(kernel_size.width, sigma_x);
  const int radius_y = gaussian_radius(kernel_size.height, sigma_y);
  const int strip = divide_up(width, divide_up(width, 768 / channels));
  const int ring_rows = lesser(2 * radius_y + 1, height);

  const auto floats = [](int count) { return stencil_pitch<float>(count); };
  const std::size_t pitch = floats(strip * channels) + stencil_slack / sizeof(float);
  const std::size_t margin = floats(radius_x * channels);
  const std::size_t values = 2 * margin + (1 + ring_rows) * pitch + floats(radius_x + radius_y + 2);
  const std::size_t pointers = 2 * (static_cast<std::size_t>(radius_x) + radius_y + 1);
  std::uint8_t* const memory = scratch.reserve(values * sizeof(float) + pointers * sizeof(float*));
  float* const line = reinterpret_cast<float*>(memory) + margin;
  float* const ring = line + pitch + margin;
  float* const weights = ring + ring_rows * pitch;
  const float** const line_taps =
      reinterpret_cast<const float**>(memory + values * sizeof(float)) + radius_x;
  const float** const ring_taps = line_taps + radius_x + 1 + radius_y;

  const GaussianPass across = gaussian_pass(radius_x, sigma_x, weights);
  const GaussianPass down = gaussian_pass(radius_y, sigma_y, weights + radius_x + 1);
  for (int tap = -radius_x; tap <= radius_x; ++tap) line_taps[tap] = line + tap * channels;
  const auto ring_row = [&](int y) { return ring + reflected(y, height) % ring_rows * pitch; };
  // Loops compute on what lies past the end of a row, and stale subnormals there would be slow.
  std::memset(line, 0, (ring + ring_rows * pitch - line) * sizeof(float));

  for (int left = 0; left < width; left += strip) {
    const int right = lesser(left + strip, width);
    const int count = (right - left) * channels;
    const int first = left - lesser(radius_x, left);
    const int end = lesser(right + radius_x, width);
    const auto pixel = [&](int x) { return line + (x - left) * channels; };
    const auto reflect = [&](int x) {
      const float* from = pixel(reflected(x, width));
      if (channels == 1) *pixel(x) = *from;
      if (channels == 3) std::memcpy(pixel(x), from, 3 * sizeof(float));
    };
    for (int y = -radius_y; y < height; ++y) {
      if (y + radius_y < height) {
        kernels.to_floats(source.row(y + radius_y) + first * channels, pixel(first),
                          (end - first) * channels);
        for (int x = left - radius_x; x < 0; ++x) reflect(x);
        for (int x = width; x < right + radius_x; ++x) reflect(x);
        kernels.convolve(across, line_taps, ring_row(y + radius_y), count);
      }
      if (y < 0) continue;
      for (int tap = -radius_y; tap <= radius_y; ++tap) {
        ring_taps[tap] = y > 0 && tap < radius_y ? ring_taps[tap + 1] : ring_row(y + tap);
      }
      kernels.convolve_to_bytes(down, ring_taps, destination.row(y) + left * channels, count);
    }
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
