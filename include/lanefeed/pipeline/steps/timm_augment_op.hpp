// The step TimmAugmentOp.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// timm's AugmentOp, of which its RandAugment and AutoAugment are made: with probability `prob`,
/// the operation `name`, such as "Rotate" or "ColorIncreasing", at a magnitude from 0 to 10.
struct TimmAugmentOp {
  explicit TimmAugmentOp(std::string operation, double probability = 0.5, double strength = 10)
      : name(std::move(operation)), prob(probability), magnitude(strength) {}

  std::string name;
  double prob;
  double magnitude;
  double magnitude_std = 0;  ///< of the normal noise that is added to the magnitude
  /// Whether the magnitude is uniform from 0 instead, as for timm's infinite deviation.
  bool magnitude_uniform = false;
  double magnitude_max = 10;
  double translate_const = 250;  ///< how far "TranslateX" and "TranslateY" move at 10, in pixels
  double translate_pct = 0.45;   ///< the same for their "Rel" forms, as a share of the side
  Filter interpolation = Filter::bicubic;  ///< of the warps, if there are no choices
  std::vector<Filter> interpolation_choices = {Filter::bilinear, Filter::bicubic};
  Fill fill = 128;
};

namespace detail {

StepPointer define_step(StepTag tag, const TimmAugmentOp& step);

template <class Visit>
void visit_options(TimmAugmentOp& step, Visit& visit) {
  visit("name", step.name);
  visit("prob", step.prob);
  visit("magnitude", step.magnitude);
  visit("magnitude_std", step.magnitude_std);
  visit("magnitude_uniform", step.magnitude_uniform);
  visit("magnitude_max", step.magnitude_max);
  visit("translate_const", step.translate_const);
  visit("translate_pct", step.translate_pct);
  visit("interpolation", step.interpolation, step.interpolation_choices);
  visit("fill", step.fill);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <cmath>
#include <string_view>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/normal_draws.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"
#include "lanefeed/pipeline/detail/ops/stencil.hpp"
#include "lanefeed/pipeline/detail/warp_draws.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One use of an operation. Its functions turn the magnitude into each one's own argument.
struct TimmUse {
  const TimmAugmentOp& step;
  OpList& ops;
  Rng& rng;
  double level;  // the magnitude over 10

  double times(double limit) const { return unfused(level * limit); }
  int whole_times(double limit) const { return static_cast<int>(times(limit)); }
  double either_way(double limit) const { return coin(rng) ? -times(limit) : times(limit); }
  double between(double low, double high) const { return std::min(high, low + times(high - low)); }
  double factor() const { return times(1.8) + 0.1; }
  double rising_factor() const { return std::max(0.1, 1 + either_way(0.9)); }
  int threshold() const { return std::min(256, whole_times(256)); }
  Filter filter() const {
    return draw_interpolation(step.interpolation, step.interpolation_choices, rng);
  }

  void warp(const Affine& matrix) const { add_warp(ops, WarpOp(matrix, filter(), step.fill)); }
  void move(double x, double y) const { warp({1, 0, x, 0, 1, y}); }
  void rotate() const { add_rotation(ops, {either_way(30), false, {}}, filter(), step.fill); }
  void posterize(int bits) const {
    if (bits < 8) add_posterize(ops, std::max(bits, 0));
  }
  void blur(double radius) const { add_pillow_gaussian_blur(ops, radius, radius); }
};

struct TimmOperation {
  std::string_view name;
  void (*add)(const TimmUse&);
  bool fills = false;
};

inline const TimmOperation& find_timm_operation(const std::string& name) {
  using U = const TimmUse&;
  static constexpr TimmOperation operations[] = {
      {"AutoContrast", [](U u) { add_autocontrast(u.ops); }},
      {"Equalize", [](U u) { add_equalize(u.ops); }},
      {"Invert", [](U u) { add_invert(u.ops); }},
      {"Posterize", [](U u) { u.posterize(u.whole_times(4)); }},
      {"PosterizeIncreasing", [](U u) { u.posterize(4 - u.whole_times(4)); }},
      {"PosterizeOriginal", [](U u) { u.posterize(4 + u.whole_times(4)); }},
      {"Solarize", [](U u) { add_solarize(u.ops, u.threshold()); }},
      {"SolarizeIncreasing", [](U u) { add_solarize(u.ops, 256 - u.threshold()); }},
      {"SolarizeAdd", [](U u) { add_solarize_add(u.ops, std::min(128, u.whole_times(110))); }},
      {"Color", [](U u) { add_saturation(u.ops, u.factor()); }},
      {"ColorIncreasing", [](U u) { add_saturation(u.ops, u.rising_factor()); }},
      {"Contrast", [](U u) { add_contrast(u.ops, u.factor()); }},
      {"ContrastIncreasing", [](U u) { add_contrast(u.ops, u.rising_factor()); }},
      {"Brightness", [](U u) { add_brightness(u.ops, u.factor()); }},
      {"BrightnessIncreasing", [](U u) { add_brightness(u.ops, u.rising_factor()); }},
      {"Sharpness", [](U u) { add_sharpness(u.ops, u.factor()); }},
      {"SharpnessIncreasing", [](U u) { add_sharpness(u.ops, u.rising_factor()); }},
      {"Desaturate", [](U u) { add_saturation(u.ops, 1 - u.between(0.5, 1)); }},
      {"GaussianBlur", [](U u) { u.blur(u.between(0.1, 2)); }},
      {"GaussianBlurRand", [](U u) { u.blur(u.rng.uniform(0.1, 2 * u.between(0, 1))); }},
      {"Rotate", [](U u) { u.rotate(); }, true},
      {"ShearX",
       [](U u) {
         u.warp({1, u.either_way(0.3), 0, 0, 1, 0});
       },
       true},
      {"ShearY",
       [](U u) {
         u.warp({1, 0, 0, u.either_way(0.3), 1, 0});
       },
       true},
      {"TranslateX", [](U u) { u.move(u.either_way(u.step.translate_const), 0); }, true},
      {"TranslateY", [](U u) { u.move(0, u.either_way(u.step.translate_const)); }, true},
      {"TranslateXRel",
       [](U u) { u.move(u.either_way(u.step.translate_pct) * u.ops.output_size().width, 0); },
       true},
      {"TranslateYRel",
       [](U u) { u.move(0, u.either_way(u.step.translate_pct) * u.ops.output_size().height); },
       true},
  };
  std::string names;
  for (const TimmOperation& operation : operations) {
    if (operation.name == name) return operation;
    names.append(names.empty() ? "" : ", ").append(operation.name);
  }
  fail<ArgumentError>("timm has no operation \"%.80s\": give one of %s", name.c_str(),
                      names.c_str());
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const TimmAugmentOp& step) {
  StepInfo info = describe_step("TimmAugmentOp", step);
  const TimmOperation& operation = find_timm_operation(step.name);
  info.fills_in_colour = info.fills_in_colour && operation.fills;
  check_between(info, "prob", step.prob, 0, 1);
  check_between(info, "magnitude", step.magnitude, 0, 1e6);
  check_between(info, "magnitude_std", step.magnitude_std, 0, 1e6);
  check_between(info, "magnitude_max", step.magnitude_max, 0, 1e6);
  check_between(info, "translate_const", step.translate_const, -max_side, max_side);
  check_between(info, "translate_pct", step.translate_pct, -1e6, 1e6);
  if (operation.fills) {
    if (step.interpolation_choices.empty()) check_warp_filter(info, step.interpolation);
    for (const Filter filter : step.interpolation_choices) check_warp_filter(info, filter);
  }
  return make_step(info, [step, add = operation.add](OpList& ops, Rng rng) {
    if (rng.uniform() >= step.prob) return;
    double magnitude = step.magnitude;
    if (step.magnitude_uniform) {
      magnitude = rng.uniform(0, magnitude);
    } else if (step.magnitude_std > 0) {
      const auto noise = static_cast<double>(NormalDraws(rng.stream(1)).next());
      magnitude += unfused(noise * step.magnitude_std);
    }
    add({step, ops, rng, std::clamp(magnitude, 0.0, step.magnitude_max) / 10});
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
