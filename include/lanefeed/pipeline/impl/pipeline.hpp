#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/pipeline/detail/recipe.hpp"
#include "lanefeed/pipeline/detail/runner.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Pipeline::Pipeline(std::initializer_list<Step> steps,
                                   const PipelineOptions& options)
    : Pipeline(std::vector<Step>(steps), options) {}

LANEFEED_INLINE Pipeline::Pipeline(const std::vector<Step>& steps, const PipelineOptions& options)
    : recipe_(std::make_shared<detail::Recipe>(steps, options)) {}

LANEFEED_INLINE Plan Pipeline::plan(Size source, Rng rng) const { return {recipe_, source, rng}; }

LANEFEED_INLINE Plan Pipeline::run(Bytes encoded, Rng rng, Workspace& workspace,
                                   const AnyTensorView& slot) const {
  const detail::InUse::Claim claim(workspace.in_use_, "Workspace");
  detail::Runner& runner = workspace.start_run();
  const detail::Runner::Closer closer(runner);
  Plan result = plan(runner.open(encoded, options().decode).size, rng);
  runner.run(*recipe_, result.route_, slot);
  return result;
}

LANEFEED_INLINE Plan Pipeline::run(ImageView<const std::uint8_t> image, Rng rng,
                                   Workspace& workspace, const AnyTensorView& slot) const {
  const detail::InUse::Claim claim(workspace.in_use_, "Workspace");
  detail::Runner& runner = workspace.start_run();
  Plan result = plan(image.size(), rng);
  runner.run(*recipe_, result.route_, crop(image, result.source_window()), slot);
  return result;
}

LANEFEED_INLINE std::optional<Size> Pipeline::output_size() const { return recipe_->output_size; }

LANEFEED_INLINE int Pipeline::output_channels() const {
  return static_cast<int>(options().decode.color);
}

LANEFEED_INLINE bool Pipeline::normalizes() const { return recipe_->normalize.has_value(); }

LANEFEED_INLINE const PipelineOptions& Pipeline::options() const { return recipe_->options; }

LANEFEED_INLINE std::string Pipeline::describe() const { return recipe_->signature.text(); }

LANEFEED_INLINE std::uint64_t Pipeline::fingerprint() const { return recipe_->signature.hash(); }

LANEFEED_END_NAMESPACE
