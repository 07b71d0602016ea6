// Everything that the loader asks of the operating system. There is a Linux version and a portable
// one, which LANEFEED_PORTABLE_HOST selects on Linux too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "lanefeed/host/detail/topology.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// This host, as the calling thread sees it. Always has a CPU.
Topology host_topology();

// The calling thread's CPUs, or none if unknown.
CpuList thread_cpus();

// Binds the calling thread. Returns 0, or the errno with which that was refused.
int pin_thread(const CpuList& cpus);

// Names the calling thread for `top` and debuggers.
void name_worker_thread(std::size_t number);

// Where the calling thread is running, or -1 if unknown.
int current_cpu();

// Differs in the child of a fork.
long process_id();

// The CPU time of the thread that made it, readable from any thread for as long as that one lives.
class ThreadClock {
 public:
  static ThreadClock of_this_thread();
  // Negative if unknown.
  double seconds() const;

 private:
  std::optional<std::int64_t> id_;
};

// Gives the whole pages in a block of the heap back to the kernel. Its contents are lost, and each
// page lands anew on the node of the thread that next writes it.
void drop_pages(void* start, std::size_t bytes);

// At least 64-byte aligned, and untouched: each page lands on the node of the first thread to
// write it. Throws std::bad_alloc.
std::shared_ptr<void> allocate_pages(std::size_t bytes);

}  // namespace detail
LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/host/impl/system_linux.hpp"
#include "lanefeed/host/impl/system_portable.hpp"
#endif
