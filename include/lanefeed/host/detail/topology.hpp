// The CPUs that a process may use, with their cores and NUMA nodes, as sysfs describes them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/cgroups.hpp"
#include "lanefeed/host/detail/cpu_list.hpp"
#include "lanefeed/host/detail/kernel_file.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int no_node = -1;

struct HostCpu {
  int id = 0;
  int core = 0;  // the lowest id among the core's hardware threads
  int node = no_node;
  int capacity = 0;  // greater on a faster core; 0 if unknown
};

struct Topology {
  std::vector<HostCpu> cpus;  // those in `allowed`, in the same order
  CpuList allowed;            // the most that a thread of this process can have
  CpuList mask;               // what the calling thread has: part of `allowed`, and not empty
  CpuList nodes;              // all that the kernel lists, even without CPUs or memory
  double quota = 0;           // in CPUs, or 0 for no limit
  bool nodes_overlap = false;
};

// A host about which nothing is known but its CPUs.
inline Topology flat_topology(const CpuList& cpus) {
  Topology topology;
  topology.allowed = topology.mask = cpus;
  for (const int id : cpus) topology.cpus.push_back({id, id, no_node, 0});
  return topology;
}

inline void read_nodes(const std::string& folder, Topology& topology) {
  topology.nodes = read_cpu_list(folder + "/online");
  for (const int node : topology.nodes) {
    const CpuList members = read_cpu_list(formatted("%s/node%d/cpulist", folder.c_str(), node));
    for (HostCpu& cpu : topology.cpus) {
      if (!has_cpu(members, cpu.id)) continue;
      topology.nodes_overlap |= cpu.node != no_node;
      cpu.node = node;
    }
  }
  // Faulty firmware can put every CPU in every node, and then nothing is known.
  if (topology.nodes_overlap) topology.nodes.clear();
  if (topology.nodes.empty()) {
    for (HostCpu& cpu : topology.cpus) cpu.node = 0;
  }
}

inline CpuList read_status_mask(const std::string& root) {
  const std::string status = read_kernel_file(root + "/proc/self/status");
  constexpr std::string_view key = "Cpus_allowed_list:";
  for (const std::string_view line : fields_of(status, '\n')) {
    if (line.substr(0, key.size()) == key) {
      return parse_cpu_list(line.substr(key.size())).value_or(CpuList());
    }
  }
  return {};
}

// Reads `root`/sys and `root`/proc. `mask` and `allowed` are the kernel's own answers, where the
// caller has them; else they come from the files too. Has no CPUs if nothing names any.
inline Topology read_topology(const std::string& root, CpuList mask = {}, CpuList allowed = {}) {
  const std::string system = root + "/sys/devices/system";
  const Cgroups cgroups(root);
  if (mask.empty()) mask = read_status_mask(root);
  if (allowed.empty()) {
    allowed = read_cpu_list(system + "/cpu/online");
    const CpuList confined = cpus_in_both(allowed, cgroups.cpuset());
    if (!confined.empty()) allowed = confined;
  }
  // A container may show made-up files, but its mask is real.
  if (!mask.empty() && cpus_in_both(mask, allowed).empty()) allowed = mask;
  // The kernel balances no load onto isolated CPUs: they are for those who are put there.
  const CpuList isolated = cpus_without(read_cpu_list(system + "/cpu/isolated"), mask);
  if (!cpus_without(allowed, isolated).empty()) allowed = cpus_without(allowed, isolated);

  Topology topology = flat_topology(allowed);
  if (!mask.empty()) topology.mask = cpus_in_both(mask, allowed);
  topology.quota = cgroups.quota();
  for (HostCpu& cpu : topology.cpus) {
    const std::string folder = formatted("%s/cpu/cpu%d", system.c_str(), cpu.id);
    const CpuList siblings = read_cpu_list(folder + "/topology/thread_siblings_list");
    if (has_cpu(siblings, cpu.id)) cpu.core = siblings.front();
    const auto capacity = parse_count(read_kernel_file(folder + "/cpu_capacity"));
    cpu.capacity = static_cast<int>(std::min(capacity.value_or(0), 1024LL));
  }
  read_nodes(system + "/node", topology);
  return topology;
}

// The hardware threads of one core.
struct CpuCore {
  int id = 0;
  int capacity = 0;
  CpuList cpus;
};

struct NumaNode {
  int id = no_node;
  CpuList cpus;
  std::vector<CpuCore> cores;  // the fastest first
};

// `cpus` by node and core. Only nodes that have some of them appear, in the order of their ids.
inline std::vector<NumaNode> nodes_of(const Topology& topology, const CpuList& cpus) {
  std::vector<NumaNode> nodes;
  for (const HostCpu& cpu : topology.cpus) {
    if (!has_cpu(cpus, cpu.id)) continue;
    auto node = std::find_if(nodes.begin(), nodes.end(), [&](auto& n) { return n.id >= cpu.node; });
    if (node == nodes.end() || node->id != cpu.node) node = nodes.insert(node, {cpu.node, {}, {}});
    node->cpus.push_back(cpu.id);

    std::vector<CpuCore>& cores = node->cores;
    auto core = std::find_if(cores.begin(), cores.end(), [&](auto& c) { return c.id == cpu.core; });
    if (core == cores.end()) {
      const auto slower = [&](const CpuCore& other) { return other.capacity < cpu.capacity; };
      core = cores.insert(std::find_if(cores.begin(), cores.end(), slower),
                          {cpu.core, cpu.capacity, {}});
    }
    core->cpus.push_back(cpu.id);
  }
  return nodes;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
