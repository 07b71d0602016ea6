// Which CPUs a loader's workers run on.
#pragma once

#include <optional>
#include <string>

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// How tightly a worker is held to its CPUs.
enum class Pinning {
  node,  ///< a worker stays on one NUMA node, where the kernel picks its CPU
  core,  ///< a worker stays on one CPU
  off,   ///< a worker may use any of the loader's CPUs
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// By default workers spread over the CPUs of the thread that makes the loader. That thread's own
/// affinity is never changed.
struct PlacementOptions {
  Pinning pinning = Pinning::node;

  /// A list such as "0-15,32", for this rank alone. Or "all": whatever the container allows, even
  /// if the calling thread has been narrowed.
  std::string cpus;

  /// Keeps to one NUMA node, such as the GPU's.
  std::optional<int> node;

  /// This process's place among the ranks on its host, which divide the CPUs, the quota and the
  /// memory for indexes. With `local_world_size` 0, both come from the launcher's variables, and
  /// the loader warns if those tell of several ranks but not of this host's.
  int local_rank = 0;
  int local_world_size = 0;
};

LANEFEED_END_NAMESPACE
