// From the radius of Pillow's Gaussian blur to the box that it applies three times along an axis.
#pragma once

#include <cmath>
#include <cstdint>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/detail/stencil/table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int box_passes = 3;

// The fractional radius of a box with a third of the variance, by Gwosdek and others, "Theoretical
// foundations of Gaussian convolution by extended box filtering". It rounds where Pillow does.
inline float box_radius(float deviation) {
  const float variance = deviation * deviation / box_passes;
  const auto length = static_cast<float>(std::sqrt(12.0 * variance + 1));
  const auto whole = static_cast<float>(std::floor((length - 1.0) / 2));
  const float next = whole + 1;
  const float excess = (whole + next) * (unfused(whole * next) - unfused(3 * variance));
  return whole + excess / (6 * (variance - unfused(next * next)));
}

// With n inner pixels, let d be twice their sum, less n times the sum `far` of the outer two. The
// weighted sum is then far * 2^23 + d * (inner / 2) if `inner` is even. If it is odd, there is also
// (d - far) / 2, which seldom carries into the result. This tries every d, to see if it ever can.
inline bool is_balanced(int radius, std::uint32_t inner) {
  if (inner % 2 == 0) return true;
  const int most = 510 * (2 * radius + 1);
  std::uint32_t carries = 0;
  for (int d = -most; d <= most; ++d) {
    // `far` is odd just if d is. These are doubled, and so have 25 bits of fraction.
    const auto wrapped = static_cast<std::uint32_t>(d);
    const std::uint32_t fraction = (wrapped * ((1 << 24) + inner - 1) + (1 << 24)) % (1 << 25);
    carries |= (fraction + wrapped) | (fraction + wrapped - 510);
  }
  return carries >> 25 == 0;
}

inline BoxPass box_pass(double deviation) {
  const float radius = box_radius(static_cast<float>(deviation));
  const auto whole = static_cast<int>(radius);
  const auto inner = static_cast<std::uint32_t>(0x1p24F / (2 * radius + 1));
  return {whole, inner, ((1 << 24) - (2 * whole + 1) * inner) / 2, false};
}

// Whether even a white pixel between black ones stays as it is.
inline bool changes_nothing(const BoxPass& pass) {
  return pass.radius == 0 && pass.outer < ((1 << 23) - 255) / 510;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
