// Placement on captures of real hosts, against hwloc's reading of them. run.sh puts the captures in
// $LANEFEED_CAPTURES, each a folder with hwloc's lists of its CPUs, cores and nodes beside it.

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "support/placement_checks.hpp"

namespace {

namespace lf = lanefeed;
using support::CpuList;

// Lines such as "NUMANode P#8 (128GB) cpuset=0xff00". Maps each CPU to its object: by that object's
// own number, or by its line for cores, whose numbers repeat between packages.
std::map<int, int> read_hwloc_list(const std::string& path, bool by_line) {
  const std::string text = lf::detail::read_kernel_file(path);
  std::map<int, int> object_of;
  int line_number = 0;
  for (const std::string_view view : lf::detail::fields_of(text, '\n')) {
    const std::string line(view);
    const int object = by_line ? line_number++ : std::stoi(line.substr(line.find("P#") + 2));
    const std::string mask = line.substr(line.rfind("=0x") + 3);
    for (std::size_t bit = 0; bit < 4 * mask.size(); ++bit) {
      const int digit = std::stoi(mask.substr(mask.size() - 1 - bit / 4, 1), nullptr, 16);
      if ((digit >> bit % 4 & 1) != 0) object_of[static_cast<int>(bit)] = object;
    }
  }
  return object_of;
}

void check_capture(const std::string& root) {
  support::KnownHost host;
  host.core_of = read_hwloc_list(root + ".core", true);
  host.node_of = read_hwloc_list(root + ".numa", false);
  for (const auto& [cpu, number] : read_hwloc_list(root + ".pu", false)) {
    host.cpus.push_back(cpu);
    host.node_of.emplace(cpu, lf::detail::no_node);
  }

  const lf::detail::Topology topology = lf::detail::read_topology(root);
  REQUIRE(topology.allowed == host.cpus);
  int wrong_cores = 0;
  for (const auto& a : topology.cpus) {
    CHECK(a.node == host.node_of.at(a.id));
    for (const auto& b : topology.cpus) {
      wrong_cores += (a.core == b.core) != (host.core_of.at(a.id) == host.core_of.at(b.id));
    }
  }
  CHECK(wrong_cores == 0);
  support::check_placements(topology, host);
}

TEST_CASE("every capture") {
  const char* folder = std::getenv("LANEFEED_CAPTURES");
  REQUIRE(folder != nullptr);
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_directory()) continue;
    INFO(entry.path().filename().string());
    check_capture(entry.path().string());
    ++count;
  }
  CHECK(count > 0);
  MESSAGE(count, " captures");
}

}  // namespace
