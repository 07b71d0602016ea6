// Decides where workers run. It makes no system call, so it works for any host's topology.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/ranks.hpp"
#include "lanefeed/host/detail/topology.hpp"
#include "lanefeed/host/placement_options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int max_threads = 4096;

struct WorkerPlacement {
  CpuList cpus;
  int node = no_node;  // no_node if unknown, or if `cpus` may span several
};

struct Placement {
  LocalRank rank;
  CpuList cpus;             // this rank's
  int default_threads = 1;  // what those CPUs and the quota can keep running
  std::vector<WorkerPlacement> workers;
  bool narrowed = false;  // the calling thread has lost CPUs, probably by accident
  Vector<std::string> warnings;
};

inline LocalRank local_rank_of(const PlacementOptions& options) {
  if (options.local_world_size == 0 && options.local_rank == 0) return launcher_rank();
  if (options.local_rank < 0 || options.local_rank >= options.local_world_size ||
      options.local_world_size > max_cpus) {
    fail<ArgumentError>("local rank %d is not one of %d local ranks (at most %d)",
                        options.local_rank, options.local_world_size, max_cpus);
  }
  return {static_cast<std::size_t>(options.local_rank),
          static_cast<std::size_t>(options.local_world_size)};
}

// An OpenMP runtime binds the thread that loads it to its first place, which is most often one
// core. A launcher may do that too, but then there are about as many ranks as cores.
inline bool looks_narrowed(const Topology& topology, LocalRank rank) {
  const std::vector<NumaNode> nodes = nodes_of(topology, topology.mask);
  const bool one_core = nodes.size() == 1 && nodes.front().cores.size() == 1;
  const std::string_view bind = environment_text("OMP_PROC_BIND");
  const bool openmp_binds = bind != "false" && bind != "FALSE" &&
                            !(bind.empty() && environment_text("OMP_PLACES").empty());
  if (one_core && openmp_binds) return topology.mask != topology.allowed;
  const bool half_a_share = 2 * topology.mask.size() * rank.count <= topology.allowed.size();
  return half_a_share && (one_core || openmp_binds);
}

inline void choose_listed_cpus(const Topology& topology, const std::string& text,
                               Placement& placement) {
  const auto listed = parse_cpu_list(text);
  if (!listed || listed->empty()) {
    fail<ArgumentError>("the CPU list \"%s\" is neither \"all\" nor like \"0-15,32\"",
                        text.c_str());
  }
  const std::string allowed = format_cpu_list(topology.allowed);
  placement.cpus = cpus_in_both(*listed, topology.allowed);
  if (placement.cpus.empty()) {
    fail<ArgumentError>("none of the CPUs %s is allowed: this process may use %s", text.c_str(),
                        allowed.c_str());
  }
  if (placement.cpus != *listed) {
    placement.warnings.push_back(
        formatted("CPUs %s are left out: this process may use %s",
                  format_cpu_list(cpus_without(*listed, placement.cpus)).c_str(), allowed.c_str()));
  }
}

inline void choose_node(const Topology& topology, int id, Placement& placement) {
  if (id < 0) fail<ArgumentError>("there is no NUMA node %d", id);
  if (!topology.nodes.empty() && !has_cpu(topology.nodes, id)) {
    fail<ArgumentError>("there is no NUMA node %d: this host has %s", id,
                        format_cpu_list(topology.nodes).c_str());
  }
  for (const NumaNode& node : nodes_of(topology, placement.cpus)) {
    if (node.id == id) {
      placement.cpus = node.cpus;
      return;
    }
  }
  placement.warnings.push_back(formatted("node %d has none of the CPUs %s, so it is ignored", id,
                                         format_cpu_list(placement.cpus).c_str()));
}

// One for each CPU, best first: a thread of every core before any second one, the nodes in turn.
inline std::vector<WorkerPlacement> placements_in_order(const std::vector<NumaNode>& nodes,
                                                        const CpuList& cpus, Pinning pinning) {
  std::size_t most_cores = 0;
  for (const NumaNode& node : nodes) most_cores = std::max(most_cores, node.cores.size());
  std::vector<WorkerPlacement> ranked;
  for (std::size_t thread = 0; ranked.size() < cpus.size(); ++thread) {
    for (std::size_t core = 0; core < most_cores; ++core) {
      for (const NumaNode& node : nodes) {
        if (core >= node.cores.size() || thread >= node.cores[core].cpus.size()) continue;
        if (pinning == Pinning::core) {
          ranked.push_back({{node.cores[core].cpus[thread]}, node.id});
        } else if (pinning == Pinning::node) {
          ranked.push_back({node.cpus, node.id});
        } else {
          ranked.push_back({cpus, no_node});
        }
      }
    }
  }
  return ranked;
}

// `threads` 0 asks for the default. Throws ArgumentError for impossible options.
inline Placement place_workers(const Topology& topology, const PlacementOptions& options,
                               int threads) {
  if (threads < 0 || threads > max_threads) {
    fail<ArgumentError>("cannot run %d threads: give 1 to %d, or 0 for the default", threads,
                        max_threads);
  }
  Placement placement;
  const LocalRank rank = placement.rank = local_rank_of(options);
  const bool listed = !options.cpus.empty() && options.cpus != "all";
  if (listed) {
    choose_listed_cpus(topology, options.cpus, placement);
  } else {
    placement.cpus = options.cpus.empty() ? topology.mask : topology.allowed;
  }
  if (options.cpus.empty() && looks_narrowed(topology, rank)) {
    placement.narrowed = true;
    placement.warnings.push_back(formatted(
        "the calling thread is bound to CPU %s, though the process may use CPUs %s, and the "
        "workers inherit that. An OpenMP runtime does this under OMP_PROC_BIND. To widen it, set "
        "the option cpus to \"all\"",
        format_cpu_list(topology.mask).c_str(), format_cpu_list(topology.allowed).c_str()));
  }
  if (options.node) choose_node(topology, *options.node, placement);

  Pinning pinning = options.pinning;
  std::size_t usable = placement.cpus.size();
  if (!listed && !rank.certain) {
    // Ranks that took one share, or one core, for their own would leave the rest of the host idle.
    if (pinning == Pinning::core) pinning = Pinning::node;
    usable = std::max<std::size_t>(usable / ranks_sharing(topology, placement.cpus, rank.count), 1);
    placement.warnings.push_back(formatted(
        "this process seems to be one of several ranks, but its launcher does not say which of "
        "how many on this host, so it may use all of CPUs %s. To divide them, set the variables "
        "LOCAL_RANK and LOCAL_WORLD_SIZE, or the placement's local_rank and local_world_size",
        format_cpu_list(placement.cpus).c_str()));
  } else if (!listed && placement.cpus == topology.allowed) {
    const CpuList part = divide_nodes(nodes_of(topology, placement.cpus), rank);
    usable = part.size();
    if (pinning != Pinning::off) placement.cpus = part;
  } else if (!listed) {
    // Which other ranks were bound here is not known, so only the thread count can be divided.
    const std::size_t sharing = ranks_sharing(topology, placement.cpus, rank.count);
    usable = std::max<std::size_t>(usable / sharing, 1);
    if (sharing > 1 && pinning == Pinning::core) {
      pinning = Pinning::node;
      placement.warnings.push_back(
          formatted("about %zu ranks share CPUs %s, so workers are pinned to nodes. To pin to "
                    "cores, give each rank its own in the option cpus",
                    sharing, format_cpu_list(placement.cpus).c_str()));
    }
  }
  double most = std::min<double>(static_cast<double>(usable), max_threads);
  if (topology.quota > 0) {
    most = std::min(most, std::ceil(topology.quota / static_cast<double>(rank.count)));
  }
  placement.default_threads = static_cast<int>(most);

  const std::vector<WorkerPlacement> ranked =
      placements_in_order(nodes_of(topology, placement.cpus), placement.cpus, pinning);
  for (int i = 0; i < (threads > 0 ? threads : placement.default_threads); ++i) {
    placement.workers.push_back(ranked[static_cast<std::size_t>(i) % ranked.size()]);
  }
  return placement;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
