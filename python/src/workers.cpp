// What the worker processes of someone else's loader need: one seek index, and a place to run.
#include <fcntl.h>

#include <cstdint>
#include <string>

#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/codec/seek_index.hpp"
#include "lanefeed/host/detail/memory.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "module.hpp"
#include "values.hpp"

namespace binding {
namespace {

namespace detail = lf::detail;

detail::seek::Budget& budget_of(nb::handle index) {
  return detail::seek::StoreAccess::of(*as_index(index)).budget();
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

void learn_ranks() {
  const nb::object known = nb::module_::import_("lanefeed._ranks").attr("known_ranks")();
  detail::framework_ranks.rank = as<long long>(known[0], "the rank");
  detail::framework_ranks.world_size = as<long long>(known[1], "the world size");
  detail::framework_ranks.spawn_index = as<long long>(known[2], "the process's index");
  detail::framework_ranks.maybe_several = as<bool>(known[3], "maybe_several");
}

void bind_workers(nb::module_& module) {
  module.def("usable_memory", [] { return detail::memory_of_rank(1); });
  module.def("size_for_rank", [](nb::handle index, nb::handle placement) {
    const detail::LocalRank rank = detail::local_rank_of(as_placement(placement));
    detail::seek::StoreAccess::of(*as_index(index)).size_for_rank(rank.count);
  });
  module.def("set_budget_aside", [](nb::handle index) { return budget_of(index).set_aside(); });
  module.def("budget_of_copy",
             [](nb::handle index) { return budget_of(index).max_bytes_of_copy(); });
  module.def("make_index_memory", make_index_memory);
  module.def("share_index", share_index);
  module.def("place_worker", place_worker);
}

}  // namespace binding
