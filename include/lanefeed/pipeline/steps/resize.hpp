// The step Resize.
#pragma once

#include <optional>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/kernels/filter.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Resizes to a size, or so that the shorter side has a length. The longer side is then
/// truncated, and if it is above `max_size` the image shrinks further to meet that.
struct Resize {
  explicit Resize(int shorter, Filter filter = Filter::bilinear,
                  std::optional<int> longest = std::nullopt)
      : shorter_side(shorter), interpolation(filter), max_size(longest) {}
  explicit Resize(Size exact, Filter filter = Filter::bilinear)
      : size(exact), interpolation(filter) {}

  /// Set `size` alone; or `shorter_side`, `max_size` or both. `max_size` alone is the length of
  /// the longer side.
  std::optional<Size> size;
  std::optional<int> shorter_side;
  Filter interpolation;
  std::optional<int> max_size;
};

namespace detail {

StepPointer define_step(StepTag tag, const Resize& step);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_STEP_DEFINITIONS

#include <algorithm>
#include <cstdint>

#include "lanefeed/pipeline/detail/ops/resize.hpp"
#include "lanefeed/pipeline/detail/step_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The size whose sides have the lengths that Resize is given. `step` is for the error.
inline Size fitted(Size input, std::optional<int> shorter_side, std::optional<int> max_size,
                   const StepInfo& step) {
  std::int64_t shorter = std::min(input.width, input.height);
  std::int64_t longer = std::max(input.width, input.height);
  if (shorter_side) {
    longer = *shorter_side * longer / shorter;
    shorter = *shorter_side;
  }
  if (max_size && (longer > *max_size || !shorter_side)) {
    shorter = *max_size * shorter / longer;
    longer = *max_size;
  }
  if (shorter < 1 || longer > max_side) {
    fail<ArgumentError>(
        "%s(%s) of a %dx%d image gives sides of %lld and %lld: each must be from 1 to %d",
        step.name, step.options.text().c_str(), input.width, input.height,
        static_cast<long long>(shorter), static_cast<long long>(longer), max_side);
  }
  const Size tall = {static_cast<int>(shorter), static_cast<int>(longer)};
  return input.width <= input.height ? tall : Size{tall.height, tall.width};
}

LANEFEED_INLINE StepPointer define_step(StepTag /*tag*/, const Resize& step) {
  StepInfo info("Resize", 1);
  info.is_random = false;
  if (step.size.has_value() == (step.shorter_side || step.max_size)) {
    fail<ArgumentError>("Resize takes either a size, or shorter_side, max_size or both");
  }
  const auto sign_length = [&](const char* key, std::optional<int> length) {
    if (!length) return;
    if (*length < 1 || *length > max_side) {
      fail<ArgumentError>("Resize has %s %d: a size must be from 1 to %d", key, *length, max_side);
    }
    info.options.add(key, {1.0 * *length});
  };
  if (step.size) sign_size(info, *step.size);
  sign_length("shorter_side", step.shorter_side);
  sign_length("max_size", step.max_size);
  if (step.shorter_side && step.max_size && *step.max_size <= *step.shorter_side) {
    fail<ArgumentError>("Resize has max_size %d: it must be above the shorter side, %d",
                        *step.max_size, *step.shorter_side);
  }
  info.options.add("interpolation", interpolation_name(step.interpolation));

  const auto resized = [step, info](std::optional<Size> input) -> std::optional<Size> {
    if (step.size || !input) return step.size;
    return fitted(*input, step.shorter_side, step.max_size, info);
  };
  const auto expand = [resized, filter = step.interpolation](OpList& ops, Rng /*rng*/) {
    add_resize(ops, *resized(ops.output_size()), filter);
  };
  return make_step(info, expand, resized);
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
