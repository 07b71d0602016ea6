// Places a loader's workers, gives their pipeline its seek index, and starts them.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "lanefeed/host/detail/descriptor.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/loader_index.hpp"
#include "lanefeed/loader/detail/worker_pool.hpp"
#include "lanefeed/pipeline/detail/pipeline_access.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct StartedWorkers {
  Placement placement;
  std::shared_ptr<WorkerPool> pool;
};

// If it throws, no thread is left running. If not, the caller must stop the pool.
inline StartedWorkers start_workers(std::shared_ptr<const Source> source, Pipeline pipeline,
                                    const LoaderOptions& options, const CallerTerms& terms,
                                    Journal& journal) {
  const Topology topology = host_topology();
  StartedWorkers started{place_workers(topology, options.placement, options.threads), nullptr};
  pipeline = PipelineAccess::with_index(
      pipeline, choose_index(source, pipeline.options().decode, options, journal));
  started.pool = WorkerPool::start({std::move(source), std::move(pipeline), options.on_error,
                                    read_ahead_distance(started.placement.workers.size()), terms},
                                   started.placement.workers, topology.mask);
  return started;
}

// Apart from `start_workers`, since the caller's `on_warning` may throw.
inline void warn_of_placement(const StartedWorkers& workers, Journal& journal) {
  for (const std::string& warning : workers.placement.warnings) journal.warn(warning);
  if (const int error = workers.pool->pin_error(); error != 0) {
    journal.warn("the workers run unpinned, since pinning was refused: " + system_message(error));
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
