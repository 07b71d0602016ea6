// The rectangle that torchvision's and timm's RandomErasing draw.
#pragma once

#include <cmath>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/portable_math.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// `scale` is its share of the area, and `log_ratio` that of its height over its width. It is empty
// if a side rounds to 0, or after ten draws that do not fit.
inline Rect draw_erased(Size image, Range scale, Range log_ratio, Rng& rng) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    const double area = 1.0 * image.width * image.height * rng.uniform(scale.low, scale.high);
    const double ratio = portable_exp(rng.uniform(log_ratio.low, log_ratio.high));
    const double height = std::nearbyint(std::sqrt(area * ratio));
    const double width = std::nearbyint(std::sqrt(area / ratio));
    if (width >= image.width || height >= image.height) continue;
    if (width < 1 || height < 1) break;
    Rect rect = {0, 0, static_cast<int>(width), static_cast<int>(height)};
    rect.y = uniform_int(rng, 0, image.height - rect.height);
    rect.x = uniform_int(rng, 0, image.width - rect.width);
    return rect;
  }
  return {};
}

inline constexpr Range erasing_ratios = {1e-9, 1e9};

}  // namespace detail
LANEFEED_END_NAMESPACE
