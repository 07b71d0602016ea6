// Resize and RandomResizedCrop.
#pragma once

#include <sleef.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/pipeline/detail/operation.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline const char* interpolation_name(Filter filter) {
  return enumerator_name(filter, {"nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"},
                         "Filter");
}

class ResizeOperation final : public Operation {
 public:
  explicit ResizeOperation(const Resize& step)
      : Operation(StepKind::resize, "Resize"), step_(step) {
    if (step.size.has_value() == (step.shorter_side || step.max_size)) {
      fail<ArgumentError>("Resize takes either a size, or shorter_side, max_size or both");
    }
    if (step.size) {
      check_size(*step.size, name);
      add_size(options, *step.size);
    }
    add_length("shorter_side", step.shorter_side);
    add_length("max_size", step.max_size);
    if (step.shorter_side && step.max_size && *step.max_size <= *step.shorter_side) {
      fail<ArgumentError>("Resize has max_size %d: it must be above the shorter side, %d",
                          *step.max_size, *step.shorter_side);
    }
    filter = step.interpolation;
    options.add("interpolation", interpolation_name(filter));
  }

  Draw draw(Size input, Rng /*rng*/) const override {
    Draw result = identity(input);
    result.output = resized(input);
    return result;
  }

  std::optional<Size> output_size(std::optional<Size> input) const override {
    return input ? resized(*input) : step_.size;
  }

 private:
  void add_length(const char* key, std::optional<int> length) {
    if (!length) return;
    if (*length < 1 || *length > max_side) {
      fail<ArgumentError>("Resize has %s %d: a size must be from 1 to %d", key, *length, max_side);
    }
    options.add(key, {1.0 * *length});
  }

  Size resized(Size input) const {
    if (step_.size) return *step_.size;
    std::int64_t shorter = std::min(input.width, input.height);
    std::int64_t longer = std::max(input.width, input.height);
    if (step_.shorter_side) {
      longer = *step_.shorter_side * longer / shorter;
      shorter = *step_.shorter_side;
    }
    if (step_.max_size && (longer > *step_.max_size || !step_.shorter_side)) {
      shorter = *step_.max_size * shorter / longer;
      longer = *step_.max_size;
    }
    if (shorter < 1 || longer > max_side) {
      fail<ArgumentError>(
          "Resize(%s) of a %dx%d image gives sides of %lld and %lld: each must be from 1 to %d",
          options.text().c_str(), input.width, input.height, static_cast<long long>(shorter),
          static_cast<long long>(longer), max_side);
    }
    const Size tall = {static_cast<int>(shorter), static_cast<int>(longer)};
    return input.width <= input.height ? tall : Size{tall.height, tall.width};
  }

  Resize step_;
};

// The C library's exp and log vary between machines in the last bit, which can move a crop by a
// pixel. SLEEF's cinz_ functions do not, and IEEE 754 fixes the rest.
class RandomResizedCropOperation final : public Operation {
 public:
  explicit RandomResizedCropOperation(const RandomResizedCrop& step)
      : Operation(StepKind::random_resized_crop, "RandomResizedCrop"), step_(step) {
    check_size(step.size, name);
    add_size(options, step.size);
    add_range("scale", step.scale, step.scale.low >= 0 && step.scale.high > 0, "0 <= low <= high");
    add_range("ratio", step.ratio, step.ratio.low > 0, "0 < low <= high");
    filter = step.interpolation;
    options.add("interpolation", interpolation_name(filter));
    log_ratio_ = {Sleef_cinz_logd1_u10purec(step.ratio.low),
                  Sleef_cinz_logd1_u10purec(step.ratio.high)};
  }

  Draw draw(Size input, Rng rng) const override {
    return {input, box(input, rng), step_.size, Flip::none};
  }

  std::optional<Size> output_size(std::optional<Size> /*input*/) const override {
    return step_.size;
  }

 private:
  void add_range(const char* key, Range range, bool positive, const char* rule) {
    if (!is_finite(range.low) || !is_finite(range.high) || !positive || range.low > range.high) {
      fail<ArgumentError>("RandomResizedCrop has %s (%g, %g): it needs finite %s, and high above 0",
                          key, range.low, range.high, rule);
    }
    options.add(key, {range.low, range.high});
  }

  // std::nearbyint rounds halves to even, as Python's round does.
  Rect box(Size input, Rng& rng) const {
    const double image_area = 1.0 * input.width * input.height;
    for (int attempt = 0; attempt < 10; ++attempt) {
      const double area = image_area * rng.uniform(step_.scale.low, step_.scale.high);
      const double ratio = Sleef_cinz_expd1_u10purec(rng.uniform(log_ratio_.low, log_ratio_.high));
      const double width = std::nearbyint(std::sqrt(area * ratio));
      const double height = std::nearbyint(std::sqrt(area / ratio));
      if (width >= 1 && width <= input.width && height >= 1 && height <= input.height) {
        Rect rect = {0, 0, static_cast<int>(width), static_cast<int>(height)};
        rect.y = static_cast<int>(rng.below(input.height - rect.height + 1));
        rect.x = static_cast<int>(rng.below(input.width - rect.width + 1));
        return rect;
      }
    }
    return central_box(input);
  }

  Rect central_box(Size input) const {
    Size size = input;
    const double ratio = 1.0 * input.width / input.height;
    if (ratio < step_.ratio.low) {
      size.height = std::max(1, static_cast<int>(std::nearbyint(input.width / step_.ratio.low)));
    } else if (ratio > step_.ratio.high) {
      size.width = std::max(1, static_cast<int>(std::nearbyint(input.height * step_.ratio.high)));
    }
    return {(input.width - size.width) / 2, (input.height - size.height) / 2, size.width,
            size.height};
  }

  RandomResizedCrop step_;
  Range log_ratio_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
