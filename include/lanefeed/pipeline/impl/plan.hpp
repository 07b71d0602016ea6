#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "lanefeed/pipeline/detail/planner.hpp"
#include "lanefeed/pipeline/detail/runner.hpp"
#include "lanefeed/pipeline/plan.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Plan::Plan(std::shared_ptr<const detail::Recipe> recipe, Size source, Rng rng)
    : recipe_(std::move(recipe)) {
  detail::plan_route(*recipe_, source, rng, route_);
}

LANEFEED_INLINE Point Plan::map(Point point) const {
  for (const Draw& draw : draws()) {
    point.x = (point.x - draw.crop.x) * draw.output.width / draw.crop.width;
    point.y = (point.y - draw.crop.y) * draw.output.height / draw.crop.height;
    if (detail::mirrors_columns(draw.flip)) point.x = draw.output.width - point.x;
    if (detail::mirrors_rows(draw.flip)) point.y = draw.output.height - point.y;
  }
  return point;
}

LANEFEED_INLINE Box Plan::map(Box box) const {
  const Point a = map(Point{box.left, box.top});
  const Point b = map(Point{box.right, box.bottom});
  return {static_cast<float>(std::min(a.x, b.x)), static_cast<float>(std::min(a.y, b.y)),
          static_cast<float>(std::max(a.x, b.x)), static_cast<float>(std::max(a.y, b.y))};
}

LANEFEED_INLINE void Plan::run(ImageView<const std::uint8_t> window, Workspace& workspace,
                               const AnyTensorView& slot) const {
  const Rect wanted = source_window();
  if (window.size() != wanted.size()) {
    detail::fail<ArgumentError>(
        "the plan reads %dx%d at (%d, %d), but got %dx%d pixels: give just its source_window()",
        wanted.width, wanted.height, wanted.x, wanted.y, window.width(), window.height());
  }
  const detail::InUse::Claim claim(workspace.in_use_, "Workspace");
  workspace.start_run().run(*recipe_, route_, window, slot);
}

LANEFEED_INLINE void Plan::run(Bytes encoded, Workspace& workspace,
                               const AnyTensorView& slot) const {
  const detail::InUse::Claim claim(workspace.in_use_, "Workspace");
  detail::Runner& runner = workspace.start_run();
  const detail::Runner::Closer closer(runner);
  const Size size = runner.open(encoded, recipe_->options.decode).size;
  if (size != source_size()) {
    detail::fail<ArgumentError>("the plan is for a %dx%d image, but this one is %dx%d",
                                source_size().width, source_size().height, size.width, size.height);
  }
  runner.run(*recipe_, route_, slot);
}

LANEFEED_END_NAMESPACE
