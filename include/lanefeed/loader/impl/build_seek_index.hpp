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

LANEFEED_INLINE bool build_seek_index(const Source& source, const std::string& path,
                                      const IndexBuildOptions& options) {
  using detail::seek::OpenedFile;
  if (path.empty()) detail::fail<ArgumentError>("the seek index's path is empty");
  active_isa();  // or a wrong LANEFEED_ISA would pass for one bad sample after another
  PlacementOptions whole_host;
  whole_host.local_world_size = 1;
  const std::size_t threads =
      detail::place_workers(detail::host_topology(), whole_host, options.threads).workers.size();

  const auto is_built = [&] {
    const OpenedFile file(path);
    if (file.state == OpenedFile::alien) {
      detail::fail<Error>("will not write a seek index over %s: %s", path.c_str(),
                          file.trouble.c_str());
    }
    return file.state == OpenedFile::sound && file.header.source == source.fingerprint();
  };
  if (is_built()) return false;

  detail::IndexProgressLine line(path);
  const IndexProgress progress = options.on_progress ? options.on_progress : std::ref(line);
  detail::seek::FileWriter writer(path);
  while (!writer.try_lock()) {
    progress(0, source.size());
    std::this_thread::sleep_for(detail::IndexBuilder::tick);
    if (is_built()) return false;
  }
  if (is_built()) return false;

  detail::IndexBuilder(source, options.decode, writer).run(threads, progress);
  writer.commit(source.fingerprint());
  progress(source.size(), source.size());
  return true;
}

LANEFEED_END_NAMESPACE
