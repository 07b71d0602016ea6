#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/host/placement.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::string describe_topology(const Topology& topology) {
  std::string text = formatted("allowed CPUs   %s\n", format_cpu_list(topology.allowed).c_str());
  text += formatted("this thread    %s\n", format_cpu_list(topology.mask).c_str());
  text += topology.quota > 0 ? formatted("CPU quota      %g\n", topology.quota)
                             : "CPU quota      none\n";
  CpuList unused = topology.nodes;
  for (const NumaNode& node : nodes_of(topology, topology.allowed)) {
    text += node.id == no_node ? "no node        " : formatted("node %-9d ", node.id);
    text += formatted("CPUs %s (%s)\n", format_cpu_list(node.cpus).c_str(),
                      counted(node.cores.size(), "core").c_str());
    unused = cpus_without(unused, {node.id});
  }
  if (!unused.empty()) {
    text += formatted("other nodes    %s (no allowed CPU)\n", format_cpu_list(unused).c_str());
  }
  if (topology.nodes_overlap) text += "firmware       puts CPUs in several nodes: taken as one\n";
  return text;
}

inline std::string describe_workers(const Placement& placement) {
  const LocalRank rank = placement.rank;
  std::string text = rank.certain ? formatted("local rank     %zu of %zu\n", rank.index, rank.count)
                                  : "local rank     unknown\n";
  text += formatted("threads        %zu (default %d)\n", placement.workers.size(),
                    placement.default_threads);
  // A line for each node and each kind of pinning: its workers' number, and all their CPUs.
  std::map<std::pair<int, bool>, std::pair<std::size_t, CpuList>> groups;
  for (const WorkerPlacement& worker : placement.workers) {
    auto& [workers, cpus] = groups[{worker.node, worker.cpus.size() == 1}];
    ++workers;
    for (const int cpu : worker.cpus) add_cpu(cpus, cpu);
  }
  for (const auto& [kind, group] : groups) {
    text += formatted("%-14s on %s %s", counted(group.first, "worker").c_str(),
                      group.second.size() == 1 ? "CPU"
                      : kind.second            ? "one each of CPUs"
                                               : "any of CPUs",
                      format_cpu_list(group.second).c_str());
    text += kind.first == no_node ? "\n" : formatted(" (node %d)\n", kind.first);
  }
  for (const std::string& warning : placement.warnings) text += "warning        " + warning + "\n";
  if (placement.warnings.empty()) text += "warnings       none\n";
  return text;
}

}  // namespace detail

LANEFEED_INLINE std::string describe_placement(const PlacementOptions& options, int threads,
                                               const std::string& root) {
  const detail::Topology topology =
      root.empty() ? detail::host_topology() : detail::read_topology(root);
  if (topology.cpus.empty()) {
    detail::fail<DataError>("%s/sys/devices/system/cpu/online is missing or names no CPU",
                            root.c_str());
  }
  return detail::describe_topology(topology) +
         detail::describe_workers(detail::place_workers(topology, options, threads));
}

LANEFEED_END_NAMESPACE
