// How a byte becomes a float.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/span.hpp"

namespace lanefeed {

/// The first step from a byte to a float. The two scalings to [0, 1] differ in the last bit.
enum class Scaling {
  divide,    ///< x / 255, as torchvision's ToTensor
  multiply,  ///< x * (1 / 255), as v2's ToDtype(scale=True)
  none,      ///< x, as `tensor.float()`
};

/// `(scaled - mean[c]) / std[c]`, with each operation rounded to float32 as torch does.
/// `c` is the channel's place in the output. An argument of `collate`, and a step of a Pipeline.
/// An immutable value, so thread-safe.
class Normalize {
 public:
  /// Scales, and nothing more.
  LANEFEED_ALWAYS_INLINE explicit Normalize(Scaling scaling = Scaling::divide)
      : scaling_(scaling) {}

  /// The means, and the standard deviations. Each list has one value for all channels, or one for
  /// each of 3 or 4. Throws ArgumentError otherwise, or if a value is not finite or a deviation is
  /// 0.
  LANEFEED_ALWAYS_INLINE Normalize(Span<const float> mean, Span<const float> deviation,
                                   Scaling scaling = Scaling::divide)
      : channels_(static_cast<int>(mean.size() == 1 ? deviation.size() : mean.size())),
        scaling_(scaling) {
    if ((channels_ != 1 && channels_ != 3 && channels_ != 4) ||
        (deviation.size() != 1 && deviation.size() != static_cast<std::size_t>(channels_))) {
      detail::fail<ArgumentError>(
          "Normalize got %zu values of mean and %zu of std: give 1, or one for each of 3 or 4 "
          "channels",
          mean.size(), deviation.size());
    }
    for (std::size_t c = 0; c < 4; ++c) {
      mean_[c] = mean[c % mean.size()];
      std_[c] = deviation[c % deviation.size()];
      if (!finite(mean_[c]) || !finite(std_[c]) || std_[c] == 0) {
        detail::fail<ArgumentError>(
            "Normalize got mean %g and std %g for channel %zu: both must be finite, and std not 0",
            static_cast<double>(mean_[c]), static_cast<double>(std_[c]), c);
      }
    }
  }
  LANEFEED_ALWAYS_INLINE Normalize(std::initializer_list<float> mean,
                                   std::initializer_list<float> deviation,
                                   Scaling scaling = Scaling::divide)
      : Normalize(Span<const float>(mean.begin(), mean.size()),
                  Span<const float>(deviation.begin(), deviation.size()), scaling) {}

  /// ImageNet's mean and deviation, in RGB order.
  LANEFEED_ALWAYS_INLINE static Normalize imagenet(Scaling scaling = Scaling::divide) {
    return Normalize({0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}, scaling);
  }

  /// The channels that the output must have, or 1 if any number will do.
  LANEFEED_ALWAYS_INLINE int channels() const { return channels_; }
  /// `channel` is from 0 to 3. Unchecked.
  LANEFEED_ALWAYS_INLINE float mean(int channel) const { return mean_[channel]; }
  LANEFEED_ALWAYS_INLINE float std(int channel) const { return std_[channel]; }
  LANEFEED_ALWAYS_INLINE Scaling scaling() const { return scaling_; }

 private:
  // On the bits, since a caller's -ffast-math folds std::isfinite to true.
  LANEFEED_ALWAYS_INLINE static bool finite(float value) {
    std::uint32_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return (bits & 0x7f800000) != 0x7f800000;
  }

  float mean_[4] = {0, 0, 0, 0};
  float std_[4] = {1, 1, 1, 1};
  int channels_ = 1;
  Scaling scaling_;
};

}  // namespace lanefeed
