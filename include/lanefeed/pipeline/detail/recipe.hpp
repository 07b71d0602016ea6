// The checked, immutable contents of a Pipeline, which its Plans share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/pipeline/detail/operation.hpp"
#include "lanefeed/pipeline/options.hpp"
#include "lanefeed/pipeline/step.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool is_grey(const Fill& fill) {
  return fill.levels[0] == fill.levels[1] && fill.levels[1] == fill.levels[2];
}

struct Recipe {
  Recipe(Span<const Step> steps, PipelineOptions pipeline_options)
      : options(std::move(pipeline_options)) {
    if (steps.size() > max_steps) {
      fail<ArgumentError>("a pipeline has %zu steps: the limit is %zu", steps.size(), max_steps);
    }
    for (const Step& step : steps) append(step.operation_);
    sign_options();
  }

  const Operation& operator[](std::size_t step) const { return *operations[step]; }

  PipelineOptions options;
  std::vector<std::shared_ptr<const Operation>> operations;
  // A step's stream is keyed by its kind and by how many of that kind precede it. So adding a
  // step of another kind leaves its draws as they were.
  std::vector<std::uint64_t> streams;
  std::optional<Normalize> normalize;
  std::optional<Size> output_size;
  bool pads_in_colour = false;
  Signature signature;

 private:
  void append(const std::shared_ptr<const Operation>& operation) {
    const StepKind kind = operation->kind;
    if (normalize && kind != StepKind::horizontal_flip && kind != StepKind::vertical_flip) {
      fail<ArgumentError>("%s follows Normalize: only flips may, since the steps work on uint8",
                          operation->name);
    }
    const auto earlier = std::count_if(operations.begin(), operations.end(),
                                       [&](const auto& other) { return other->kind == kind; });
    streams.push_back(static_cast<std::uint64_t>(kind) << 32 | static_cast<std::uint64_t>(earlier));
    operations.push_back(operation);
    if (operation->normalize) normalize = operation->normalize;
    output_size = operation->output_size(output_size);
    pads_in_colour = pads_in_colour || !is_grey(operation->border.fill);
    signature.add_call(operation->name, operation->options);
  }

  void sign_options() {
    check_pillow(options.pillow);
    signature.add("pillow", {1.0 * static_cast<int>(options.pillow)});
    if (options.channel_order == ChannelOrder::bgr) signature.add("channel_order", "bgr");
    if (options.decode.color == Color::gray) signature.add("color", "gray");
    if (options.decode.exif_orientation) signature.add("exif_orientation", "true");
    if (options.decode.accept_truncated) signature.add("accept_truncated", "true");
    if (options.decode.scaled_jpeg) signature.add("scaled_jpeg", "true");
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
