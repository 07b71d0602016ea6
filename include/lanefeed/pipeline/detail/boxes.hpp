// Moves boxes through a list of ops, as torchvision's transforms.v2 move BoundingBoxes.
#pragma once

#include <algorithm>
#include <string_view>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/ops/lambda.hpp"
#include "lanefeed/pipeline/detail/ops/warp.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct Bounds {
  Point low;
  Point high;
};

// The least that hold the places to which `op` takes the four corners.
inline Bounds moved_bounds(const Op& op, Bounds bounds) {
  const Point first = op.map(bounds.low);
  Bounds moved = {first, first};
  for (const Point corner : {op.map({bounds.high.x, bounds.low.y}),
                             op.map({bounds.low.x, bounds.high.y}), op.map(bounds.high)}) {
    moved.low = {std::min(moved.low.x, corner.x), std::min(moved.low.y, corner.y)};
    moved.high = {std::max(moved.high.x, corner.x), std::max(moved.high.y, corner.y)};
  }
  return moved;
}

inline Box box_of(Bounds bounds, Point origin = {}) {
  return {static_cast<float>(bounds.low.x - origin.x), static_cast<float>(bounds.low.y - origin.y),
          static_cast<float>(bounds.high.x - origin.x),
          static_cast<float>(bounds.high.y - origin.y)};
}

// Where a rotation expands, torchvision counts boxes from the turned image's least corner, although
// it leaves that image a margin of up to a pixel.
inline Point origin_of_boxes(const Op& op) {
  if (op.role != OpRole::warp) return {};
  const auto& warp = op.as<WarpOp>();
  if (std::string_view(warp.name) != "rotate" || warp.values[1] == 0) return {};
  return moved_bounds(op, {{}, {1.0 * op.frame.input.width, 1.0 * op.frame.input.height}}).low;
}

inline void resize_boxes(const OpFrame& frame, Span<Box> boxes) {
  const auto across = unfused(static_cast<float>(1.0 * frame.output.width / frame.input.width));
  const auto down = unfused(static_cast<float>(1.0 * frame.output.height / frame.input.height));
  for (Box& box : boxes) {
    box = {box.left * across, box.top * down, box.right * across, box.bottom * down};
  }
}

inline void clamp_boxes(Size size, Span<Box> boxes) {
  const auto clamp = [](float edge, int side) {
    return edge < 0 ? 0 : edge > static_cast<float>(side) ? static_cast<float>(side) : edge;
  };
  for (Box& box : boxes) {
    box = {clamp(box.left, size.width), clamp(box.top, size.height), clamp(box.right, size.width),
           clamp(box.bottom, size.height)};
  }
}

inline void map_boxes(const OpList& ops, Span<Box> boxes, bool clamps) {
  for (const Op& op : ops) {
    if (op.role == OpRole::lambda && op.as<LambdaOp>().on_mask != OnMask::skip) {
      fail<ArgumentError>(
          "boxes cannot follow a Lambda, which may move pixels: if it moves none, give it on_mask "
          "as skip");
    }
  }
  for (const Op& op : ops) {
    if (op.role == OpRole::resize) resize_boxes(op.frame, boxes);
    const bool cuts = op.role == OpRole::crop || op.role == OpRole::pad || op.role == OpRole::warp;
    if (!cuts && op.role != OpRole::flip) continue;
    const Point origin = origin_of_boxes(op);
    for (Box& box : boxes) {
      const Bounds bounds = {{box.left, box.top}, {box.right, box.bottom}};
      box = box_of(moved_bounds(op, bounds), origin);
    }
    if (cuts && clamps) clamp_boxes(op.frame.output, boxes);
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
