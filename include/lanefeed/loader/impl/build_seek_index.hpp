#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "lanefeed/codec/detail/seek/file_records.hpp"
#include "lanefeed/loader/build_seek_index.hpp"
#include "lanefeed/loader/detail/index_builder.hpp"
#include "lanefeed/loader/detail/index_progress_line.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// What becomes of a sound index of another data set, even one that appears during the wait.
enum class OtherIndex { keep, replace };

// As build_seek_index.
inline bool build_index_file(const std::shared_ptr<const Source>& source, const std::string& path,
                             const IndexBuildOptions& options, OtherIndex other) {
  using seek::OpenedFile;
  if (!source) fail<ArgumentError>("the source is null");
  if (path.empty()) fail<ArgumentError>("the seek index's path is empty");
  active_isa();  // or a wrong LANEFEED_ISA would pass for one bad sample after another
  const std::size_t threads = threads_for_pass(options.threads);
  const std::size_t samples = source->size();

  const auto is_built = [&] {
    const OpenedFile file(path);
    if (file.state == OpenedFile::alien) {
      fail<Error>("will not write a seek index over %s: %s", path.c_str(), file.trouble.c_str());
    }
    return file.state == OpenedFile::sound &&
           (other == OtherIndex::keep || file.header.source == source->fingerprint());
  };
  if (is_built()) return false;

  IndexProgressLine line(path);
  const IndexProgress progress = options.on_progress ? options.on_progress : std::ref(line);
  const auto writer = std::make_shared<seek::FileWriter>(path);
  while (!writer->try_lock()) {
    progress(0, samples);
    std::this_thread::sleep_for(SourcePass::tick);
    if (is_built()) return false;
  }
  if (is_built()) return false;

  const auto builder = std::make_shared<IndexBuilder>(source, options.decode, writer);
  try {
    builder->run(threads, [&](std::size_t done) {
      writer->touch();
      progress(std::min(done, samples - 1), samples);  // never all, before the file is whole
    });
  } catch (...) {
    writer->leave();  // since a thread that is left behind keeps it alive
    throw;
  }
  builder->check_most_were_read();
  const bool built = writer->commit(source->fingerprint(), is_built);
  progress(samples, samples);
  return built;
}

}  // namespace detail

LANEFEED_INLINE bool build_seek_index(const Source& source, const std::string& path,
                                      const IndexBuildOptions& options) {
  return build_seek_index(detail::copied_or_borrowed(source), path, options);
}

LANEFEED_INLINE bool build_seek_index(const std::shared_ptr<const Source>& source,
                                      const std::string& path, const IndexBuildOptions& options) {
  return detail::build_index_file(source, path, options, detail::OtherIndex::replace);
}

LANEFEED_END_NAMESPACE
