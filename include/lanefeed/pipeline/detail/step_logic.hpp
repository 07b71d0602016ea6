// What a pipeline needs to know of a step. Each file in steps/ makes one, in its `define_step`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "lanefeed/core/rng.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"
#include "lanefeed/pipeline/detail/signature.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// What is known of a step, or of a list of steps, before any draw.
struct StepTraits {
  std::size_t most_ops = 1;
  std::size_t depth = 1;            // of steps within steps
  bool is_random = true;            // whether the Rng may matter to it
  bool takes_four_channels = true;  // of a decoded image
  bool fills_in_colour = false;
  bool takes_masks = true;
  bool normalizes = false;
  bool takes_floats = false;           // whether it may follow Normalize
  const char* needs_floats = nullptr;  // if it must, the reason
  int channels = 0;                    // of its output, if it settles them
};

struct StepInfo : StepTraits {
  StepInfo(const char* step_name, std::uint32_t step_key) : name(step_name), key(step_key) {}

  // The key follows from the name, by FNV-1a. Its top bit keeps it apart from the first ten steps',
  // which are numbered.
  explicit StepInfo(const char* step_name) : name(step_name), key(0x811c9dc5) {
    for (const char* letter = name; *letter != '\0'; ++letter) {
      key = (key ^ static_cast<std::uint8_t>(*letter)) * 0x01000193;
    }
    key |= 0x80000000;
  }

  const char* name;
  std::uint32_t key;                     // of its random streams, so it never changes
  Signature options;                     // saved states hold their hash
  std::vector<std::vector<Step>> views;  // empty, except in the step Views
};

class StepLogic : public StepInfo {
 public:
  explicit StepLogic(StepInfo info) : StepInfo(std::move(info)) {}
  StepLogic(const StepLogic&) = delete;
  StepLogic& operator=(const StepLogic&) = delete;
  virtual ~StepLogic() = default;

  // Draws for an image of `ops.output_size()`, and appends at most `most_ops`.
  virtual void expand(OpList& ops, Rng rng) const = 0;

  // The output's size, where what is known of the input's settles it.
  virtual std::optional<Size> output_size(std::optional<Size> input) const = 0;
};

// Three kinds of `output_size`.
struct SameSize {
  std::optional<Size> operator()(std::optional<Size> input) const { return input; }
};
struct FixedSize {
  std::optional<Size> size;
  std::optional<Size> operator()(std::optional<Size> /*input*/) const { return size; }
};
inline constexpr FixedSize varying_size = {};

// A step from its two functions.
template <class Expand, class OutputSize = SameSize>
StepPointer make_step(StepInfo info, Expand expand, OutputSize output_size = {}) {
  struct Logic final : StepLogic {
    Logic(StepInfo&& about, Expand&& first, OutputSize&& second)
        : StepLogic(std::move(about)), draw(std::move(first)), settle(std::move(second)) {}

    void expand(OpList& ops, Rng rng) const override { draw(ops, rng); }
    std::optional<Size> output_size(std::optional<Size> input) const override {
      return settle(input);
    }

    Expand draw;
    OutputSize settle;
  };
  const StepLogic* logic = new Logic(std::move(info), std::move(expand), std::move(output_size));
  return StepPointer(logic);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
