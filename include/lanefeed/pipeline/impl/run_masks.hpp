#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/pipeline/detail/masks.hpp"
#include "lanefeed/pipeline/detail/pipeline_access.hpp"
#include "lanefeed/pipeline/detail/run_masks.hpp"
#include "lanefeed/pipeline/detail/workspace_access.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE void run_masks(const Pipeline& pipeline, Size source, Rng rng, const Sample& mask,
                               Workspace& workspace, Span<const ImageView<std::uint8_t>> slots) {
  const PipelineDefinition& definition = PipelineAccess::definition(pipeline);
  const WorkspaceClaim executor(workspace);
  MaskRun masks(definition, *executor, slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    OpList ops(source);
    (definition.views.empty() ? definition : *definition.views[i]).expand(ops, rng);
    masks.add_view(ops, slots[i]);
  }
  mask.has_pixels() ? masks.run(mask.pixels()) : masks.run(mask.bytes());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
