// Draws, checks and runs all the views of one sample.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/pipeline/detail/executor.hpp"
#include "lanefeed/pipeline/detail/pipeline_definition.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// An image that is decoded to its ids must keep them.
inline void check_keeps_ids(const OpList& ops) {
  for (const Op& op : ops) {
    const bool resamples =
        op.role == OpRole::warp || (op.role == OpRole::resize && op.frame.input != op.frame.output);
    if (op.role == OpRole::recolor || (resamples && op.report().interpolation != Filter::nearest)) {
      fail<ArgumentError>(
          "%s would change the ids that color index decodes: use only steps that move pixels, with "
          "nearest, or give the mask to run_mask of its image's plan",
          op.step_name);
    }
  }
}

// Refuses a wrong slot, and returns the channels that the first op sees.
inline int check_run(const PipelineDefinition& definition, const OpList& ops, int source_channels,
                     const AnyTensorView& slot) {
  if (definition.options.decode.color == Color::index) check_keeps_ids(ops);
  check_slot(ops, definition.output_channels(source_channels), slot);
  return definition.first_channels(source_channels, slot.channels());
}

// How many ops at the start of every view can run once for all: those of the steps before Views,
// as far as they work on bytes.
inline std::size_t count_shared_ops(Span<PlannedView> views, std::size_t shared_steps) {
  for (const PlannedView& view : views) {
    if (view.channels != views[0].channels) return 0;
  }
  const OpList& ops = views[0].ops;
  std::size_t count = 0;
  while (count < ops.size() && ops[count].step < shared_steps &&
         ops[count].role != OpRole::normalize) {
    ++count;
  }
  return count;
}

// `image` is the executor's open image, or all the pixels of one.
template <class Source>
void run_views(const PipelineDefinition& definition, const Source& image, Rng rng,
               Executor& executor, Span<const AnyTensorView> slots) {
  const std::size_t count = definition.view_count();
  if (slots.size() != count) {
    fail<ArgumentError>("the pipeline needs a slot for each of %zu views, but got %zu", count,
                        slots.size());
  }
  std::vector<PlannedView>& views = executor.blank_views(count);
  const auto plan = [&](const PipelineDefinition& part, const AnyTensorView& slot) {
    PlannedView& view = views.emplace_back(image.size(), slot);
    part.expand(view.ops, rng);
    plan_windows(view.ops, definition.options.decode.max_pixels);
    view.channels = check_run(part, view.ops, image.channels(), slot);
  };
  if (definition.views.empty()) plan(definition, slots[0]);
  for (std::size_t i = 0; i < definition.views.size(); ++i) {
    for_view(i, [&] { plan(*definition.views[i], slots[i]); });
  }
  executor.run(views, count_shared_ops(views, definition.steps.size()), image, definition.options);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
