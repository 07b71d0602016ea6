#include <doctest/doctest.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "lanefeed/data/detail/file.hpp"
#include "lanefeed/host/detail/cgroups.hpp"
#include "lanefeed/host/detail/memory.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/host/placement.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/placement_checks.hpp"

namespace {

namespace lf = lanefeed;
using doctest::Contains;
using lf::detail::formatted;
using lf::detail::place_workers;
using support::CpuList;
using support::cpus;
using support::local_rank;
using support::Placement;
using support::Topology;

// A /sys and a /proc, with as few files as each case needs.
struct FakeRoot : support::TempFolder {
  explicit FakeRoot(const char* online) { put("sys/devices/system/cpu/online", online); }
  void put(const std::string& name, const std::string& text) const {
    const std::string line = text + "\n";
    const std::string_view view = line;
    write(name, view);
  }
  void node(int id, const char* list) const {
    put(formatted("sys/devices/system/node/node%d/cpulist", id), list);
  }
  Topology read() const { return lf::detail::read_topology(path()); }
};

// Numbered as on x86: the first thread of every core, and then the second.
Topology regular_host(int nodes, int cores_per_node, int threads_per_core) {
  Topology topology;
  const int cores = nodes * cores_per_node;
  for (int id = 0; id < cores * threads_per_core; ++id) {
    topology.cpus.push_back({id, id % cores, id % cores / cores_per_node, 0});
    topology.allowed.push_back(id);
    lf::detail::add_cpu(topology.nodes, topology.cpus.back().node);
  }
  topology.mask = topology.allowed;
  return topology;
}

TEST_CASE("CPU lists") {
  CHECK(cpus("0-2,8\n") == CpuList{0, 1, 2, 8});
  CHECK(cpus("5, 1-3,2-4") == CpuList{1, 2, 3, 4, 5});
  CHECK(cpus("\n").empty());
  CHECK(lf::detail::format_cpu_list({0, 1, 2, 4, 6, 7}) == "0-2,4,6-7");
  for (const char* text :
       {"a", "1-", "-1", "3-1", "1,,2", "1-2-3", "0-65536", "1 2", "0x1", "99999999999999999999"}) {
    CAPTURE(text);
    CHECK_FALSE(lf::detail::parse_cpu_list(text));
  }
}

TEST_CASE("the memory limit is the least of a group's and its parents'") {
  const FakeRoot root("0-7");
  const auto limit = [&] { return lf::detail::Cgroups(root.path()).memory_limit(); };
  root.put("proc/self/mountinfo", "30 24 0:26 / /g rw - cgroup2 none rw");
  root.put("proc/self/cgroup", "0::/pod/job\n4:memory:/job");
  root.put("g/pod/job/memory.max", "max");
  CHECK(limit() == 0);
  root.put("g/pod/memory.max", "68719476736");
  root.put("g/memory.max", "137438953472");
  CHECK(limit() == 68719476736);

  root.put("proc/self/mountinfo", "31 24 0:27 / /v1 rw - cgroup cgroup rw,memory");
  root.put("v1/memory.limit_in_bytes", "9223372036854771712");
  root.put("v1/job/memory.limit_in_bytes", "1073741824");
  CHECK(limit() == 1073741824);
  root.put("v1/job/memory.limit_in_bytes", "8000000");
  CHECK(lf::detail::memory_of_rank(8, root.path()) == 1000000);
  CHECK(lf::detail::memory_of_rank(1, root / "none") > 8000000);
}

TEST_CASE("a container with CPUs 2 and 4, or a quota of 3 on a parent group") {
  const FakeRoot root("0-7");
  std::string cpuset;
  std::vector<std::pair<std::string, std::string>> quota;
  SUBCASE("cgroup v2, mounted at a path with a space") {
    root.put("proc/self/mountinfo", "30 24 0:26 / /my\\040groups rw shared:4 - cgroup2 none rw");
    root.put("proc/self/cgroup", "0::/pod/a:b");
    root.put("my groups/pod/a:b/cpu.max", "max 100000");
    cpuset = "my groups/pod/cpuset.cpus.effective";
    quota = {{"my groups/pod/cpu.max", "150000 50000"}, {"my groups/cpu.max", "500000 100000"}};
  }
  SUBCASE("cgroup v1, beside an empty v2, with only the container's own part mounted") {
    root.put("proc/self/mountinfo",
             "30 24 0:25 / /g/unified rw - cgroup2 cgroup2 rw\n"
             "31 24 0:26 /docker/x /g/cpuset ro - cgroup cgroup rw,cpuset\n"
             "32 24 0:27 /docker/x /g/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct");
    root.put("proc/self/cgroup", "3:cpuset:/docker/x\n2:cpu,cpuacct:/docker/x/job\n0::/");
    root.put("g/cpu,cpuacct/job/cpu.cfs_quota_us", "-1");
    root.put("g/cpu,cpuacct/job/cpu.cfs_period_us", "100000");
    cpuset = "g/cpuset/cpuset.cpus";
    quota = {{"g/cpu,cpuacct/cpu.cfs_quota_us", "300000"},
             {"g/cpu,cpuacct/cpu.cfs_period_us", "100000"}};
  }
  const auto placed = [&](int ranks) {
    return place_workers(root.read(), local_rank(0, ranks, lf::Pinning::core), 0);
  };
  CHECK(placed(1).workers.size() == 8);
  for (const auto& [name, text] : quota) root.put(name, text);
  CHECK(placed(1).workers.size() == 3);
  CHECK(placed(3).workers.size() == 1);
  CHECK(placed(8).workers.size() == 1);

  root.put(cpuset, "2,4");
  const Placement placement = placed(1);
  REQUIRE(placement.workers.size() == 2);
  CHECK(placement.workers[0].cpus == cpus("2"));
  CHECK(placement.workers[1].cpus == cpus("4"));
  CHECK(placement.warnings.empty());
}

TEST_CASE("odd nodes are used as they are") {
  const FakeRoot root("0-3");
  const auto nodes_of_seats = [&] {
    std::vector<int> nodes;
    for (const auto& worker : place_workers(root.read(), local_rank(0, 1), 0).workers) {
      nodes.push_back(worker.node);
    }
    return nodes;
  };
  CHECK(nodes_of_seats() == std::vector{0, 0, 0, 0});  // no node folder

  root.put("sys/devices/system/node/online", "2-9,40,72");
  for (int id = 2; id <= 9; ++id) root.node(id, "");
  root.node(40, "0,2");
  root.node(72, "1,3,5");
  CHECK(nodes_of_seats() == std::vector{40, 72, 40, 72});
  CHECK(lf::describe_placement(local_rank(0, 1), 3, root.path()) ==
        "allowed CPUs   0-3\n"
        "this thread    0-3\n"
        "CPU quota      none\n"
        "node 40        CPUs 0,2 (2 cores)\n"
        "node 72        CPUs 1,3 (2 cores)\n"
        "other nodes    2-9 (no allowed CPU)\n"
        "local rank     0 of 1\n"
        "threads        3 (default 4)\n"
        "2 workers      on any of CPUs 0,2 (node 40)\n"
        "1 worker       on any of CPUs 1,3 (node 72)\n"
        "warnings       none\n");

  root.node(72, "0-3");
  CHECK(nodes_of_seats() == std::vector{0, 0, 0, 0});  // faulty firmware

  CHECK_THROWS_WITH_AS(lf::describe_placement({}, 0, root / "none"), Contains("none/sys"),
                       lf::DataError);
}

TEST_CASE("fast cores and first threads are taken first, and isolated CPUs are left alone") {
  const FakeRoot root("0-4");
  const std::string cpu = "sys/devices/system/cpu/";
  root.put(cpu + "isolated", "4");
  for (const char* name : {"cpu0", "cpu3"}) root.put(cpu + name + "/cpu_capacity", "400");
  for (const char* name : {"cpu1", "cpu2"}) {
    root.put(cpu + name + "/cpu_capacity", "1024");
    root.put(cpu + name + "/topology/thread_siblings_list", "1-2");
  }
  CpuList order;
  for (const auto& worker :
       place_workers(root.read(), local_rank(0, 1, lf::Pinning::core), 5).workers) {
    order.push_back(worker.cpus.at(0));
  }
  CHECK(order == CpuList{1, 0, 3, 2, 1});
}

TEST_CASE("one rank, and eight that are unbound, bound to nodes or bound to CPUs") {
  for (const Topology& topology : {regular_host(2, 32, 1), regular_host(2, 12, 2),
                                   regular_host(4, 3, 1), regular_host(1, 3, 2)}) {
    support::KnownHost host{topology.allowed, {}, {}};
    for (const auto& cpu : topology.cpus) {
      host.core_of[cpu.id] = cpu.core;
      host.node_of[cpu.id] = cpu.node;
    }
    support::check_placements(topology, host);
  }
}

TEST_CASE("ranks cross nodes only where they would otherwise be far from equal") {
  const auto part = [](int nodes, int rank, int ranks) {
    return place_workers(regular_host(nodes, 24, 1), local_rank(rank, ranks), 0).cpus;
  };
  CHECK(part(2, 1, 3) == cpus("16-31"));
  CHECK(part(4, 1, 2) == cpus("48-95"));
  CHECK(part(2, 4, 7) == cpus("24-31"));
}

TEST_CASE("a caller's CPUs, node and pinning") {
  const Topology topology = regular_host(2, 8, 1);
  lf::PlacementOptions options = local_rank(1, 4);
  const auto placed = [&] { return place_workers(topology, options, 0); };

  options.pinning = lf::Pinning::off;
  CHECK(placed().workers.size() == 4);
  CHECK(placed().workers[0].cpus == cpus("0-15"));

  options.pinning = lf::Pinning::core;
  options.node = 1;
  CHECK(placed().workers.size() == 4);
  CHECK(placed().workers[0].cpus == cpus("8-15"));
  CHECK(placed().warnings.at(0).c_str() == Contains("about 2 ranks share CPUs 8-15"));
  options.node = 2;
  CHECK_THROWS_WITH_AS(placed(), "there is no NUMA node 2: this host has 0-1", lf::ArgumentError);

  options.node = 1;
  options.cpus = "2-4,99";
  CHECK(placed().cpus == cpus("2-4"));
  CHECK(placed().workers.size() == 3);
  CHECK(placed().warnings.at(0).c_str() == Contains("CPUs 99 are left out"));
  CHECK(placed().warnings.at(1).c_str() == Contains("node 1 has none of the CPUs 2-4"));
  options.cpus = "99";
  CHECK_THROWS_WITH_AS(placed(), Contains("none of the CPUs 99"), lf::ArgumentError);
  options.cpus = "1;2";
  CHECK_THROWS_WITH_AS(placed(), Contains("\"1;2\""), lf::ArgumentError);
  CHECK_THROWS_AS(place_workers(topology, local_rank(4, 4), 0), lf::ArgumentError);
  CHECK_THROWS_AS(place_workers(topology, {}, 4097), lf::ArgumentError);
}

TEST_CASE("a narrowed thread gets one warning, and the option widens it") {
  Topology topology = regular_host(2, 32, 2);
  topology.mask = cpus("0,64");
  lf::PlacementOptions options = local_rank(1, 2);
  const Placement narrow = place_workers(topology, options, 0);
  REQUIRE(narrow.warnings.size() == 1);
  CHECK(narrow.warnings[0].c_str() == Contains("CPU 0,64, though the process may use CPUs 0-127"));
  CHECK(narrow.warnings[0].c_str() == Contains("cpus to \"all\""));

  options.cpus = "all";
  const Placement wide = place_workers(topology, options, 0);
  CHECK(wide.warnings.empty());
  CHECK(wide.cpus == cpus("32-63,96-127"));

  topology.mask = cpus("0-31,64-95");
  CHECK_FALSE(place_workers(topology, local_rank(0, 1), 0).narrowed);
  const support::ScopedVariables places("OMP_PLACES=sockets");
  CHECK(place_workers(topology, local_rank(0, 1), 0).narrowed);
  CHECK_FALSE(place_workers(topology, local_rank(0, 2), 0).narrowed);
  topology.mask = cpus("0");
  CHECK(place_workers(topology, local_rank(5, 128), 0).narrowed);
}

TEST_CASE("a file under a write lease is waited for, except by a hint") {
  const support::TempFolder folder;
  const std::string path = folder.write("photo", "bytes");
  const auto handler = std::signal(SIGIO, SIG_IGN);  // with which the kernel tells the holder
  const lf::detail::Descriptor holder(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (::fcntl(holder.number(), F_SETLEASE, F_WRLCK) != 0) {
    MESSAGE("skipped: this file system has no leases");
  } else {
    std::thread server([&] {
      while (::fcntl(holder.number(), F_GETLEASE) == F_WRLCK) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ::fcntl(holder.number(), F_SETLEASE, F_UNLCK);
    });
    CHECK(lf::detail::File::open(path.c_str()).size() == 5);
    server.join();
    REQUIRE(::fcntl(holder.number(), F_SETLEASE, F_WRLCK) == 0);
    CHECK_FALSE(lf::detail::File::try_open(path.c_str()).is_open());
  }
  std::signal(SIGIO, handler);
}

TEST_CASE("this host's topology agrees with the calling thread's mask") {
  const Topology topology = lf::detail::host_topology();
  CHECK(topology.mask == lf::detail::thread_cpus());
  CHECK(lf::detail::has_cpu(topology.allowed, lf::detail::current_cpu()));
}

}  // namespace
