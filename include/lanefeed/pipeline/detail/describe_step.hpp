// Makes a step's StepInfo from the list of options in its `visit_options`.
//
// Saved states hold a hash of the signature. So an option that is added to a released step must be
// left out of it while it has its default.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "lanefeed/pipeline/detail/step_checks.hpp"
#include "lanefeed/pipeline/detail/step_sequence.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t max_steps_within = 256;
inline constexpr std::size_t max_step_depth = 8;

// Adds each option to the signature. No number may be NaN or infinite.
class OptionSigner {
 public:
  explicit OptionSigner(StepInfo& step) : step_(step) {}

  void operator()(const char* key, double value) { add(key, {value}); }
  void operator()(const char* key, int value) { add(key, {1.0 * value}); }
  void operator()(const char* key, bool value) { step_.options.add(key, value ? "true" : "false"); }
  void operator()(const char* key, const std::string& text) { step_.options.add(key, text); }
  void operator()(const char* key, Range range) { add(key, {range.low, range.high}); }
  void operator()(const char* key, Point point) { add(key, {point.x, point.y}); }
  void operator()(const char* /*key*/, const Padding& padding) { sign_padding(step_, padding); }
  void operator()(const char* /*key*/, Fill fill) { sign_fill(step_, fill); }
  void operator()(const char* key, Filter value) {
    step_.options.add(key, interpolation_name(value));
  }
  void operator()(const char* key, PaddingMode mode) {
    step_.options.add(key, padding_mode_name(mode));
  }

  void operator()(const char* /*key*/, Filter filter, const std::vector<Filter>& choices) {
    sign_interpolation(step_, filter, choices);
  }

  void operator()(const char* key, const Numbers& numbers) {
    if (!numbers.empty()) add(key, Span<const double>(numbers.begin(), numbers.size()));
  }

  template <class T>
  void operator()(const char* key, const std::optional<T>& value) {
    if (value) (*this)(key, *value);
  }

  // An enumeration that has `option_names`.
  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  void operator()(const char* key, Enum value) {
    const Span<const char* const> names = option_names(StepTag(), value);
    const auto index = static_cast<std::size_t>(value);
    if (index >= names.size()) {
      fail<ArgumentError>("%s has %s %d, which names nothing", step_.name, key,
                          static_cast<int>(value));
    }
    step_.options.add(key, names[index]);
  }

  // The steps within a step, which takes on their traits. It may run each of them once.
  void operator()(const char* /*key*/, const std::vector<Step>& steps) {
    if (steps.size() > max_steps_within) {
      fail<ArgumentError>("%s holds %zu steps: the limit is %zu", step_.name, steps.size(),
                          max_steps_within);
    }
    const StepSequence within(steps);
    step_.most_ops = 0;
    step_.is_random = false;
    step_.takes_four_channels = step_.takes_floats = true;
    for (std::size_t i = 0; i < within.size(); ++i) take_on(within[i]);
    if (step_.depth > max_step_depth) {
      fail<ArgumentError>("%s nests steps %zu deep: the limit is %zu", step_.name, step_.depth,
                          max_step_depth);
    }
  }

 private:
  void add(const char* key, std::initializer_list<double> numbers) {
    add(key, Span<const double>(numbers.begin(), numbers.size()));
  }

  void add(const char* key, Span<const double> numbers) {
    for (const double number : numbers) {
      if (!is_finite(number)) {
        fail<ArgumentError>("%s has %g in %s: it must be finite", step_.name, number, key);
      }
    }
    step_.options.add_list(key, numbers);
  }

  void take_on(const StepLogic& inner) {
    if (!inner.views.empty()) {
      fail<ArgumentError>("%s cannot hold Views, which must be the pipeline's last step",
                          step_.name);
    }
    if (inner.normalizes || inner.channels == 1) {
      fail<ArgumentError>("%s cannot hold %s, which changes the output's %s: put that after it",
                          step_.name, inner.name, inner.normalizes ? "type" : "channels");
    }
    step_.most_ops += inner.most_ops;
    step_.depth = std::max(step_.depth, inner.depth + 1);
    step_.is_random = step_.is_random || inner.is_random;
    step_.takes_four_channels = step_.takes_four_channels && inner.takes_four_channels;
    step_.fills_in_colour = step_.fills_in_colour || inner.fills_in_colour;
    step_.takes_masks = step_.takes_masks && inner.takes_masks;
    step_.takes_floats = step_.takes_floats && inner.takes_floats;
    if (inner.needs_floats != nullptr) step_.needs_floats = inner.needs_floats;
    step_.options.add_call(inner.name, inner.options);
  }

  StepInfo& step_;
};

// Unless it says otherwise, such a step is random, draws one op, and takes 1 or 3 channels.
template <class Options>
StepInfo describe_step(const char* name, Options step) {
  StepInfo info(name);
  info.takes_four_channels = false;
  OptionSigner signer(info);
  visit_options(step, signer);
  return info;
}

// Checks that `range` is in order, and within `limits`.
inline Range checked(const StepInfo& step, const char* key, Range range, Range limits) {
  if (range.low < limits.low || range.low > range.high || range.high > limits.high) {
    fail<ArgumentError>("%s has %s from %g to %g: it needs %g <= low <= high <= %g", step.name, key,
                        range.low, range.high, limits.low, limits.high);
  }
  return range;
}

// From two numbers, or from one, which is the range's only number.
inline Range as_range(const StepInfo& step, const char* key, const Numbers& numbers) {
  if (numbers.size() != 1 && numbers.size() != 2) {
    fail<ArgumentError>("%s has %zu numbers as %s: give one, or (low, high)", step.name,
                        numbers.size(), key);
  }
  return {numbers[0], numbers[numbers.size() - 1]};
}

// From two numbers, or from one, which is how far the range reaches to either side of `middle`.
inline Range as_range_around(const StepInfo& step, const char* key, const Numbers& numbers,
                             double middle) {
  const Range range = as_range(step, key, numbers);
  return numbers.size() == 2 ? range : Range{middle - range.low, middle + range.low};
}

// As torch's uniform_, which works in float32.
inline double uniform_float(Rng& rng, Range range) {
  const auto low = static_cast<float>(range.low);
  const float share = static_cast<float>(rng.bits() >> 40) * 0x1p-24F;
  return static_cast<double>(low + unfused(share * (static_cast<float>(range.high) - low)));
}

// From `low` to `high`, with both.
inline int uniform_int(Rng& rng, int low, int high) {
  return low + static_cast<int>(rng.below(static_cast<std::uint64_t>(high - low) + 1));
}

inline bool coin(Rng& rng) { return (rng.bits() & 1) != 0; }

// Fills `order` with the numbers from 0, in any order with the same chance.
inline void draw_order(Rng& rng, Span<std::uint8_t> order) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t place = rng.below(i + 1);
    order[i] = order[place];
    order[place] = static_cast<std::uint8_t>(i);
  }
}

// A step that draws its ops with probability `p`.
template <class Expand>
StepPointer make_chance_step(StepInfo info, double p, Expand expand) {
  check_chance(info, p);
  return make_step(info, [p, expand](OpList& ops, Rng rng) {
    if (rng.uniform() < p) expand(ops);
  });
}

}  // namespace detail
LANEFEED_END_NAMESPACE
