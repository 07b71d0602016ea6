#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/pipeline/detail/pipeline_definition.hpp"
#include "lanefeed/pipeline/detail/workspace_access.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Pipeline::Pipeline(std::initializer_list<Step> steps,
                                   const PipelineOptions& options)
    : Pipeline(std::vector<Step>(steps), options) {}

LANEFEED_INLINE Pipeline::Pipeline(const std::vector<Step>& steps, const PipelineOptions& options)
    : definition_(std::make_shared<detail::PipelineDefinition>(steps, options)) {}

LANEFEED_INLINE Plan Pipeline::plan(Size source, Rng rng) const {
  return {definition_, source, rng};
}

LANEFEED_INLINE Plan Pipeline::run(Bytes encoded, Rng rng, Workspace& workspace,
                                   const AnyTensorView& slot) const {
  const detail::WorkspaceClaim executor(workspace);
  const detail::Executor::OpenImage image(*executor, encoded, options().decode);
  Plan result = plan(image.size(), rng);
  executor->run(result.ops_, image, result.check(image.channels(), slot), options(), slot);
  return result;
}

LANEFEED_INLINE Plan Pipeline::run(ImageView<const std::uint8_t> image, Rng rng,
                                   Workspace& workspace, const AnyTensorView& slot) const {
  const detail::WorkspaceClaim executor(workspace);
  Plan result = plan(image.size(), rng);
  executor->run(result.ops_, crop(image, result.source_window()),
                result.check(image.channels(), slot), options(), slot);
  return result;
}

LANEFEED_INLINE std::optional<Size> Pipeline::output_size() const {
  return definition_->output_size;
}

LANEFEED_INLINE int Pipeline::output_channels() const {
  return definition_->output_channels(detail::channels_of(options().decode.color));
}

LANEFEED_INLINE bool Pipeline::normalizes() const { return definition_->normalizes; }

LANEFEED_INLINE const PipelineOptions& Pipeline::options() const { return definition_->options; }

LANEFEED_INLINE std::string Pipeline::describe() const { return definition_->signature.text(); }

LANEFEED_INLINE std::uint64_t Pipeline::fingerprint() const {
  return definition_->signature.hash();
}

LANEFEED_END_NAMESPACE
