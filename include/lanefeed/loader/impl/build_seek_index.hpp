#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

#include "lanefeed/codec/detail/seek/file_records.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/build_seek_index.hpp"
#include "lanefeed/loader/detail/index_builder.hpp"
#include "lanefeed/loader/detail/index_progress_line.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// What becomes of a sound index of another data set, even one that appears during the wait.
enum class OtherIndex { keep, replace };

// As build_seek_index.
inline bool build_index_file(const Source& source, const std::string& path,
                             const IndexBuildOptions& options, OtherIndex other) {
  using seek::OpenedFile;
  if (path.empty()) fail<ArgumentError>("the seek index's path is empty");
  active_isa();  // or a wrong LANEFEED_ISA would pass for one bad sample after another
  PlacementOptions whole_host;
  whole_host.local_world_size = 1;
  const std::size_t threads =
      place_workers(host_topology(), whole_host, options.threads).workers.size();

  const auto is_built = [&] {
    const OpenedFile file(path);
    if (file.state == OpenedFile::alien) {
      fail<Error>("will not write a seek index over %s: %s", path.c_str(), file.trouble.c_str());
    }
    return file.state == OpenedFile::sound &&
           (other == OtherIndex::keep || file.header.source == source.fingerprint());
  };
  if (is_built()) return false;

  IndexProgressLine line(path);
  const IndexProgress progress = options.on_progress ? options.on_progress : std::ref(line);
  seek::FileWriter writer(path);
  while (!writer.try_lock()) {
    progress(0, source.size());
    std::this_thread::sleep_for(IndexBuilder::tick);
    if (is_built()) return false;
  }
  if (is_built()) return false;

  IndexBuilder(source, options.decode, writer).run(threads, progress);
  writer.commit(source.fingerprint());
  progress(source.size(), source.size());
  return true;
}

}  // namespace detail

LANEFEED_INLINE bool build_seek_index(const Source& source, const std::string& path,
                                      const IndexBuildOptions& options) {
  return detail::build_index_file(source, path, options, detail::OtherIndex::replace);
}

LANEFEED_END_NAMESPACE
