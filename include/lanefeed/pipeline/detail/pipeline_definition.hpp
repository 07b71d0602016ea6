// The checked, immutable contents of a Pipeline, which its Plans share.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/pipeline/detail/step_sequence.hpp"
#include "lanefeed/pipeline/draw.hpp"
#include "lanefeed/pipeline/options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct PipelineDefinition {
  PipelineDefinition(Span<const Step> list, PipelineOptions pipeline_options)
      : options(std::move(pipeline_options)), steps(within_limit(list)) {
    std::size_t most_ops = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      append(steps[i]);
      most_ops += steps[i].most_ops;
    }
    if (most_ops > max_ops) {
      fail<ArgumentError>("a pipeline's steps may expand into %zu ops: the limit is %zu", most_ops,
                          max_ops);
    }
    sign_options();
  }

  // Drawing: appends each step's ops.
  void expand(OpList& ops, Rng rng) const {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      ops.begin_step(i, steps[i].name);
      steps.expand(i, ops, rng);
    }
  }

  // Of the result, from an image that has `source`.
  int output_channels(int source) const { return final_channels != 0 ? final_channels : source; }

  // Those that the first step sees. A grey image counts as RGB if it is to become that, or if a
  // step is to make it grey. Refuses an image that some draw could not take.
  int first_channels(int source, int slot) const {
    if (source == 4 && refuses_four_channels != nullptr) {
      fail<ArgumentError>("%s takes 1 or 3 channels, but the image has 4", refuses_four_channels);
    }
    const int grey = final_channels != 0 ? channels_of(options.decode.color) : slot;
    const int channels = source == 1 ? grey : source;
    if (channels == 1 && fills_in_colour != nullptr) refuse_colour(fills_in_colour);
    return channels;
  }

  PipelineOptions options;
  StepSequence steps;
  std::optional<Size> output_size;
  bool normalizes = false;
  int final_channels = 0;  // if a step settles them
  // The names of the first steps that do so, if any.
  const char* fills_in_colour = nullptr;
  const char* refuses_four_channels = nullptr;
  Signature signature;

 private:
  static Span<const Step> within_limit(Span<const Step> list) {
    if (list.size() > max_steps) {
      fail<ArgumentError>("a pipeline has %zu steps: the limit is %zu", list.size(), max_steps);
    }
    return list;
  }

  [[noreturn]] static void refuse_colour(const char* step) {
    fail<ArgumentError>("%s has a colour as its fill, but the output is grey", step);
  }

  void append(const StepLogic& step) {
    if (normalizes && !step.takes_floats) {
      fail<ArgumentError>(
          "%s follows Normalize: only flips and erasing may, since the steps work on uint8",
          step.name);
    }
    if (!normalizes && step.needs_floats != nullptr) {
      fail<ArgumentError>("%s must follow Normalize, since %s", step.name, step.needs_floats);
    }
    if (step.fills_in_colour && final_channels == 1) refuse_colour(step.name);
    if (step.fills_in_colour && final_channels == 0 && !fills_in_colour)
      fills_in_colour = step.name;
    if (!step.takes_four_channels && !refuses_four_channels) refuses_four_channels = step.name;
    if (step.channels != 0) final_channels = step.channels;
    normalizes = normalizes || step.normalizes;
    output_size = step.output_size(output_size);
    signature.add_call(step.name, step.options);
  }

  void sign_options() {
    check_pillow(options.pillow);
    signature.add("pillow", {1.0 * static_cast<int>(options.pillow)});
    if (options.channel_order == ChannelOrder::bgr) signature.add("channel_order", "bgr");
    if (options.decode.color == Color::gray) signature.add("color", "gray");
    if (options.decode.color == Color::index) signature.add("color", "index");
    if (options.decode.exif_orientation) signature.add("exif_orientation", "true");
    if (options.decode.accept_truncated) signature.add("accept_truncated", "true");
    if (options.decode.scaled_jpeg) signature.add("scaled_jpeg", "true");
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
