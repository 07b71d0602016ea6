// What the loader and the Python package may do to a Pipeline, beyond its public interface.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "lanefeed/pipeline/detail/pipeline_definition.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct PipelineAccess {
  // The same steps and options, with another seek index. None means libjpeg-turbo alone.
  static Pipeline with_index(Pipeline pipeline, std::shared_ptr<SeekIndex> index) {
    auto definition = std::make_shared<PipelineDefinition>(*pipeline.definition_);
    if (!index) definition->options.decode.libjpeg_only = true;
    definition->options.decode.index = std::move(index);
    for (auto& view : definition->views) {
      auto changed = std::make_shared<PipelineDefinition>(*view);
      changed->options = definition->options;
      view = std::move(changed);
    }
    pipeline.definition_ = std::move(definition);
    return pipeline;
  }

  static const PipelineDefinition& definition(const Pipeline& pipeline) {
    return *pipeline.definition_;
  }

  // Without Views, and what it holds.
  static const StepSequence& steps(const Pipeline& pipeline) { return pipeline.definition_->steps; }

  static const std::vector<TimedStep>& timed_steps(const Pipeline& pipeline) {
    return pipeline.definition_->timed_steps;
  }

  // Of the result, from a decoded image that has `source`.
  static int output_channels(const Pipeline& pipeline, int source) {
    return pipeline.definition_->output_channels(source);
  }

  // The part of the last run's `augment` that went to one of the timed steps.
  static double augment_seconds(const Workspace& workspace, std::size_t step) {
    return workspace.augment_seconds(step);
  }

  // The gate must outlive the workspace.
  static void set_gate(Workspace& workspace, SlotGate& gate) { workspace.set_gate(gate); }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
