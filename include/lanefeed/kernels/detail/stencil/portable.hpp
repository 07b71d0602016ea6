// The blur and sharpness loops in plain C++.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/stencil/table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::portable::stencil {

// Pillow's SMOOTH adds up nine floats and a half, and truncates. The exact value is a whole number
// of thirteenths plus a half, so it is at least 1/26 from a whole number. Pillow's 27 roundings are
// each under 2^-16, and cannot cross that gap. So whole numbers give the same bytes.
inline void sharpen(const SharpenJob& job) {
  const int step = job.channels;
  for (int y = 0; y < job.rows; ++y) {
    const std::uint8_t* above = job.in[y - 1];
    const std::uint8_t* in = job.in[y];
    const std::uint8_t* below = job.in[y + 1];
    for (int i = 0; i < job.count; ++i) {
      int sum = 4 * in[i];
      for (int at = i - step; at <= i + step; at += step) sum += above[at] + in[at] + below[at];
      const int smooth = (sum + 6) / 13;
      const float value =
          static_cast<float>(smooth) + unfused(job.factor * static_cast<float>(in[i] - smooth));
      job.out[y][i] = static_cast<std::uint8_t>(value >= 255 ? 255 : value > 0 ? value : 0);
    }
  }
}

inline void widen(const std::uint8_t* in, std::uint16_t* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = in[i];
}

inline void narrow(const std::uint16_t* in, std::uint8_t* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint8_t>(in[i]);
}

inline void to_floats(const std::uint8_t* in, float* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = in[i];
}

// From the sum of the inner pixels, and that of the two outer ones.
inline std::uint8_t box_mean(const BoxPass& pass, std::uint32_t inner, std::uint32_t outer) {
  return static_cast<std::uint8_t>((inner * pass.inner + outer * pass.outer + (1 << 23)) >> 24);
}

inline void box(const BoxPass& pass, const std::uint16_t* const* taps, std::uint16_t* out,
                int count) {
  const int radius = pass.radius;
  for (int i = 0; i < count; ++i) {
    std::uint32_t inner = 0;
    for (int tap = -radius; tap <= radius; ++tap) inner += taps[tap][i];
    out[i] = box_mean(pass, inner, taps[-radius - 1][i] + taps[radius + 1][i]);
  }
}

// a * b + c, rounded once. That is slow on a CPU with no instruction for it. But the product is
// exact in a double, and rounding twice can go wrong only if the double is halfway between floats.
inline float fused(float a, float b, float c) {
  const double sum = double{a} * b + c;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &sum, sizeof bits);
  return (bits & 0x1fffffff) == 0x10000000 ? ::fmaf(a, b, c) : static_cast<float>(sum);
}

inline float convolved(const GaussianPass& pass, const float* const* taps, int at) {
  float sum = unfused(taps[0][at] * pass.weights[0]);
  for (int tap = 1; tap <= pass.radius; ++tap) {
    sum = fused(taps[-tap][at] + taps[tap][at], pass.weights[tap], sum);
  }
  return sum;
}

inline void convolve(const GaussianPass& pass, const float* const* taps, float* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = convolved(pass, taps, i);
}

// Added to a small float, this rounds it to a whole number, and leaves that in the lowest bits.
inline constexpr float rounder = 0x1p23F;

inline void convolve(const GaussianPass& pass, const float* const* taps, std::uint8_t* out,
                     int count) {
  for (int i = 0; i < count; ++i) {
    out[i] = static_cast<std::uint8_t>(static_cast<int>(convolved(pass, taps, i) + rounder));
  }
}

}  // namespace detail::portable::stencil
LANEFEED_END_NAMESPACE
