#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "lanefeed/pipeline/detail/boxes.hpp"
#include "lanefeed/pipeline/detail/masks.hpp"
#include "lanefeed/pipeline/detail/pipeline_definition.hpp"
#include "lanefeed/pipeline/detail/planner.hpp"
#include "lanefeed/pipeline/detail/run_views.hpp"
#include "lanefeed/pipeline/detail/step_draws.hpp"
#include "lanefeed/pipeline/detail/workspace_access.hpp"
#include "lanefeed/pipeline/plan.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Plan::Plan(std::shared_ptr<const detail::PipelineDefinition> definition,
                           Size source, Rng rng)
    : definition_(std::move(definition)), ops_(source), step_count_(definition_->steps.size()) {
  definition_->expand(ops_, rng);
  detail::plan_windows(ops_, definition_->options.decode.max_pixels);
  detail::sum_up_steps(ops_, {draws_, step_count_});
}

LANEFEED_INLINE std::vector<DrawnOp> Plan::ops() const {
  std::vector<DrawnOp> list;
  list.reserve(ops_.size());
  for (const detail::Op& op : ops_) list.push_back(op.report());
  return list;
}

LANEFEED_INLINE Point Plan::map(Point point) const {
  for (const detail::Op& op : ops_) point = op.map(point);
  return point;
}

LANEFEED_INLINE Box Plan::map(Box box) const {
  detail::Bounds bounds = {{std::min(box.left, box.right), std::min(box.top, box.bottom)},
                           {std::max(box.left, box.right), std::max(box.top, box.bottom)}};
  for (const detail::Op& op : ops_) bounds = detail::moved_bounds(op, bounds);
  return detail::box_of(bounds);
}

LANEFEED_INLINE void Plan::map_boxes(Span<Box> boxes, Clamping clamping) const {
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const auto left = static_cast<double>(boxes[i].left);
    const auto top = static_cast<double>(boxes[i].top);
    const auto right = static_cast<double>(boxes[i].right);
    const auto bottom = static_cast<double>(boxes[i].bottom);
    if (left <= right && top <= bottom && std::isfinite(right - left + bottom - top)) continue;
    detail::fail<ArgumentError>(
        "box %zu is (%g, %g, %g, %g): a box is its corners, as finite (left, top, right, bottom), "
        "and not (x, y, width, height)",
        i, left, top, right, bottom);
  }
  detail::map_boxes(ops_, boxes, clamping == Clamping::each_step);
}

LANEFEED_INLINE void Plan::run(ImageView<const std::uint8_t> window, Workspace& workspace,
                               const AnyTensorView& slot) const {
  const Rect wanted = source_window();
  if (window.size() != wanted.size()) {
    detail::fail<ArgumentError>(
        "the plan reads %dx%d at (%d, %d), but got %dx%d pixels: give just its source_window()",
        wanted.width, wanted.height, wanted.x, wanted.y, window.width(), window.height());
  }
  const detail::WorkspaceClaim executor(workspace);
  executor->run(ops_, window, check(window.channels(), slot), definition_->options, slot);
}

LANEFEED_INLINE void Plan::run(Bytes encoded, Workspace& workspace,
                               const AnyTensorView& slot) const {
  const detail::WorkspaceClaim executor(workspace);
  const detail::Executor::OpenImage image(*executor, encoded, definition_->options.decode);
  detail::check_source(ops_, image.size());
  executor->run(ops_, image, check(image.channels(), slot), definition_->options, slot);
}

template <class Mask>
void Plan::follow(const Mask& mask, Workspace& workspace, ImageView<std::uint8_t> slot) const {
  const detail::WorkspaceClaim executor(workspace);
  detail::MaskRun masks(*definition_, *executor, 1);
  masks.add_view(ops_, slot);
  masks.run(mask);
}

LANEFEED_INLINE void Plan::run_mask(Bytes encoded, Workspace& workspace,
                                    ImageView<std::uint8_t> slot) const {
  follow(encoded, workspace, slot);
}

LANEFEED_INLINE void Plan::run_mask(ImageView<const std::uint8_t> ids, Workspace& workspace,
                                    ImageView<std::uint8_t> slot) const {
  follow(ids, workspace, slot);
}

LANEFEED_INLINE int Plan::check(int source_channels, const AnyTensorView& slot) const {
  return detail::check_run(*definition_, ops_, source_channels, slot);
}

LANEFEED_END_NAMESPACE
