// What holds for all the steps of a pipeline.
#pragma once

#include <cstdint>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/resize.hpp"
#include "lanefeed/pipeline/mask_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The second argument of a Pipeline.
struct PipelineOptions {
  /// Whose bytes the resizes give.
  Pillow pillow = Pillow::v13;
  /// Of the output. Normalize's lists are in this order too; the other steps see RGB.
  ChannelOrder channel_order = ChannelOrder::rgb;
  /// For encoded images.
  DecodeOptions decode;
  /// The id that a mask gets where its image is padded or a warp leaves it empty, such as the 255
  /// that a loss ignores.
  std::uint8_t mask_fill = 0;
  Nearest mask_nearest = Nearest::torch;
};

LANEFEED_END_NAMESPACE
