// What torchvision's AutoAugment, RandAugment and TrivialAugmentWide share: fifteen operations,
// whose strength is one of a number of bins.
#pragma once

#include <cmath>
#include <cstdint>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/color.hpp"
#include "lanefeed/pipeline/detail/ops/stencil.hpp"
#include "lanefeed/pipeline/detail/warp_draws.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The first nine have a sign. Only AutoAugment inverts, and only the other two do nothing.
enum class Augmentation : std::uint8_t {
  shear_x,
  shear_y,
  translate_x,
  translate_y,
  rotate,
  brightness,
  color,
  contrast,
  sharpness,
  posterize,
  solarize,
  autocontrast,
  equalize,
  identity,
  invert,
};

inline Augmentation draw_augmentation(Rng& rng) {
  return static_cast<Augmentation>(uniform_int(rng, 0, static_cast<int>(Augmentation::identity)));
}

// The strengths of the last bin.
struct AugmentationLimits {
  double shear;
  double translate_pixels;
  double translate_share;  // of the side, added to those
  double degrees;
  double enhancement;
  int bits_lost;
};

inline constexpr AugmentationLimits usual_augmentation = {0.3, 0, 150.0 / 331.0, 30, 0.9, 4};
inline constexpr AugmentationLimits wide_augmentation = {0.99, 32, 0, 135, 0.99, 6};

// Element `index` of torch.linspace. It works in float32, inwards from both ends, and its builds
// for AVX2 and NEON fuse the multiplication.
inline double linspace(double start, double end, int count, int index) {
  const auto first = static_cast<float>(start);
  const auto last = static_cast<float>(end);
  const float step = (last - first) / static_cast<float>(count - 1);
  const bool early = index < count / 2;
  const auto steps = static_cast<float>(early ? index : index - (count - 1));
  return static_cast<double>(std::fma(step, steps, early ? first : last));
}

class Augmenter {
 public:
  // `step` has the options that all three have.
  template <class Options>
  Augmenter(const StepInfo& info, const Options& step, const AugmentationLimits& limits, int bins)
      : limits_(limits),
        bins_(bins),
        filter_(step.interpolation),
        fill_(step.fill),
        version_(step.version) {
    check_between(info, "num_magnitude_bins", bins, 2, 65536);
    check_warp_filter(info, filter_);
  }

  // Draws the sign, and adds the op.
  void add(OpList& ops, Augmentation what, int bin, Rng& rng) const {
    const double sign = coin(rng) ? -1 : 1;
    const auto up_to = [&](double limit) { return sign * linspace(0, limit, bins_, bin); };
    const auto pixels = [&](int side) {
      return std::trunc(up_to(limits_.translate_pixels + unfused(limits_.translate_share * side)));
    };
    const auto shear = [&] { return to_degrees(Direction::atan(up_to(limits_.shear))); };
    const auto warp = [&](const AffineDraw& draw) {
      add_affine(ops, draw, filter_, fill_, version_);
    };
    const double factor = 1 + unfused(up_to(limits_.enhancement));
    switch (what) {
      case Augmentation::shear_x:
        return warp({0, {}, 1, {shear(), 0}, Point{}});
      case Augmentation::shear_y:
        return warp({0, {}, 1, {0, shear()}, Point{}});
      case Augmentation::translate_x:
        return warp({0, {pixels(ops.output_size().width), 0}, 1, {}, {}});
      case Augmentation::translate_y:
        return warp({0, {0, pixels(ops.output_size().height)}, 1, {}, {}});
      case Augmentation::rotate:
        return add_rotation(ops, {up_to(limits_.degrees), false, {}}, filter_, fill_);
      case Augmentation::brightness:
        return add_brightness(ops, factor);
      case Augmentation::color:
        return add_saturation(ops, factor);
      case Augmentation::contrast:
        return add_contrast(ops, factor);
      case Augmentation::sharpness:
        return add_sharpness(ops, factor);
      case Augmentation::posterize:
        return add_posterize(ops, bits(bin));
      case Augmentation::solarize:
        return add_solarize(ops, threshold(bin));
      case Augmentation::autocontrast:
        return add_autocontrast(ops);
      case Augmentation::equalize:
        return add_equalize(ops);
      case Augmentation::invert:
        return add_invert(ops);
      case Augmentation::identity:
        return;
    }
  }

 private:
  // The two versions round at different points.
  int bits(int bin) const {
    const float lost =
        static_cast<float>(bin) / static_cast<float>(1.0 * (bins_ - 1) / limits_.bits_lost);
    return static_cast<int>(version_ == Torchvision::v1 ? 8 - std::nearbyint(lost)
                                                        : std::nearbyint(8 - lost));
  }

  double threshold(int bin) const {
    return version_ == Torchvision::v1 ? linspace(255, 0, bins_, bin)
                                       : 255 * linspace(1, 0, bins_, bin);
  }

  AugmentationLimits limits_;
  int bins_;
  Filter filter_;
  Fill fill_;
  Torchvision version_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
