#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/pipeline/detail/pipeline_definition.hpp"
#include "lanefeed/pipeline/detail/run_views.hpp"
#include "lanefeed/pipeline/detail/workspace_access.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Pipeline::Pipeline(std::initializer_list<Step> steps,
                                   const PipelineOptions& options)
    : Pipeline(std::vector<Step>(steps), options) {}

LANEFEED_INLINE Pipeline::Pipeline(const std::vector<Step>& steps, const PipelineOptions& options)
    : definition_(
          std::make_shared<detail::PipelineDefinition>(detail::StepSequence(steps), options)) {}

LANEFEED_INLINE Plan Pipeline::plan(Size source, Rng rng) const {
  if (view_count() > 1) {
    detail::fail<ArgumentError>(
        "the pipeline has %zu views: plan or run one of them, from view(i), or run them all with "
        "run_views",
        view_count());
  }
  return {definition_->views.empty() ? definition_ : definition_->views[0], source, rng};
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

LANEFEED_INLINE std::size_t Pipeline::view_count() const { return definition_->view_count(); }

LANEFEED_INLINE Pipeline Pipeline::view(std::size_t index) const {
  if (index >= view_count()) {
    detail::fail<ArgumentError>("there is no view %zu: the pipeline has %zu", index, view_count());
  }
  Pipeline one = *this;
  if (!definition_->views.empty()) one.definition_ = definition_->views[index];
  return one;
}

LANEFEED_INLINE Size Pipeline::run_views(Bytes encoded, Rng rng, Workspace& workspace,
                                         Span<const AnyTensorView> slots) const {
  const detail::WorkspaceClaim executor(workspace);
  const detail::Executor::OpenImage image(*executor, encoded, options().decode);
  detail::run_views(*definition_, image, rng, *executor, slots);
  return image.size();
}

LANEFEED_INLINE Size Pipeline::run_views(ImageView<const std::uint8_t> image, Rng rng,
                                         Workspace& workspace,
                                         Span<const AnyTensorView> slots) const {
  const detail::WorkspaceClaim executor(workspace);
  detail::run_views(*definition_, image, rng, *executor, slots);
  return image.size();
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
