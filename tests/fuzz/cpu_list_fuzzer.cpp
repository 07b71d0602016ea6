// The kernel's lists of CPUs and nodes.
#include <algorithm>
#include <functional>

#include "fuzz.hpp"
#include "lanefeed/host/detail/cpu_list.hpp"

namespace detail = lanefeed::detail;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto cpus = detail::parse_cpu_list({reinterpret_cast<const char*>(data), size});
  if (!cpus || cpus->empty()) return 0;
  fuzz::require(cpus->front() >= 0 && cpus->back() < detail::max_cpus, "CPUs are in range");
  fuzz::require(
      std::adjacent_find(cpus->begin(), cpus->end(), std::greater_equal<>()) == cpus->end(),
      "CPUs ascend, without repeats");
  fuzz::require(detail::parse_cpu_list(detail::format_cpu_list(*cpus)) == cpus,
                "a list reads back as it was written");
  return 0;
}
