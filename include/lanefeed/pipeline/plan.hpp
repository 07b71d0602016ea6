// A pipeline's draws for one sample, ready to be read back or run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"
#include "lanefeed/pipeline/draw.hpp"
#include "lanefeed/pipeline/drawn_op.hpp"
#include "lanefeed/pipeline/mask_options.hpp"
#include "lanefeed/pipeline/workspace.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
struct PipelineDefinition;
}  // namespace detail

/// Made by a Pipeline, which it may outlive. Immutable, so thread-safe. Making or copying one
/// allocates nothing.
class Plan {
 public:
  /// Of the whole image, and of the result.
  Size source_size() const { return ops_.source_size(); }
  Size output_size() const { return ops_.output_size(); }

  /// The only part of the source that the steps read. Never empty, and never outside it.
  Rect source_window() const { return ops_.source_window(); }

  /// One for each step of the pipeline, in its order. Valid as long as this plan.
  Span<const Draw> draws() const { return {draws_, step_count_}; }

  /// Everything that the steps drew, in the order in which it is done.
  std::vector<DrawnOp> ops() const;

  /// Where a place in the source lands in the output, which may be outside it. A Lambda that
  /// changes the size is taken to stretch the image.
  Point map(Point point) const;

  /// The same for a box, whose edges stay in order under a flip. After each warp it becomes the
  /// box around its corners. It is not clipped.
  Box map(Box box) const;
  /// Write `Box{left, top, right, bottom}`.
  Box map(Rect rect) const = delete;

  /// Maps each of `boxes` in place, as torchvision's transforms.v2 do. A box that is cropped away
  /// is left with no width or no height. Throws ArgumentError past a Lambda that may move pixels,
  /// and for a box that is not finite, or whose right or bottom is less than its left or top.
  void map_boxes(Span<Box> boxes, Clamping clamping = Clamping::each_step) const;

  /// Runs on `window`, which holds just `source_window()` of the image.
  ///
  /// `slot` has `output_size()`, any element type and layout, and does not overlap the source. It
  /// has the image's channels, or 3: a grey image then counts as RGB from the start, and a fourth
  /// channel is dropped. For an HWC result, give an Image or an ImageView. Throws ArgumentError if
  /// a shape differs, or if the pipeline normalizes and `slot` is uint8.
  void run(ImageView<const std::uint8_t> window, Workspace& workspace,
           const AnyTensorView& slot) const;

  /// Runs on an encoded image of `source_size()`. Also throws DataError if it cannot be decoded.
  void run(Bytes encoded, Workspace& workspace, const AnyTensorView& slot) const;

  /// Does to the image's mask what the steps do to its geometry, with the pipeline's `mask_nearest`
  /// and `mask_fill`. The mask is a palette or grey PNG, or all of its ids. `slot` has
  /// `output_size()` and one channel. Throws DataError if the mask cannot be decoded or has another
  /// size than the image, and ArgumentError for a wrong slot or a Lambda that refuses masks.
  void run_mask(Bytes encoded, Workspace& workspace, ImageView<std::uint8_t> slot) const;
  void run_mask(ImageView<const std::uint8_t> ids, Workspace& workspace,
                ImageView<std::uint8_t> slot) const;

 private:
  friend class Pipeline;

  Plan(std::shared_ptr<const detail::PipelineDefinition> definition, Size source, Rng rng);

  template <class Mask>
  void follow(const Mask& mask, Workspace& workspace, ImageView<std::uint8_t> slot) const;

  // Refuses a wrong slot, and returns the channels that the first op sees.
  int check(int source_channels, const AnyTensorView& slot) const;

  std::shared_ptr<const detail::PipelineDefinition> definition_;
  detail::OpList ops_;
  std::size_t step_count_;
  Draw draws_[max_steps];
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/plan.hpp"
#endif
