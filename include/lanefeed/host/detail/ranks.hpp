// The ranks on one host, and how they divide its CPUs without talking to each other.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/launchers.hpp"
#include "lanefeed/host/detail/topology.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One rank's part of `cores`: whole cores if there are enough, and never nothing.
inline CpuList divide_cores(const std::vector<CpuCore>& cores, LocalRank rank) {
  Vector<CpuList> units;
  bool alike = true;
  for (const CpuCore& core : cores) {
    alike = alike && core.capacity == cores.front().capacity;
    if (cores.size() >= rank.count) {
      units.push_back(core.cpus);
    } else {
      for (const int cpu : core.cpus) units.push_back({cpu});
    }
  }
  // Neighbours share a cache, so a rank takes a run of them. Unequal cores are dealt in turn.
  std::size_t first = rank.index * units.size() / rank.count;
  std::size_t end = std::max((rank.index + 1) * units.size() / rank.count, first + 1);
  std::size_t step = 1;
  if (!alike && units.size() >= rank.count) {
    first = rank.index;
    end = units.size();
    step = rank.count;
  }
  CpuList part;
  for (std::size_t i = first; i < end; i += step) {
    for (const int cpu : units[i]) add_cpu(part, cpu);
  }
  return part;
}

// One rank's part of `nodes`. Ranks move in step, so the smallest part sets the pace: they keep
// to one node each unless that would shrink it by over an eighth.
inline CpuList divide_nodes(const std::vector<NumaNode>& nodes, LocalRank rank) {
  std::vector<CpuCore> cores;
  for (const NumaNode& node : nodes)
    cores.insert(cores.end(), node.cores.begin(), node.cores.end());

  // Each further rank goes to the node that can give it most.
  Vector<std::size_t> ranks_on(nodes.size());
  std::size_t smallest = 0;
  for (std::size_t placed = 0; placed < rank.count; ++placed) {
    std::size_t best = 0;
    for (std::size_t n = 1; n < nodes.size(); ++n) {
      if (nodes[n].cores.size() * (ranks_on[best] + 1) >
          nodes[best].cores.size() * (ranks_on[n] + 1)) {
        best = n;
      }
    }
    smallest = nodes[best].cores.size() / ++ranks_on[best];
  }
  if (smallest * 8 < cores.size() / rank.count * 7) return divide_cores(cores, rank);

  std::size_t n = 0;
  while (rank.index >= ranks_on[n]) rank.index -= ranks_on[n++];
  return divide_cores(nodes[n].cores, {rank.index, ranks_on[n]});
}

// How many of `ranks` were likely bound to the same `cpus`, if the launcher spread them evenly.
inline std::size_t ranks_sharing(const Topology& topology, const CpuList& cpus, std::size_t ranks) {
  const std::vector<NumaNode> nodes = nodes_of(topology, topology.allowed);
  std::size_t whole_nodes = 0;
  std::size_t cpus_in_whole_nodes = 0;
  for (const NumaNode& node : nodes) {
    if (cpus_without(node.cpus, cpus).empty()) {
      ++whole_nodes;
      cpus_in_whole_nodes += node.cpus.size();
    }
  }
  if (cpus_in_whole_nodes == cpus.size()) {
    return (ranks * whole_nodes + nodes.size() - 1) / std::max<std::size_t>(nodes.size(), 1);
  }
  return std::max<std::size_t>(ranks * cpus.size() / topology.allowed.size(), 1);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
