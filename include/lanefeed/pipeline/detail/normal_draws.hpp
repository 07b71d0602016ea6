// Standard normal numbers, the same on every machine, by Marsaglia and Tsang's ziggurat.
//
// The half of the bell is covered by layers of equal area: rectangles, but for the lowest, which
// takes in the tail. A draw picks a layer and a place along it. Nearly always that place is under
// the layer above too, and so under the curve, and nothing is left to compute.
#pragma once

#include <cmath>
#include <cstdint>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/pipeline/detail/portable_math.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class NormalDraws {
 public:
  explicit NormalDraws(Rng rng) : rng_(rng), layers_(layers()) {}

  LANEFEED_ALWAYS_INLINE float next() {
    for (;;) {
      // Each half of 64 bits gives 8 for the layer, and 24 for the place.
      bits_ = has_half_ ? bits_ >> 32 : rng_.bits();
      has_half_ = !has_half_;
      const auto layer = static_cast<std::uint8_t>(bits_);
      const float place = static_cast<float>(static_cast<std::int32_t>(bits_) >> 8) + 0.5F;
      const float x = place * 0x1p-23F * layers_.width[layer];
      if (std::fabs(x) < layers_.width[layer + 1]) return x;
      // A stream of its own keeps `rng_` in registers.
      const Rng rare = rng_.stream(bits_);
      if (layer == 0) return std::copysign(tail(rare), x);
      if (is_under_curve(layers_, layer, x, rare)) return x;
    }
  }

 private:
  static constexpr int layer_count = 256;
  static constexpr double tail_start = 3.6541528853610088;
  static constexpr double layer_area = 0.00492867323399;

  // Layer i is `width[i]` wide, and reaches from `height[i]` to `height[i + 1]`.
  struct Layers {
    float width[layer_count + 1];
    double height[layer_count + 1];
  };

  static double bell(double x) { return portable_exp(-0.5 * x * x); }

  static const Layers& layers() {
    static const Layers table = [] {
      Layers made = {};
      made.width[0] = static_cast<float>(layer_area / bell(tail_start));
      double x = tail_start;
      for (int i = 1; i < layer_count; ++i) {
        made.width[i] = static_cast<float>(x);
        made.height[i] = bell(x);
        if (i + 1 < layer_count) x = std::sqrt(-2 * portable_log(made.height[i] + layer_area / x));
      }
      made.height[layer_count] = 1;
      return made;
    }();
    return table;
  }

  [[gnu::noinline]] static bool is_under_curve(const Layers& table, int layer, float x, Rng rng) {
    return rng.uniform(table.height[layer], table.height[layer + 1]) < bell(static_cast<double>(x));
  }

  [[gnu::noinline]] static float tail(Rng rng) {
    for (;;) {
      const double beyond = -portable_log(1 - rng.uniform()) / tail_start;
      if (-2 * portable_log(1 - rng.uniform()) > beyond * beyond) {
        return static_cast<float>(tail_start + beyond);
      }
    }
  }

  Rng rng_;
  const Layers& layers_;
  std::uint64_t bits_ = 0;
  bool has_half_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
