#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/codec/seek_index.hpp"
#include "lanefeed/loader/detail/open_index_file.hpp"
#include "module.hpp"
#include "report.hpp"
#include "sources.hpp"
#include "values.hpp"

namespace binding {
namespace {

struct IndexHandle {
  std::shared_ptr<lf::SeekIndex> index;
};

IndexHandle seek_index(nb::handle path, nb::handle max_bytes) {
  const auto bytes = as_budget(max_bytes, "max_bytes");
  if (path.is_none()) return {std::make_shared<lf::SeekIndex>(bytes)};
  return {std::make_shared<lf::SeekIndex>(as_path(path), bytes)};
}

bool build(const SourceHandle& handle, nb::handle path, nb::handle threads, nb::handle decode,
           nb::object progress) {
  lf::IndexBuildOptions options;
  options.threads = as<int>(threads, "threads");
  if (!decode.is_none()) options.decode = as_decode_options(decode);
  options.on_progress = as_progress(std::move(progress));
  const std::string file = as_path(path);
  const Unlocked unlocked;
  return lf::build_seek_index(handle.source, file, options);
}

// (the index, whether it has the file, the warnings)
nb::tuple open_file(const SourceHandle& handle, nb::handle path, nb::handle max_bytes,
                    nb::object progress) {
  const auto bytes = as_budget(max_bytes, "max_bytes");
  const std::string file = as_path(path);
  lf::IndexBuildOptions options;
  options.on_progress = as_progress(std::move(progress));
  std::vector<std::string> warnings;
  const lf::detail::OpenedIndex opened = [&] {
    const Unlocked unlocked;
    return lf::detail::open_index_file(handle.source, file, bytes, options,
                                       [&](const std::string& text) { warnings.push_back(text); });
  }();
  nb::list texts;
  for (const std::string& text : warnings) texts.append(text_to_python(text));
  return nb::make_tuple(IndexHandle{opened.index}, opened.has_file, texts);
}

}  // namespace

std::shared_ptr<lf::SeekIndex> as_index(nb::handle index) {
  if (index.is_none()) return nullptr;
  IndexHandle handle;
  if (!nb::try_cast(nb::getattr(index, "_native", index), handle)) {
    refuse("index", index, "a SeekIndex");
  }
  return handle.index;
}

std::uint64_t as_budget(nb::handle max_bytes, const char* name) {
  constexpr std::uint64_t automatic = lf::SeekIndex::automatic_max_bytes;
  if (max_bytes.is_none()) {
    learn_ranks();
    return automatic;
  }
  const auto bytes = as<std::uint64_t>(max_bytes, name);
  return bytes == automatic ? UINT64_MAX : bytes;
}

lf::IndexProgress as_progress(nb::object function) {
  return [shared = share(std::move(function))](std::size_t done, std::size_t samples) {
    const Locked locked;
    // A function that is not written in Python would never notice Ctrl-C.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    call(shared.get(), done, samples);
  };
}

void bind_index(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<IndexHandle>(module, "SeekIndex").def("stats", [](const IndexHandle& handle) {
    return to_python(handle.index->stats());
  });
  module.def("seek_index", seek_index, any, any);
  module.def("build_seek_index", build, nb::arg(), any, any, any, nb::arg());
  module.def("open_index_file", open_file, nb::arg(), any, any, nb::arg());
}

}  // namespace binding
