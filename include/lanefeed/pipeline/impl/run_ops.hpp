#pragma once

#include <cstdint>

#include "lanefeed/pipeline/detail/executor.hpp"
#include "lanefeed/pipeline/detail/planner.hpp"
#include "lanefeed/pipeline/detail/run_ops.hpp"
#include "lanefeed/pipeline/detail/workspace_access.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE void run_ops(OpList& ops, Bytes encoded, int channels,
                             const PipelineOptions& options, Workspace& workspace,
                             const AnyTensorView& slot) {
  const WorkspaceClaim executor(workspace);
  const Executor::OpenImage image(*executor, encoded, options.decode);
  check_source(ops, image.size());
  check_slot(ops, channels, slot);
  plan_windows(ops, options.decode.max_pixels);
  executor->run(ops, image, channels_of(options.decode.color), options, slot);
}

LANEFEED_INLINE void run_ops(OpList& ops, ImageView<const std::uint8_t> image, int channels,
                             const PipelineOptions& options, Workspace& workspace,
                             const AnyTensorView& slot) {
  const WorkspaceClaim executor(workspace);
  check_source(ops, image.size());
  check_slot(ops, channels, slot);
  plan_windows(ops, options.decode.max_pixels);
  executor->run(ops, crop(image, ops.source_window()), image.channels(), options, slot);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
