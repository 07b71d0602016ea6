// What holds for all the steps of a pipeline.
#pragma once

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/resize.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The second argument of a Pipeline.
struct PipelineOptions {
  /// Whose bytes the resizes give.
  Pillow pillow = Pillow::v13;
  /// Of the output. Normalize's lists are in this order too; the other steps see RGB.
  ChannelOrder channel_order = ChannelOrder::rgb;
  /// For encoded images.
  DecodeOptions decode;
};

LANEFEED_END_NAMESPACE
