#pragma once

#include "lanefeed/host/detail/system.hpp"

#if defined(__linux__) && !defined(LANEFEED_PORTABLE_HOST)

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <new>
#include <numeric>
#include <system_error>
#include <thread>
#include <vector>

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One cpu_set_t holds only 1,024 CPUs, and the kernel refuses a mask shorter than its own.
class AffinityMask {
 public:
  static constexpr std::size_t bytes = max_cpus / 8;

  bool read() { return sched_getaffinity(0, bytes, sets_.data()) == 0; }
  bool apply() const { return sched_setaffinity(0, bytes, sets_.data()) == 0; }
  void add(int cpu) { CPU_SET_S(cpu, bytes, sets_.data()); }
  CpuList cpus() const {
    CpuList list;
    const auto count = static_cast<std::size_t>(CPU_COUNT_S(bytes, sets_.data()));
    for (int cpu = 0; list.size() < count; ++cpu) {
      if (CPU_ISSET_S(cpu, bytes, sets_.data())) list.push_back(cpu);
    }
    return list;
  }

 private:
  std::vector<cpu_set_t> sets_ = std::vector<cpu_set_t>(bytes / sizeof(cpu_set_t));
};

LANEFEED_INLINE CpuList thread_cpus() {
  AffinityMask mask;
  return mask.read() ? mask.cpus() : CpuList();
}

LANEFEED_INLINE int pin_thread(const CpuList& cpus) {
  AffinityMask mask;
  for (const int cpu : cpus) mask.add(cpu);
  return mask.apply() ? 0 : errno;
}

// The kernel cuts any request down to the cpuset, which a container may not show as a file. So a
// spare thread asks for everything. Empty if that is refused.
inline CpuList widest_cpus() {
  AffinityMask mask;
  for (int cpu = 0; cpu < max_cpus; ++cpu) mask.add(cpu);
  bool known = false;
  try {
    std::thread([&] { known = mask.apply() && mask.read(); }).join();
  } catch (const std::system_error&) {
    return {};
  }
  return known ? mask.cpus() : CpuList();
}

LANEFEED_INLINE Topology host_topology() {
  const CpuList mask = thread_cpus();
  const bool has_all = mask == read_cpu_list("/sys/devices/system/cpu/online");
  Topology topology = read_topology("", mask, has_all ? mask : widest_cpus());
  if (!topology.cpus.empty()) return topology;
  CpuList cpus(std::max(std::thread::hardware_concurrency(), 1U));
  std::iota(cpus.begin(), cpus.end(), 0);
  return flat_topology(cpus);
}

LANEFEED_INLINE void name_worker_thread(std::size_t number) {
  pthread_setname_np(pthread_self(), formatted("lanefeed-%zu", number).c_str());
}

LANEFEED_INLINE int current_cpu() { return sched_getcpu(); }

LANEFEED_INLINE long process_id() { return getpid(); }

LANEFEED_INLINE ThreadClock ThreadClock::of_this_thread() {
  ThreadClock clock;
  clockid_t id = 0;
  if (pthread_getcpuclockid(pthread_self(), &id) == 0) clock.id_ = id;
  return clock;
}

LANEFEED_INLINE double ThreadClock::seconds() const {
  timespec time{};
  if (!id_ || clock_gettime(static_cast<clockid_t>(*id_), &time) != 0) return -1;
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

LANEFEED_INLINE void drop_pages(void* start, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, start, bytes)) madvise(start, bytes / page * page, MADV_DONTNEED);
}

// Not malloc, which may hand out pages that another node has touched, and may keep freed ones.
LANEFEED_INLINE std::shared_ptr<void> allocate_pages(std::size_t bytes) {
  if (bytes < (std::size_t{1} << 16)) {
    // A process may have only about 65,000 mappings, and a caller may hold more small batches.
    return {::operator new (bytes, std::align_val_t{64}),
            [](void* start) { ::operator delete (start, std::align_val_t{64}); }};
  }
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // A hint, which spares the first batch most page faults. With pages of 16 or 64 KiB there are few
  // of those, and a huge page has 32 or 512 MiB: one fault would zero several batches, on one node.
  if (sysconf(_SC_PAGESIZE) == 4096) madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [bytes](void* start) { munmap(start, bytes); }};
}

}  // namespace detail
LANEFEED_END_NAMESPACE

#endif
