// Runs a list of ops that was drawn elsewhere than in a Pipeline.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"
#include "lanefeed/pipeline/options.hpp"
#include "lanefeed/pipeline/workspace.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Both plan `ops` first, and throw as Plan::run does. The image has `ops.source_size()`, and
// `channels` is that of the result: 1 if a grayscale op leaves one, and else the image's.
void run_ops(OpList& ops, Bytes encoded, int channels, const PipelineOptions& options,
             Workspace& workspace, const AnyTensorView& slot);

// `image` is the whole source.
void run_ops(OpList& ops, ImageView<const std::uint8_t> image, int channels,
             const PipelineOptions& options, Workspace& workspace, const AnyTensorView& slot);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/run_ops.hpp"
#endif
