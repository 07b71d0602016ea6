// Sets of CPUs or nodes, and the kernel's way to write them: "0-3,8".
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/kernel_file.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Ascending, without repeats.
using CpuList = Vector<int>;

// Eight times the most that Linux can be built for.
inline constexpr int max_cpus = 1 << 16;

// Nothing if `text` is malformed or goes past max_cpus. Ranges may overlap, in any order.
inline std::optional<CpuList> parse_cpu_list(std::string_view text) {
  CpuList cpus;
  text = without_blanks(text);
  if (text.empty()) return cpus;

  Vector<std::pair<int, int>> ranges;
  for (const std::string_view field : fields_of(text, ',')) {
    const std::size_t dash = field.find('-');
    const auto first = parse_count(field.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_count(field.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= max_cpus) return std::nullopt;
    ranges.emplace_back(static_cast<int>(*first), static_cast<int>(*last));
  }
  std::sort(ranges.begin(), ranges.end());
  int next = 0;
  for (const auto& [first, last] : ranges) {
    for (next = std::max(next, first); next <= last; ++next) cpus.push_back(next);
  }
  return cpus;
}

inline std::string format_cpu_list(const CpuList& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += formatted("%s%d", first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += formatted("-%d", cpus[last]);
  }
  return text;
}

// Empty if the file is missing or malformed.
inline CpuList read_cpu_list(const std::string& path) {
  return parse_cpu_list(read_kernel_file(path)).value_or(CpuList());
}

inline bool has_cpu(const CpuList& cpus, int cpu) {
  return std::binary_search(cpus.begin(), cpus.end(), cpu);
}

inline void add_cpu(CpuList& cpus, int cpu) {
  const auto place = std::lower_bound(cpus.begin(), cpus.end(), cpu);
  if (place == cpus.end() || *place != cpu) cpus.insert(place, cpu);
}

inline CpuList cpus_in_both(const CpuList& a, const CpuList& b) {
  CpuList both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

inline CpuList cpus_without(const CpuList& a, const CpuList& b) {
  CpuList rest;
  std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(rest));
  return rest;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
