// Resize, RandomResizedCrop and ResizeKeepRatio.
#pragma once

#include <sleef.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/pipeline/detail/operation.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline const char* interpolation_name(Filter filter) {
  return enumerator_name(filter, {"nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"},
                         "Filter");
}

template <class Step>
void add_interpolation(Signature& signature, const Step& step) {
  std::string names;
  for (const Filter filter : step.interpolation_choices) {
    names.append(names.empty() ? "" : "|").append(interpolation_name(filter));
  }
  signature.add("interpolation", names.empty() ? interpolation_name(step.interpolation) : names);
}

// From a stream of its own, so that having a choice changes no other draw.
template <class Step>
Filter draw_interpolation(const Step& step, Rng rng) {
  const std::vector<Filter>& choices = step.interpolation_choices;
  return choices.empty() ? step.interpolation : choices[rng.stream(0).below(choices.size())];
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
    options.add("interpolation", interpolation_name(step.interpolation));
  }

  Draw draw(Size input, Rng /*rng*/) const override {
    Draw result = identity(input);
    result.output = resized(input);
    result.interpolation = step_.interpolation;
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

enum class LowEnd { above_zero, zero_or_more };

// Checks a range of factors, and adds it to the step's options.
inline void add_range(Operation& step, const char* key, Range range,
                      LowEnd low_end = LowEnd::above_zero) {
  const bool allows_zero = low_end == LowEnd::zero_or_more;
  const bool positive = allows_zero ? range.low >= 0 && range.high > 0 : range.low > 0;
  if (!is_finite(range.low) || !is_finite(range.high) || !positive || range.low > range.high) {
    fail<ArgumentError>("%s has %s (%g, %g): it needs finite %s", step.name, key, range.low,
                        range.high,
                        allows_zero ? "0 <= low <= high, and high above 0" : "0 < low <= high");
  }
  step.options.add(key, {range.low, range.high});
}

// The C library's exp and log vary between machines in the last bit, which can move a crop by a
// pixel. SLEEF's cinz_ functions do not, and IEEE 754 fixes the rest.
class RandomResizedCropOperation final : public Operation {
 public:
  explicit RandomResizedCropOperation(const RandomResizedCrop& step)
      : Operation(StepKind::random_resized_crop, "RandomResizedCrop"), step_(step) {
    check_size(step.size, name);
    add_size(options, step.size);
    add_range(*this, "scale", step.scale, LowEnd::zero_or_more);
    add_range(*this, "ratio", step.ratio);
    add_interpolation(options, step);
    log_ratio_ = {Sleef_cinz_logd1_u10purec(step.ratio.low),
                  Sleef_cinz_logd1_u10purec(step.ratio.high)};
  }

  Draw draw(Size input, Rng rng) const override {
    return {input, box(input, rng), step_.size, Flip::none, draw_interpolation(step_, rng)};
  }

  std::optional<Size> output_size(std::optional<Size> /*input*/) const override {
    return step_.size;
  }

 private:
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

// The arithmetic is timm's, in its order, since the sides are rounded from it.
class ResizeKeepRatioOperation final : public Operation {
 public:
  explicit ResizeKeepRatioOperation(const ResizeKeepRatio& step)
      : Operation(StepKind::resize_keep_ratio, "ResizeKeepRatio"), step_(step) {
    check_size(step.size, name);
    add_size(options, step.size);
    add_share("longest", step.longest);
    add_interpolation(options, step);
    add_share("random_scale_prob", step.random_scale_prob);
    if (step.random_scale_prob > 0) {
      add_range(*this, "random_scale_range", step.random_scale_range);
      if (step.random_scale_area) options.add("random_scale_area", "true");
    }
    add_share("random_aspect_prob", step.random_aspect_prob);
    if (step.random_aspect_prob > 0) {
      add_range(*this, "random_aspect_range", step.random_aspect_range);
      log_aspect_ = {Sleef_cinz_logd1_u10purec(step.random_aspect_range.low),
                     Sleef_cinz_logd1_u10purec(step.random_aspect_range.high)};
    }
  }

  Draw draw(Size input, Rng rng) const override {
    const double across = 1.0 * input.width / step_.size.width;
    const double down = 1.0 * input.height / step_.size.height;
    const double shrink = unfused(std::max(across, down) * step_.longest) +
                          unfused(std::min(across, down) * (1 - step_.longest));
    double scale = 1;
    if (rng.uniform() < step_.random_scale_prob) {
      scale = rng.uniform(step_.random_scale_range.low, step_.random_scale_range.high);
      if (step_.random_scale_area) scale = 1 / std::sqrt(scale);
    }
    double aspect = 1;
    if (rng.uniform() < step_.random_aspect_prob) {
      aspect = std::sqrt(Sleef_cinz_expd1_u10purec(rng.uniform(log_aspect_.low, log_aspect_.high)));
    }
    const double width = std::nearbyint(input.width * (scale * aspect) / shrink);
    const double height = std::nearbyint(input.height * (scale / aspect) / shrink);
    if (std::min(width, height) < 1 || std::max(width, height) > max_side) {
      fail<ArgumentError>(
          "ResizeKeepRatio of a %dx%d image gives %.0fx%.0f: each side must be from 1 to %d",
          input.width, input.height, width, height, max_side);
    }
    Draw result = identity(input);
    result.output = {static_cast<int>(width), static_cast<int>(height)};
    result.interpolation = draw_interpolation(step_, rng);
    return result;
  }

  std::optional<Size> output_size(std::optional<Size> input) const override {
    if (!input || step_.random_scale_prob > 0 || step_.random_aspect_prob > 0) return std::nullopt;
    return draw(*input, Rng(0)).output;
  }

 private:
  void add_share(const char* key, double share) {
    if (!is_finite(share) || share < 0 || share > 1) {
      fail<ArgumentError>("ResizeKeepRatio has %s %g: it must be from 0 to 1", key, share);
    }
    if (share > 0) options.add(key, {share});
  }

  ResizeKeepRatio step_;
  Range log_aspect_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
