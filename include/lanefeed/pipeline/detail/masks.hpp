// A mask follows its image: it gets the ops that move pixels, with nearest and a fill of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lanefeed/pipeline/detail/executor.hpp"
#include "lanefeed/pipeline/detail/mask_checks.hpp"
#include "lanefeed/pipeline/detail/ops/flip.hpp"
#include "lanefeed/pipeline/detail/ops/lambda.hpp"
#include "lanefeed/pipeline/detail/ops/pad.hpp"
#include "lanefeed/pipeline/detail/ops/torch_nearest.hpp"
#include "lanefeed/pipeline/detail/pipeline_definition.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Appends to `mask` what the ops of `image` are for a mask, and plans it.
inline void follow_geometry(const OpList& image, const PipelineOptions& options, OpList& mask) {
  const Fill fill(options.mask_fill);
  const bool as_torch = options.mask_nearest == Nearest::torch;
  for (const Op& op : image) {
    const Size output = op.frame.output;
    mask.begin_step(op.step, op.step_name, op.timer);
    switch (op.role) {
      case OpRole::crop:
        add_crop(mask, op.as<CropOp>().rect);
        break;
      case OpRole::pad:
        add_crop_or_pad(mask, op.as<PadOp>().rect, op.as<PadOp>().mode, fill);
        break;
      case OpRole::flip:
        add_flip(mask, op.as<FlipOp>().direction);
        break;
      case OpRole::resize:
        if (as_torch && output != op.frame.input) {
          mask.add(OpRole::resize, TorchResizeOp{{Filter::nearest}}, output);
        } else {
          add_resize(mask, output, Filter::nearest);
        }
        break;
      case OpRole::warp: {
        WarpOp warp = op.as<WarpOp>();
        warp.filter = Filter::nearest;
        warp.fill = fill;
        as_torch ? mask.add(OpRole::warp, TorchWarpOp(warp), output) : add_warp(mask, warp, output);
        break;
      }
      case OpRole::lambda:
        if (op.as<LambdaOp>().on_mask == OnMask::apply)
          mask.add(op.role, op.as<LambdaOp>(), output);
        break;
      case OpRole::recolor:
      case OpRole::normalize:
        break;
    }
  }
  plan_windows(mask, options.decode.max_pixels);
}

// Runs one mask into the slots of any number of views, from one decode.
class MaskRun {
 public:
  MaskRun(const PipelineDefinition& definition, Executor& executor, std::size_t view_count)
      : executor_(executor), views_(executor.blank_views(view_count)) {
    definition.check_takes_masks();
    options_.decode = mask_decode_options(definition.options.decode);
    options_.mask_fill = definition.options.mask_fill;
    options_.mask_nearest = definition.options.mask_nearest;
  }

  void add_view(const OpList& image, ImageView<std::uint8_t> slot) {
    if (slot.channels() != 1) {
      fail<ArgumentError>("a mask's slot has one channel, but this one has %d", slot.channels());
    }
    PlannedView& view = views_.emplace_back(image.source_size(), slot);
    follow_geometry(image, options_, view.ops);
    check_slot(view.ops, 1, view.slot);
    view.channels = 1;
  }

  void run(Bytes encoded) {
    for_mask([&] {
      const Executor::OpenImage mask(executor_, encoded, options_.decode);
      run_on(mask);
    });
  }

  void run(ImageView<const std::uint8_t> ids) {
    for_mask([&] { run_on(ids); });
  }

 private:
  template <class Mask>
  void run_on(const Mask& mask) {
    check_mask_channels(mask.channels());
    check_mask_size(mask.size(), views_[0].ops.source_size());
    executor_.run(views_, 0, mask, options_);
  }

  Executor& executor_;
  std::vector<PlannedView>& views_;
  PipelineOptions options_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
