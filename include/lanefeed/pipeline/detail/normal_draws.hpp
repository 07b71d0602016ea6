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

  // Each half of 64 bits makes one number, so `count` is rounded up to even: leave room for that.
  [[gnu::noinline]] void fill(float* numbers, int count) {
    Rng rng = rng_;
    const Layers& table = layers_;
    for (int i = 0; i < count; i += 2) {
      const std::uint64_t bits = rng.bits();
      numbers[i] = number_of(table, static_cast<std::uint32_t>(bits), bits);
      numbers[i + 1] = number_of(table, static_cast<std::uint32_t>(bits >> 32), ~bits);
    }
    rng_ = rng;
  }

  float next() {
    float pair[2];
    fill(pair, 2);
    return pair[0];
  }

 private:
  static constexpr int layer_count = 256;
  static constexpr double tail_start = 3.6541528853610088;
  static constexpr double layer_area = 0.00492867323399;

  // Layer i is `width[i]` wide, and reaches from `height[i]` to `height[i + 1]`.
  struct Layers {
    float width[layer_count + 1];
    float step[layer_count];  // the width over 2^24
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
      for (int i = 0; i < layer_count; ++i) made.step[i] = made.width[i] * 0x1p-24F;
      return made;
    }();
    return table;
  }

  // The low 8 bits give the layer, and the other 24 the place along it.
  LANEFEED_ALWAYS_INLINE static float place_of(const Layers& table, std::uint32_t bits) {
    return static_cast<float>(static_cast<std::int32_t>(bits) >> 7 | 1) * table.step[bits & 255];
  }

  // `seed` gives any further bits that it needs.
  LANEFEED_ALWAYS_INLINE static float number_of(const Layers& table, std::uint32_t bits,
                                                std::uint64_t seed) {
    const float x = place_of(table, bits);
    const bool is_inner = std::fabs(x) < table.width[(bits & 255) + 1];
    return __builtin_expect(is_inner, 1) ? x : outer_number(table, bits, seed);
  }

  [[gnu::noinline, gnu::cold]] static float outer_number(const Layers& table, std::uint32_t bits,
                                                         std::uint64_t seed) {
    for (Rng rng(seed);; bits = static_cast<std::uint32_t>(rng.bits())) {
      const std::uint32_t layer = bits & 255;
      const float x = place_of(table, bits);
      if (std::fabs(x) < table.width[layer + 1]) return x;
      if (layer == 0) return std::copysign(tail(rng), x);
      const double height = rng.uniform(table.height[layer], table.height[layer + 1]);
      if (height < bell(static_cast<double>(x))) return x;
    }
  }

  static float tail(Rng& rng) {
    for (;;) {
      const double beyond = -portable_log(1 - rng.uniform()) / tail_start;
      if (-2 * portable_log(1 - rng.uniform()) > beyond * beyond) {
        return static_cast<float>(tail_start + beyond);
      }
    }
  }

  Rng rng_;
  const Layers& layers_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
