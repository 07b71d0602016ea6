// What a placement must satisfy on any host.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>

#include "lanefeed/host/detail/place.hpp"

namespace support {

using lanefeed::detail::CpuList;
using lanefeed::detail::Placement;
using lanefeed::detail::Topology;

inline CpuList cpus(const char* text) { return lanefeed::detail::parse_cpu_list(text).value(); }

inline lanefeed::PlacementOptions local_rank(int rank, int ranks,
                                             lanefeed::Pinning pinning = lanefeed::Pinning::node) {
  lanefeed::PlacementOptions options;
  options.pinning = pinning;
  options.local_rank = rank;
  options.local_world_size = ranks;
  return options;
}

// A host as another authority describes it.
struct KnownHost {
  CpuList cpus;
  std::map<int, int> core_of;
  std::map<int, int> node_of;

  std::size_t distinct(const std::map<int, int>& of, const CpuList& list) const {
    std::set<int> seen;
    for (const int cpu : list) seen.insert(of.at(cpu));
    return seen.size();
  }
  std::size_t cores_in(const CpuList& list) const { return distinct(core_of, list); }
  std::size_t nodes_in(const CpuList& list) const { return distinct(node_of, list); }
  CpuList node_around(int cpu) const {
    CpuList members;
    for (const int other : cpus) {
      if (node_of.at(other) == node_of.at(cpu)) members.push_back(other);
    }
    return members;
  }
};

inline void check_one_rank(const Topology& topology, const KnownHost& host) {
  using lanefeed::detail::place_workers;
  const Placement by_core = place_workers(topology, local_rank(0, 1, lanefeed::Pinning::core), 0);
  const Placement by_node = place_workers(topology, local_rank(0, 1), 0);
  CHECK(by_node.warnings.empty());
  REQUIRE(by_core.workers.size() == host.cpus.size());
  REQUIRE(by_node.workers.size() == host.cpus.size());
  CpuList taken;
  for (std::size_t i = 0; i < host.cpus.size(); ++i) {
    REQUIRE(by_core.workers[i].cpus.size() == 1);
    const int cpu = by_core.workers[i].cpus[0];
    lanefeed::detail::add_cpu(taken, cpu);
    // Each further worker gets a new core, and a new node, for as long as there is one.
    CHECK(host.cores_in(taken) == std::min(i + 1, host.cores_in(host.cpus)));
    CHECK(host.nodes_in(taken) == std::min(i + 1, host.nodes_in(host.cpus)));
    CHECK(by_node.workers[i].cpus == host.node_around(cpu));
    CHECK(by_node.workers[i].node == host.node_of.at(cpu));
  }
  CHECK(taken == host.cpus);
}

inline void check_unbound_ranks(const Topology& topology, const KnownHost& host, int ranks) {
  const auto count = static_cast<std::size_t>(ranks);
  CpuList all;
  std::size_t threads = 0;
  std::size_t cores = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const Placement placement = place_workers(topology, local_rank(rank, ranks), 0);
    CHECK(placement.warnings.empty());
    CHECK(placement.workers.size() == placement.cpus.size());
    CHECK(placement.cpus.size() * 8 >= host.cpus.size() / count * 7);
    if (count % host.nodes_in(host.cpus) == 0) CHECK(host.nodes_in(placement.cpus) == 1);
    for (const int cpu : placement.cpus) lanefeed::detail::add_cpu(all, cpu);
    threads += placement.workers.size();
    cores += host.cores_in(placement.cpus);
  }
  CHECK(all == host.cpus);
  CHECK(threads == std::max(host.cpus.size(), count));
  if (host.cores_in(host.cpus) >= count) CHECK(cores == host.cores_in(host.cpus));
}

// As `numactl --cpunodebind` does, with the ranks spread evenly over the nodes.
inline void check_ranks_bound_to_nodes(Topology topology, const KnownHost& host, int ranks) {
  std::set<CpuList> nodes;
  for (const int cpu : host.cpus) nodes.insert(host.node_around(cpu));
  if (nodes.size() == 1) return;  // the same as unbound
  const auto sharing = static_cast<std::size_t>(ranks) / nodes.size();
  int rank = 0;
  for (const CpuList& node : nodes) {
    topology.mask = node;
    for (std::size_t i = 0; i < sharing; ++i) {
      const Placement placement = place_workers(topology, local_rank(rank++, ranks), 0);
      CHECK(placement.warnings.empty());
      CHECK(placement.workers.size() == std::max<std::size_t>(node.size() / sharing, 1));
      for (const auto& worker : placement.workers) CHECK(worker.cpus == node);
    }
  }
  CHECK(rank == ranks);
}

// As `taskset` does, with a run of CPU numbers for each rank.
inline void check_ranks_bound_to_cpus(Topology topology, const KnownHost& host, int ranks) {
  const std::size_t each = std::max<std::size_t>(host.cpus.size() / ranks, 1);
  for (int rank = 0; rank < ranks; ++rank) {
    const int* first = &host.cpus[rank * each % host.cpus.size()];
    topology.mask.assign(first, first + each);
    const Placement placement = place_workers(topology, local_rank(rank, ranks), 0);
    CHECK(placement.warnings.empty());
    CHECK(placement.workers.size() == each);
    CpuList used;
    for (const auto& worker : placement.workers) {
      for (const int cpu : worker.cpus) lanefeed::detail::add_cpu(used, cpu);
    }
    CHECK(used == topology.mask);
  }
}

inline void check_placements(const Topology& topology, const KnownHost& host) {
  check_one_rank(topology, host);
  check_unbound_ranks(topology, host, 8);
  check_ranks_bound_to_nodes(topology, host, 8);
  check_ranks_bound_to_cpus(topology, host, 8);
}

}  // namespace support
