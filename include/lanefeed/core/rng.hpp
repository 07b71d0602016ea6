// The counter-based random generator behind every draw.
#pragma once

#include <cstdint>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unfused.hpp"

namespace lanefeed {

/// SplitMix64, keyed by where a sample stands in training. The draws are the same on every
/// machine and in every release. A small value: copy it, and share no copy between threads.
class Rng {
 public:
  /// `position` is the sample's place in the epoch's order, counted over all ranks.
  LANEFEED_ALWAYS_INLINE constexpr explicit Rng(std::uint64_t seed, std::uint64_t epoch = 0,
                                                std::uint64_t position = 0)
      : key_(absorb(absorb(absorb(0, seed), epoch), position)) {}

  /// An independent generator, which does not depend on how many draws this one has made.
  LANEFEED_ALWAYS_INLINE constexpr Rng stream(std::uint64_t id) const {
    Rng other = *this;
    other.key_ = absorb(~key_, id);
    other.counter_ = 0;
    return other;
  }

  /// 64 uniform bits.
  LANEFEED_ALWAYS_INLINE constexpr std::uint64_t bits() { return mix(key_ + ++counter_ * gamma); }

  /// Uniform in [0, 1).
  LANEFEED_ALWAYS_INLINE double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// Uniform from `low` to `high`.
  LANEFEED_ALWAYS_INLINE double uniform(double low, double high) {
    return low + detail::unfused((high - low) * uniform());
  }

  /// Uniform in [0, count), without bias. Throws ArgumentError if `count` is 0.
  LANEFEED_ALWAYS_INLINE std::uint64_t below(std::uint64_t count) {
    if (count == 0) detail::fail<ArgumentError>("cannot draw a number below 0");
    const std::uint64_t surplus = (0 - count) % count;
    std::uint64_t draw = bits();
    while (draw < surplus) draw = bits();
    return draw % count;
  }

 private:
  static constexpr std::uint64_t gamma = 0x9e3779b97f4a7c15;

  LANEFEED_ALWAYS_INLINE static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  LANEFEED_ALWAYS_INLINE static constexpr std::uint64_t absorb(std::uint64_t key,
                                                               std::uint64_t value) {
    return mix((key ^ value) + gamma);
  }

  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

}  // namespace lanefeed
