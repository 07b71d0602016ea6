// What the worker processes of someone else's loader need: one seek index, and a place to run.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/codec/seek_index.hpp"
#include "lanefeed/host/detail/cgroups.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "module.hpp"
#include "values.hpp"

namespace binding {
namespace {

namespace detail = lf::detail;

// (the bytes of memory that the host and the container allow, the ranks that divide them)
nb::tuple host_memory() {
  const auto host = static_cast<std::uint64_t>(std::max(sysconf(_SC_PHYS_PAGES), 0L)) *
                    static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  const std::uint64_t limit = detail::Cgroups("").memory_limit();
  return nb::make_tuple(limit == 0 ? host : std::min(host, limit), detail::launcher_rank().count);
}

// A descriptor for the caller to close, or -1.
int make_index_memory(std::uint64_t max_bytes) {
  const detail::Descriptor file = detail::make_memory_file(
      "lanefeed-index", detail::seek::SharedRecords::header_bytes + max_bytes);
  return file.is_open() ? fcntl(file.number(), F_DUPFD_CLOEXEC, 0) : -1;
}

// No decoder may have the index yet.
bool share_index(nb::handle index, int descriptor) {
  return detail::seek::StoreAccess::of(*as_index(index)).share(descriptor);
}

// Binds the calling thread as a loader binds its worker of that number. Returns the warnings.
nb::list place_worker(nb::handle options, int number) {
  detail::Placement placement =
      detail::place_workers(detail::host_topology(), as_placement(options), number + 1);
  const detail::CpuList& cpus = placement.workers.back().cpus;
  if (const int error = cpus == detail::thread_cpus() ? 0 : detail::pin_thread(cpus)) {
    placement.warnings.push_back("workers cannot be pinned: " + detail::system_message(error));
  }
  nb::list texts;
  for (const std::string& text : placement.warnings) texts.append(text_to_python(text));
  return texts;
}

}  // namespace

void bind_workers(nb::module_& module) {
  module.def("host_memory", host_memory);
  module.def("make_index_memory", make_index_memory);
  module.def("share_index", share_index);
  module.def("place_worker", place_worker);
}

}  // namespace binding
