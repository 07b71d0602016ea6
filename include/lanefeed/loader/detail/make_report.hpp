// Gathers a loader's Report from its parts. Any thread may call it at any time.
#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <vector>

#include "lanefeed/loader/detail/bottleneck_finder.hpp"
#include "lanefeed/loader/detail/epoch_state.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/loader_index.hpp"
#include "lanefeed/loader/detail/reading.hpp"
#include "lanefeed/loader/detail/start_workers.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline CostliestStep costliest_step(const Pipeline& pipeline, const AugmentSeconds& seconds) {
  const std::vector<TimedStep>& steps = PipelineAccess::timed_steps(pipeline);
  CostliestStep costliest;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const double spent = seconds.by_step[i];
    if (spent > costliest.seconds) costliest = {steps[i].name, steps[i].place, spent};
  }
  return costliest;
}

inline Report make_report(Journal& journal, const StartedWorkers& workers, const EpochState& epoch,
                          const LoaderOptions& options) {
  const WorkerInputs& inputs = workers.pool->inputs();
  Report report = journal.report();
  AugmentSeconds augment_seconds;
  workers.pool->add_to(report, augment_seconds);
  if (const std::shared_ptr<SeekIndex>& index = inputs.pipeline.options().decode.index) {
    report.index = index->stats();
    report.index_advice = index_advice(*index, epoch.has_several_ranks(), inputs.terms);
  }
  for (SlowSample& sample : report.slowest) sample.name = name_of(*inputs.source, sample.index);
  std::tie(report.bottleneck, report.verdict) =
      BottleneckFinder(report, workers.placement, options.synthetic, inputs.terms,
                       costliest_step(inputs.pipeline, augment_seconds))
          .verdict();
  return report;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
