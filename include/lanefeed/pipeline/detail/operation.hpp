// What planning and running need to know of a step. A new kind of step derives from this.
#pragma once

#include <cstdint>
#include <optional>

#include "lanefeed/pipeline/detail/border.hpp"
#include "lanefeed/pipeline/detail/signature.hpp"
#include "lanefeed/pipeline/draw.hpp"
#include "lanefeed/pipeline/steps.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// These numbers key the random streams, so they never change.
enum class StepKind : std::uint32_t {
  resize = 1,
  center_crop = 2,
  random_crop = 3,
  random_resized_crop = 4,
  horizontal_flip = 5,
  vertical_flip = 6,
  normalize = 7,
  lambda = 8,
  resize_keep_ratio = 9,
  trim_border = 10,
};

// The Draw that changes nothing.
inline Draw identity(Size size) {
  return {size, {0, 0, size.width, size.height}, size, Flip::none};
}

inline bool resizes(const Draw& draw) { return draw.output != draw.crop.size(); }

// A step either is wholly described by its Draw, and can then be fused with its neighbours, or
// works on the pixels of the whole image through one of the two functions.
class Operation {
 public:
  Operation(StepKind step_kind, const char* step_name) : kind(step_kind), name(step_name) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  // A Draw that resizes neither pads nor flips.
  virtual Draw draw(Size input, Rng /*rng*/) const { return identity(input); }

  // The output's size, where what is known of the input's settles it.
  virtual std::optional<Size> output_size(std::optional<Size> input) const { return input; }

  bool needs_pixels() const { return change || transform; }

  StepKind kind;
  const char* name;
  Signature options;
  Border border;
  std::optional<Normalize> normalize;
  Lambda::InPlace change;
  Lambda::Transform transform;
};

// On the bits, since a caller's -ffast-math folds comparisons with NaN.
inline bool is_finite(double value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return (bits >> 52 & 0x7ff) != 0x7ff;
}

inline void add_size(Signature& signature, Size size) {
  signature.add("width", {1.0 * size.width}).add("height", {1.0 * size.height});
}

// The name of an enumerator, from a list in their order. Refuses a value that was cast from a
// number outside it.
template <class Enum, std::size_t count>
const char* enumerator_name(Enum value, const char* const (&names)[count], const char* what) {
  const auto index = static_cast<std::size_t>(value);
  if (index >= count) fail<ArgumentError>("%d is not a %s", static_cast<int>(value), what);
  return names[index];
}

}  // namespace detail
LANEFEED_END_NAMESPACE
