// What the loader may do to a Pipeline, beyond its public interface.
#pragma once

#include <memory>
#include <utility>

#include "lanefeed/pipeline/detail/recipe.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct PipelineAccess {
  // The same steps and options, with another seek index. None means libjpeg-turbo alone.
  static Pipeline with_index(Pipeline pipeline, std::shared_ptr<SeekIndex> index) {
    auto recipe = std::make_shared<Recipe>(*pipeline.recipe_);
    if (!index) recipe->options.decode.libjpeg_only = true;
    recipe->options.decode.index = std::move(index);
    pipeline.recipe_ = std::move(recipe);
    return pipeline;
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
