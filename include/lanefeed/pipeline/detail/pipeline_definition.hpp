// The checked, immutable contents of a Pipeline, which its Plans share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/pipeline/detail/step_sequence.hpp"
#include "lanefeed/pipeline/draw.hpp"
#include "lanefeed/pipeline/options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Calls `action`, and names the view in any ArgumentError.
template <class Action>
void for_view(std::size_t view, Action action) {
  try {
    action();
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("view %zu: %s", view, error.what());
  }
}

// A step whose augmenting is timed. Views that have the same step at the same place share one.
struct TimedStep {
  const char* name;
  std::size_t place;
};

// One that ends with Views holds a definition for each view: its own steps, and then the view's.
struct PipelineDefinition {
  PipelineDefinition(StepSequence list, PipelineOptions pipeline_options)
      : options(std::move(pipeline_options)), steps(std::move(list)) {
    const bool has_views = steps.size() > 0 && !steps[steps.size() - 1].views.empty();
    const StepPointer last = has_views ? steps.take_last() : nullptr;
    append_steps();
    time_steps(*this);
    if (last) define_views(*last);
    sign_options();
  }

  // Drawing: appends each step's ops.
  void expand(OpList& ops, Rng rng) const {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      ops.begin_step(i, steps[i].name, timers_[i]);
      steps.expand(i, ops, rng);
    }
  }

  // The number of outputs for a sample.
  std::size_t view_count() const { return views.empty() ? 1 : views.size(); }

  // Of the result, from an image that has `source`.
  int output_channels(int source) const { return final_channels != 0 ? final_channels : source; }

  // Those that the first step sees. A grey image counts as RGB if it is to become that, or if a
  // step is to make it grey, and so does one of four channels that is to become RGB. Refuses an
  // image that some draw could not take.
  int first_channels(int source, int slot) const {
    if (source == 4 && slot == 3) return 3;
    if (source == 4 && refuses_four_channels != nullptr) {
      fail<ArgumentError>("%s takes 1 or 3 channels, but the image has 4", refuses_four_channels);
    }
    const int grey = final_channels != 0 ? channels_of(options.decode.color) : slot;
    const int channels = source == 1 ? grey : source;
    if (channels == 1 && fills_in_colour != nullptr) refuse_colour(fills_in_colour);
    return channels;
  }

  void check_takes_masks() const {
    for (const auto& view : views) view->check_steps_take_masks();
    check_steps_take_masks();
  }

  PipelineOptions options;
  StepSequence steps;                                            // without Views
  std::vector<std::shared_ptr<const PipelineDefinition>> views;  // empty without Views
  std::vector<TimedStep> timed_steps;
  std::optional<Size> output_size;
  bool normalizes = false;
  int final_channels = 0;  // if a step settles them
  // The names of the first steps that do so, if any.
  const char* fills_in_colour = nullptr;
  const char* refuses_four_channels = nullptr;
  Signature signature;

 private:
  [[noreturn]] static void refuse_colour(const char* step) {
    fail<ArgumentError>("%s has a colour as its fill, but the output is grey", step);
  }

  void check_steps_take_masks() const {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].takes_masks) continue;
      fail<ArgumentError>(
          "a mask cannot follow %s(%s), since a Lambda may move pixels: give the Lambda on_mask as "
          "skip if it moves none, or as apply to have it called on the mask too",
          steps[i].name, steps[i].options.text().c_str());
    }
  }

  void append_steps() {
    if (steps.size() > max_steps) {
      fail<ArgumentError>("a pipeline has %zu steps: the limit is %zu", steps.size(), max_steps);
    }
    std::size_t most_ops = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      append(steps[i]);
      most_ops += steps[i].most_ops;
    }
    if (most_ops > max_ops) {
      fail<ArgumentError>("a pipeline's steps may expand into %zu ops: the limit is %zu", most_ops,
                          max_ops);
    }
  }

  void append(const StepLogic& step) {
    if (!step.views.empty()) {
      fail<ArgumentError>("Views must be the last step: put the steps that follow into each view");
    }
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

  static Signature sign_view(const StepSequence& view) {
    Signature list;
    for (std::size_t i = 0; i < view.size(); ++i) {
      if (!view[i].views.empty()) fail<ArgumentError>("Views cannot hold another Views");
      list.add_call(view[i].name, view[i].options);
    }
    return list;
  }

  // Equal views in a row are named once, with their number.
  static Signature sign_views(const std::vector<std::vector<Step>>& lists) {
    Signature all;
    for (std::size_t first = 0, end = 0; first < lists.size(); first = end) {
      Signature list = sign_view(StepSequence(lists[first]));
      while (end < lists.size() && sign_view(StepSequence(lists[end])).hash() == list.hash()) ++end;
      if (end - first > 1) list.add("times", {static_cast<double>(end - first)});
      all.add_call("View", list);
    }
    return all;
  }

  void define_views(const StepLogic& step) {
    signature.add_call(step.name, sign_views(step.views));
    for (std::size_t i = 0; i < step.views.size(); ++i) {
      const StepSequence own(step.views[i]);
      for_view(i, [&] {
        const std::uint64_t stream = std::uint64_t{step.key} << 32 | i;
        auto view = std::make_shared<PipelineDefinition>(steps.followed_by(own, stream), options);
        view->signature.add("view", {static_cast<double>(i)})
            .add("shared_steps", {static_cast<double>(steps.size())});
        time_steps(*view);
        views.push_back(std::move(view));
      });
    }
    output_size = views[0]->output_size;
    final_channels = views[0]->final_channels;
    for (const auto& view : views) {
      if (view->output_size != output_size) output_size.reset();
      normalizes = normalizes || view->normalizes;
    }
  }

  // Gives each step of `part` its place in `timed_steps`, or `max_steps` once those are taken.
  void time_steps(PipelineDefinition& part) {
    for (std::size_t i = 0; i < part.steps.size(); ++i) {
      const char* const name = part.steps[i].name;
      std::size_t timer = 0;
      while (timer < timed_steps.size() &&
             (timed_steps[timer].place != i || std::string_view(timed_steps[timer].name) != name)) {
        ++timer;
      }
      if (timer == timed_steps.size() && timer < max_steps) timed_steps.push_back({name, i});
      part.timers_[i] = static_cast<std::uint8_t>(timer);
    }
  }

  void sign_options() {
    check_pillow(options.pillow);
    // Saved states know every Pillow before 13 as 12.
    signature.add("pillow", {options.pillow == Pillow::v13 ? 13.0 : 12.0});
    if (options.channel_order == ChannelOrder::bgr) signature.add("channel_order", "bgr");
    if (options.decode.color == Color::gray) signature.add("color", "gray");
    if (options.decode.color == Color::index) signature.add("color", "index");
    if (options.decode.exif_orientation) signature.add("exif_orientation", "true");
    if (options.decode.accept_truncated) signature.add("accept_truncated", "true");
    if (options.decode.scaled_jpeg) signature.add("scaled_jpeg", "true");
    if (options.mask_fill != 0) signature.add("mask_fill", {1.0 * options.mask_fill});
    if (options.mask_nearest != Nearest::torch) signature.add("mask_nearest", "pillow");
  }

  std::uint8_t timers_[max_steps] = {};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
