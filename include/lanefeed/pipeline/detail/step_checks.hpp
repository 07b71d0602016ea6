// Checks of a step's options, and their names in its signature.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/pipeline/detail/step_logic.hpp"
#include "lanefeed/pipeline/step_options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The name of an enumerator, from a list in their order. Refuses a value that was cast from a
// number outside it.
template <class Enum, std::size_t count>
const char* enumerator_name(Enum value, const char* const (&names)[count], const char* what) {
  const auto index = static_cast<std::size_t>(value);
  if (index >= count) fail<ArgumentError>("%d is not a %s", static_cast<int>(value), what);
  return names[index];
}

inline const char* padding_mode_name(PaddingMode mode) {
  return enumerator_name(mode, {"constant", "edge", "reflect", "symmetric"}, "PaddingMode");
}

inline const char* interpolation_name(Filter filter) {
  return enumerator_name(filter, {"nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"},
                         "Filter");
}

inline void check_between(const StepInfo& step, const char* key, double value, double low,
                          double high) {
  if (!is_finite(value) || value < low || value > high) {
    fail<ArgumentError>("%s has %s %g: it must be from %.10g to %.10g", step.name, key, value, low,
                        high);
  }
}

// For a step that acts with probability `p`, and otherwise draws nothing.
inline void check_chance(StepInfo& step, double p) {
  if (!is_finite(p) || p < 0 || p > 1) {
    fail<ArgumentError>("%s has p = %g: it must be from 0 to 1", step.name, p);
  }
  step.is_random = p > 0 && p < 1;
}

inline void check_padding(const StepInfo& step, const Padding& padding) {
  const auto [least, most] =
      std::minmax({padding.left, padding.top, padding.right, padding.bottom});
  if (least < 0 || most > max_side) {
    fail<ArgumentError>("%s has padding (%d, %d, %d, %d): each must be from 0 to %d", step.name,
                        padding.left, padding.top, padding.right, padding.bottom, max_side);
  }
}

// The `sign_` functions check an option, and add it to the step's signature.

inline void sign_size(StepInfo& step, Size size) {
  check_size(size, step.name);
  step.options.add("width", {1.0 * size.width}).add("height", {1.0 * size.height});
}

inline void sign_padding(StepInfo& step, const Padding& padding) {
  check_padding(step, padding);
  step.options.add("padding", {1.0 * padding.left, 1.0 * padding.top, 1.0 * padding.right,
                               1.0 * padding.bottom});
}

inline void sign_fill(StepInfo& step, Fill fill) {
  const std::uint8_t* levels = fill.levels;
  step.options.add("fill", {1.0 * levels[0], 1.0 * levels[1], 1.0 * levels[2], 1.0 * levels[3]});
  step.fills_in_colour = levels[0] != levels[1] || levels[1] != levels[2];
}

inline void sign_border(StepInfo& step, PaddingMode mode, Fill fill) {
  step.options.add("padding_mode", padding_mode_name(mode));
  if (mode == PaddingMode::constant) sign_fill(step, fill);
}

inline void sign_interpolation(StepInfo& step, Filter filter, const std::vector<Filter>& choices) {
  std::string names;
  for (const Filter choice : choices) {
    names.append(names.empty() ? "" : "|").append(interpolation_name(choice));
  }
  step.options.add("interpolation", names.empty() ? interpolation_name(filter) : names);
}

// From a stream of its own, so that having a choice changes no other draw.
inline Filter draw_interpolation(Filter filter, const std::vector<Filter>& choices, Rng rng) {
  return choices.empty() ? filter : choices[rng.stream(0).below(choices.size())];
}

enum class LowEnd { above_zero, zero_or_more };

// For a range of factors.
inline void sign_range(StepInfo& step, const char* key, Range range,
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

}  // namespace detail
LANEFEED_END_NAMESPACE
