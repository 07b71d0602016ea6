// The step RandomAffine.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Shears, scales, turns clockwise and moves the image by random amounts. It keeps its size.
struct RandomAffine {
  explicit RandomAffine(Numbers angles, Numbers reach = {}, Numbers factors = {},
                        Numbers slants = {}, Filter filter = Filter::nearest, Fill colour = {},
                        std::optional<Point> pivot = std::nullopt)
      : degrees(std::move(angles)),
        translate(std::move(reach)),
        scale(std::move(factors)),
        shear(std::move(slants)),
        interpolation(filter),
        fill(colour),
        center(pivot) {}
  /// Makes `RandomAffine({a, b})` give both numbers to `degrees`.
  template <std::size_t count>
  explicit RandomAffine(const double (&list)[count])
      : RandomAffine(static_cast<Numbers>(Span<const double>{list, count})) {}

  Numbers degrees;    ///< a range, or how far it reaches to either side of 0
  Numbers translate;  ///< none, or the longest moves, as shares of the width and of the height
  Numbers scale;      ///< none, or a range of factors
  /// None, or like `degrees`, along the rows. Two more numbers are a range along the columns.
  Numbers shear;
  Filter interpolation;  ///< nearest, bilinear or bicubic
  Fill fill;
  std::optional<Point> center;  ///< by default, the middle
  Torchvision version = Torchvision::v1;
};

namespace detail {

StepPointer define_step(StepTag tag, const RandomAffine& step);

template <class Visit>
void visit_options(RandomAffine& step, Visit& visit) {
  visit("degrees", step.degrees);
  visit("translate", step.translate);
  visit("scale", step.scale);
  visit("shear", step.shear);
  visit("interpolation", step.interpolation);
  visit("fill", step.fill);
  visit("center", step.center);
  visit("version", step.version);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cmath>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/warp_draws.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const RandomAffine& step) {
  const StepInfo info = describe_step("RandomAffine", step);
  check_warp_filter(info, step.interpolation);
  check_center(info, step.center);
  const auto angles_of = [&](const char* key, const Numbers& numbers) {
    return checked(info, key, as_range_around(info, key, numbers, 0), {-max_degrees, max_degrees});
  };
  const Range angles = angles_of("degrees", step.degrees);

  const Range shares =
      step.translate.empty() ? Range{} : as_range(info, "translate", step.translate);
  for (const double share : {shares.low, shares.high})
    check_between(info, "translate", share, 0, 1);

  const Range factors =
      step.scale.empty() ? Range{1, 1}
                         : checked(info, "scale", as_range(info, "scale", step.scale), {1e-9, 1e9});

  const Numbers& shear = step.shear;
  if (shear.size() == 3 || shear.size() > 4) {
    fail<ArgumentError>("RandomAffine has %zu numbers as shear: give 1, 2 or 4", shear.size());
  }
  Range across;
  Range down;
  if (!shear.empty())
    across = angles_of("shear", shear.size() < 4 ? shear : Range{shear[0], shear[1]});
  if (shear.size() == 4) down = angles_of("shear", Range{shear[2], shear[3]});

  return make_step(info, [=](OpList& ops, Rng rng) {
    const auto move = [&](double most) {
      return std::nearbyint(uniform_float(rng, {-most, most}));
    };
    const Size size = ops.output_size();
    AffineDraw draw;
    draw.degrees = uniform_float(rng, angles);
    draw.translate = {move(shares.low * size.width), move(shares.high * size.height)};
    draw.scale = uniform_float(rng, factors);
    draw.shear = {uniform_float(rng, across), uniform_float(rng, down)};
    draw.center = step.center;
    add_affine(ops, draw, step.interpolation, step.fill, step.version);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
