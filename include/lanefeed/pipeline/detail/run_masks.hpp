// Runs a sample's mask for all the views of a pipeline.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/data/sample.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// As Plan::run_mask of each view's plan for an image of size `source`, from one decode. There is a
// slot for each view.
void run_masks(const Pipeline& pipeline, Size source, Rng rng, const Sample& mask,
               Workspace& workspace, Span<const ImageView<std::uint8_t>> slots);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/run_masks.hpp"
#endif
