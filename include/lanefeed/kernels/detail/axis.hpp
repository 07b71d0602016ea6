// One direction of a resize: which source pixels each output reads, and with what weights.
// This is the definition, operation for operation as in Pillow; vector code must agree with it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/kernels/filter.hpp"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__)
#error \
    "Lanefeed cannot give Pillow's bytes under -ffast-math. Define LANEFEED_DECLARATIONS_ONLY in all source files, and build the one with LANEFEED_IMPLEMENTATION without that flag."
#endif

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int weight_bits = 22;
inline constexpr double pi = 3.14159265358979323846;

// The source pixels from `begin` up to, but without, `end`.
struct Taps {
  int begin;
  int end;
};

LANEFEED_ALWAYS_INLINE constexpr int lesser(int a, int b) { return a < b ? a : b; }
LANEFEED_ALWAYS_INLINE constexpr int greater(int a, int b) { return a > b ? a : b; }
LANEFEED_ALWAYS_INLINE constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }
LANEFEED_ALWAYS_INLINE constexpr int round_up(int a, int b) { return divide_up(a, b) * b; }

inline double sinc(double x) { return x == 0 ? 1 : std::sin(x * pi) / (x * pi); }

inline double filter_value(Filter filter, double x) {
  const double a = __builtin_fabs(x);
  switch (filter) {
    case Filter::bilinear:
      return a < 1 ? 1 - a : 0;
    case Filter::hamming:
      if (a == 0) return 1;
      // Pillow's two constants are floats.
      return a < 1 ? unfused(sinc(a) * (double{0.54F} + unfused(double{0.46F} * std::cos(a * pi))))
                   : 0;
    case Filter::bicubic:
      if (a < 1) return unfused((unfused(1.5 * a) - 2.5) * a * a) + 1;
      return a < 2 ? (unfused((unfused((a - 5) * a) + 8) * a) - 4) * -0.5 : 0;
    case Filter::lanczos:
      return -3 <= x && x < 3 ? unfused(sinc(x) * sinc(x / 3)) : 0;
    default:
      return x > -0.5 && x <= 0.5 ? 1 : 0;
  }
}

inline double filter_radius(Filter filter) {
  if (filter == Filter::box) return 0.5;
  return filter == Filter::lanczos ? 3 : filter == Filter::bicubic ? 2 : 1;
}

struct Axis {
  // Maps [low, high) of `source_size` pixels to `output_size`, of which `count` are wanted.
  Axis(Filter kind, int source_size, float low, float high, int output_size, int first_output,
       int outputs)
      : filter(kind),
        size(source_size),
        first(first_output),
        count(outputs),
        start(low),
        scale(static_cast<double>(high - low) / output_size),
        support(unfused(filter_radius(kind) * (scale < 1 ? 1 : scale))),
        squeeze(scale < 1 ? 1 : 1 / scale),
        is_crop(scale == 1 && start == static_cast<int>(start)) {}

  // Outputs are numbered from `first`.
  double center(int output) const { return start + unfused((first + output + 0.5) * scale); }

  Taps taps(int output) const {
    const double middle = center(output);
    // NOLINTBEGIN(bugprone-incorrect-roundings): Pillow rounds this way
    return {greater(static_cast<int>(middle - support + 0.5), 0),
            lesser(static_cast<int>(middle + support + 0.5), size)};
    // NOLINTEND(bugprone-incorrect-roundings)
  }

  // No output has more.
  int max_taps() const { return lesser(static_cast<int>(2 * support) + 2, size); }

  // No weight is negative, and they are so few that their roundings cannot add up to a level.
  bool is_positive() const {
    return filter != Filter::bicubic && filter != Filter::lanczos && max_taps() <= 8192;
  }

  // Writes the weight of each tap, `stride` apart. `scratch` holds `max_taps()` values.
  void weigh(int output, double* scratch, std::int32_t* weights, std::ptrdiff_t stride) const {
    const Taps range = taps(output);
    const double middle = center(output);
    double sum = 0;
    for (int t = range.begin; t < range.end; ++t) {
      scratch[t - range.begin] = filter_value(filter, unfused((t - middle + 0.5) * squeeze));
      sum += scratch[t - range.begin];
    }
    for (int t = 0; t < range.end - range.begin; ++t) {
      const double weight = (sum != 0 ? scratch[t] / sum : scratch[t]) * (1 << weight_bits);
      weights[t * stride] = static_cast<std::int32_t>(weight < 0 ? weight - 0.5 : weight + 0.5);
    }
  }

  // For `nearest`: the source pixel of each output, or `size` for one that Pillow leaves black.
  // Pillow adds up the steps from output 0, and their rounding decides some pixels.
  Taps pick(std::int32_t* indices) const {
    Taps range = {0, 0};
    double position = start + scale * 0.5;
    for (int output = -first; output < count; ++output) {
      const int index = lesser(static_cast<int>(position), size);
      if (output == 0) range.begin = index;
      if (output >= 0 && indices != nullptr) indices[output] = index;
      range.end = index + 1;
      position += scale;
    }
    return range;
  }

  // All the source pixels that are read: at least one.
  Taps window() const {
    if (is_crop) return {static_cast<int>(start) + first, static_cast<int>(start) + first + count};
    const Taps range =
        filter == Filter::nearest ? pick(nullptr) : Taps{taps(0).begin, taps(count - 1).end};
    return {lesser(range.begin, size - 1), lesser(range.end, size)};
  }

  Filter filter;
  int size;
  int first;
  int count;
  double start;
  double scale;    // source pixels per output
  double support;  // the filter's radius, in source pixels
  double squeeze;  // from source pixels to the filter's argument
  bool is_crop;    // every filter then gives the pixel itself, so the pass is left out
};

}  // namespace detail
LANEFEED_END_NAMESPACE
