// How much memory this process may use.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "lanefeed/host/detail/cgroups.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One rank's share, in bytes, of what the host has and its control groups allow. It is 0 if that
// is unknown. The groups are read under `root`.
inline std::uint64_t memory_of_rank(std::size_t ranks, const std::string& root = {}) {
  std::uint64_t bytes = Cgroups(root).memory_limit();
  const auto limit_to = [&](std::uint64_t most) {
    bytes = bytes == 0 ? most : std::min(bytes, most);
  };
#ifdef _SC_PHYS_PAGES
  if (const long pages = ::sysconf(_SC_PHYS_PAGES); pages > 0) {
    limit_to(static_cast<std::uint64_t>(pages) *
             static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)));
  }
#endif
  bytes /= ranks;
  // Each process has this limit to itself.
  rlimit addresses{};
  if (::getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    limit_to(addresses.rlim_cur);
  }
  return bytes;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
