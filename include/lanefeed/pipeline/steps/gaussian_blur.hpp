// The step GaussianBlur.
#pragma once

#include <cstddef>
#include <utility>

#include "lanefeed/pipeline/step.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// torchvision's blur, with a standard deviation drawn from `sigma`. It is the one step whose bytes
/// may differ from the original's, by one level: see `gaussian_blur`.
struct GaussianBlur {
  explicit GaussianBlur(Numbers taps, Numbers deviation = {0.1, 2})
      : kernel_size(std::move(taps)), sigma(std::move(deviation)) {}
  /// Makes `GaussianBlur({a, b})` give both numbers to `kernel_size`.
  template <std::size_t count>
  explicit GaussianBlur(const double (&list)[count])
      : GaussianBlur(static_cast<Numbers>(Span<const double>{list, count})) {}

  Numbers kernel_size;  ///< odd: one for both ways, or one across and one down
  Numbers sigma;        ///< a range, or a fixed number
};

namespace detail {

StepPointer define_step(StepTag tag, const GaussianBlur& step);

template <class Visit>
void visit_options(GaussianBlur& step, Visit& visit) {
  visit("kernel_size", step.kernel_size);
  visit("sigma", step.sigma);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <cmath>

#include "lanefeed/pipeline/detail/describe_step.hpp"
#include "lanefeed/pipeline/detail/ops/stencil.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const GaussianBlur& step) {
  const StepInfo info = describe_step("GaussianBlur", step);
  const Range sides = as_range(info, "kernel_size", step.kernel_size);
  for (const double side : {sides.low, sides.high}) {
    if (side > max_side || std::fmod(side, 2.0) != 1) {
      fail<ArgumentError>("GaussianBlur has kernel_size %g: it must be odd, and from 1 to %d", side,
                          max_side);
    }
  }
  const Size taps = {static_cast<int>(sides.low), static_cast<int>(sides.high)};
  const Range sigmas = checked(info, "sigma", as_range(info, "sigma", step.sigma), {1e-9, 1e9});
  return make_step(info, [taps, sigmas](OpList& ops, Rng rng) {
    const double sigma = uniform_float(rng, sigmas);
    add_gaussian_blur(ops, taps, sigma, sigma);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
