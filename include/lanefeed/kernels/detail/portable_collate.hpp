// The flip and collate loops in plain C++.
#pragma once

#include <cstdint>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/kernel_table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::portable {

inline void rearrange(const RearrangeJob& job) {
  const int width = job.size.width;
  const std::ptrdiff_t in_step = job.mirror ? -job.channels : job.channels;
  const std::ptrdiff_t out_step = job.planar ? 1 : job.out_channels;
  for (int y = 0; y < job.size.height; ++y) {
    for (int c = 0; c < job.out_channels; ++c) {
      const int source = job.channels == 1 ? 0 : job.swap_red_blue && c < 3 ? 2 - c : c;
      const std::uint8_t* in = job.in[y] + (job.mirror ? (width - 1) * job.channels : 0) + source;
      std::uint8_t* out = job.out[y] + c * (job.planar ? job.plane_bytes : 1);
      for (int x = 0; x < width; ++x) out[x * out_step] = in[x * in_step];
    }
  }
}

// Shifts right, and rounds to nearest even.
inline std::uint32_t shift_to_even(std::uint32_t value, int shift) {
  return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

// From the bits of a float32 that is not a NaN.
inline std::uint16_t float16_bits(std::uint32_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffffff;
  const int exponent = static_cast<int>(magnitude >> 23) - 127;
  std::uint32_t half = 0;
  if (exponent > 15) {
    half = 0x7c00;
  } else if (exponent >= -14) {
    half = shift_to_even(magnitude - ((127U - 15) << 23), 13);
  } else if (exponent >= -25) {
    half = shift_to_even((magnitude & 0x7fffff) | 0x800000, -1 - exponent);
  }
  return static_cast<std::uint16_t>((bits >> 16 & 0x8000) | half);
}

inline void choose_formula(Conversion& how, DType /*dtype*/) { how.formula = Formula::divide; }

inline void convert(const ConvertJob& job) {
  const Conversion& how = *job.conversion;
  for (int y = 0; y < job.rows; ++y) {
    for (std::ptrdiff_t i = 0, c = 0; i < job.count;
         ++i, c = c + 1 == Conversion::pattern ? 0 : c + 1) {
      const float scaled =
          unfused(static_cast<float>(job.in[y][job.mirror ? job.count - 1 - i : i]) / how.divisor *
                  how.factor);
      const float value = (scaled - how.mean[c]) / how.deviation[c];
      std::uint32_t bits = 0;
      __builtin_memcpy(&bits, &value, sizeof bits);
      if (job.dtype == DType::float32) {
        __builtin_memcpy(job.out[y] + 4 * i, &bits, 4);
      } else {
        const auto half = job.dtype == DType::float16
                              ? float16_bits(bits)
                              : static_cast<std::uint16_t>(shift_to_even(bits, 16));
        __builtin_memcpy(job.out[y] + 2 * i, &half, 2);
      }
    }
  }
}

}  // namespace detail::portable
LANEFEED_END_NAMESPACE
