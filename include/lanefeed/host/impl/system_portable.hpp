// For hosts without Linux's interfaces: one node, no quota, no pinning and no CPU times.
#pragma once

#include "lanefeed/host/detail/system.hpp"

#if !defined(__linux__) || defined(LANEFEED_PORTABLE_HOST)

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include <algorithm>
#include <cerrno>
#include <new>
#include <numeric>
#include <thread>

LANEFEED_BEGIN_NAMESPACE
namespace detail {

LANEFEED_INLINE Topology host_topology() {
  CpuList cpus(std::max(std::thread::hardware_concurrency(), 1U));
  std::iota(cpus.begin(), cpus.end(), 0);
  return flat_topology(cpus);
}

LANEFEED_INLINE CpuList thread_cpus() { return {}; }

LANEFEED_INLINE int pin_thread(const CpuList& /*cpus*/) { return ENOSYS; }

LANEFEED_INLINE void name_worker_thread(std::size_t /*number*/) {}

LANEFEED_INLINE int current_cpu() { return -1; }

LANEFEED_INLINE long process_id() {
#if __has_include(<unistd.h>)
  return getpid();
#else
  return 0;  // nor is there a fork
#endif
}

LANEFEED_INLINE ThreadClock ThreadClock::of_this_thread() { return {}; }

LANEFEED_INLINE double ThreadClock::seconds() const {
  static_cast<void>(id_);  // never set here, and Clang warns of an unused member
  return -1;
}

LANEFEED_INLINE void drop_pages(void* /*start*/, std::size_t /*bytes*/) {}

LANEFEED_INLINE std::shared_ptr<void> allocate_pages(std::size_t bytes) {
  return {::operator new (bytes, std::align_val_t{64}),
          [](void* start) { ::operator delete (start, std::align_val_t{64}); }};
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
