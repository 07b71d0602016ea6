// Runs in the NUMA guest: CPUs 0-2 are node 0, and 3-5 are node 1. guest-init.sh picks one case at
// a time, and sets up what it expects.

#include <doctest/doctest.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <set>

#include "lanefeed/host/detail/system.hpp"
#include "support/loading.hpp"

namespace {

namespace lf = lanefeed;
using Numbers = std::set<int>;
using Masks = std::multiset<std::string>;

// With no target nodes, move_pages moves nothing and says where each page is.
Numbers nodes_of_pages(const void* start, std::size_t bytes) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  std::vector<std::uintptr_t> pages;
  for (auto at = (first + page - 1) / page * page; at + page <= first + bytes; at += page) {
    pages.push_back(at);
  }
  std::vector<int> nodes(pages.size());
  CHECK(syscall(SYS_move_pages, 0, pages.size(), pages.data(), nullptr, nodes.data(), 0) == 0);
  return {nodes.begin(), nodes.end()};
}

// What the kernel said while a loader ran.
struct Seen {
  Masks masks;
  std::map<int, Numbers> scratch_nodes;  // by the node of the CPU that was using the scratch
  Numbers batch_nodes;
  std::vector<std::string> warnings;
};

Seen observe(const lf::PlacementOptions& placement) {
  Seen seen;
  std::mutex mutex;
  std::set<std::thread::id> workers;
  const auto note = [&](lf::ImageView<std::uint8_t> scratch) {
    const Numbers nodes = nodes_of_pages(scratch.data(), scratch.row_bytes() * scratch.height());
    const std::lock_guard<std::mutex> lock(mutex);
    seen.scratch_nodes[sched_getcpu() / 3].insert(nodes.begin(), nodes.end());
    if (workers.insert(std::this_thread::get_id()).second) {
      seen.masks.insert(lf::detail::format_cpu_list(lf::detail::thread_cpus()));
    }
  };
  support::Gate gate;
  const lf::FunctionSource source(24, [&](std::size_t, lf::Sample& sample) {
    gate.pass();
    const lf::ImageView<std::uint8_t> pixels = sample.allocate_pixels({300, 300}, 3);
    std::memset(pixels.data(), 1, std::size_t{300} * 300 * 3);
    note(pixels);
  });
  // An in-place step is handed the workspace's own memory.
  const lf::Lambda look("look", [&](lf::ImageView<std::uint8_t> image, lf::Rng) { note(image); });

  lf::LoaderOptions options = support::options_for(6, 0);
  options.placement = placement;
  const lf::detail::CpuList own_mask = lf::detail::thread_cpus();
  lf::Loader loader(source, {lf::CenterCrop(224), look}, options);
  lf::Epoch epoch = loader.epoch(0);
  // Every worker takes a sample before any may go on.
  const auto threads = static_cast<int>(loader.report().workers.size());
  CHECK(support::eventually([&] { return gate.arrived == threads; }));
  gate.open();
  for (const lf::Batch& batch : epoch) {
    seen.batch_nodes.merge(nodes_of_pages(batch.data(), batch.size_bytes()));
  }
  CHECK(loader.close(60));

  Masks reported;
  for (const lf::WorkerReport& worker : loader.report().workers) {
    reported.insert(lf::detail::format_cpu_list(lf::detail::from_public(worker.allowed_cpus)));
    CHECK(lf::detail::cpus_without(lf::detail::from_public(worker.used_cpus),
                                   lf::detail::from_public(worker.allowed_cpus))
              .empty());
  }
  CHECK(reported == seen.masks);
  CHECK(lf::detail::thread_cpus() == own_mask);
  for (const std::string& warning : loader.report().warnings) {
    // On a busy host, emulation is slow enough for the warning about a stall.
    if (warning.rfind("waited", 0) != 0) seen.warnings.push_back(warning);
  }
  return seen;
}

std::string nodes_with_memory() {
  return lf::detail::read_kernel_file("/sys/devices/system/node/has_memory");
}

void check_local(const Seen& seen, const Masks& masks, const Numbers& nodes) {
  CHECK(seen.masks == masks);
  CHECK(seen.warnings.empty());
  CHECK(seen.scratch_nodes.size() == nodes.size());
  CHECK_FALSE(seen.batch_nodes.empty());
  if (nodes_with_memory() != "0-1") return;
  for (const int node : nodes) CHECK(seen.scratch_nodes.at(node) == Numbers{node});
  for (const int node : seen.batch_nodes) CHECK(nodes.count(node) == 1);
}

const Masks all_six = {"0-2", "0-2", "0-2", "3-5", "3-5", "3-5"};

// One after another in one process, so that each loader meets the memory that the last one freed.
TEST_CASE("unconfined") {
  REQUIRE(nodes_with_memory() == "0-1");
  lf::PlacementOptions placement;
  check_local(observe(placement), all_six, {0, 1});
  placement.node = 0;
  check_local(observe(placement), {"0-2", "0-2", "0-2"}, {0});
  placement.node = 1;
  check_local(observe(placement), {"3-5", "3-5", "3-5"}, {1});
  placement.node.reset();
  placement.pinning = lf::Pinning::core;
  check_local(observe(placement), {"0", "1", "2", "3", "4", "5"}, {0, 1});
  placement.cpus = "1,5";
  check_local(observe(placement), {"1", "5"}, {0, 1});
}

TEST_CASE("second of two ranks") { check_local(observe({}), {"3-5", "3-5", "3-5"}, {1}); }

TEST_CASE("cpuset of 2 and 4") { check_local(observe({}), {"2", "4"}, {0, 1}); }

TEST_CASE("quota of 3") { check_local(observe({}), {"0-2", "0-2", "3-5"}, {0, 1}); }

TEST_CASE("narrowed to 4 in a cpuset of 2 and 4") {
  const Seen narrow = observe({});
  CHECK(narrow.masks == Masks{"4"});
  REQUIRE(narrow.warnings.size() == 1);
  CHECK(narrow.warnings[0].c_str() ==
        doctest::Contains("CPU 4, though the process may use CPUs 2,4"));
  lf::PlacementOptions placement;
  placement.cpus = "all";
  check_local(observe(placement), {"2", "4"}, {0, 1});
}

TEST_CASE("node 1 has no memory and node 2 no CPUs") {
  CHECK(nodes_with_memory() == "0,2");
  const Seen seen = observe({});
  CHECK(seen.masks == all_six);
  CHECK(seen.warnings.empty());
  CHECK(seen.scratch_nodes.at(0) == Numbers{0});

  lf::PlacementOptions placement;
  placement.node = 2;
  const Seen cpuless = observe(placement);
  CHECK(cpuless.masks == all_six);
  CHECK(cpuless.warnings.size() == 1);
}

}  // namespace
