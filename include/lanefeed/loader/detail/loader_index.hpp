// Which seek index a loader uses, and what its report says of it.
#pragma once

#include <memory>
#include <string>

#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/loader/build_seek_index.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The index is only a cache, so trouble with its file is a warning, and memory takes its place.
inline std::shared_ptr<SeekIndex> open_index_file(const Source& source, const DecodeOptions& decode,
                                                  const LoaderOptions& options, Journal& journal) {
  using seek::OpenedFile;
  const IndexOptions& wanted = options.index;
  const OpenedFile file(wanted.path);
  if (file.state == OpenedFile::spoiled) {
    journal.warn("rebuilding the seek index " + wanted.path + ": " + file.trouble);
  } else if (file.state == OpenedFile::sound && file.header.source != source.fingerprint()) {
    journal.warn("the seek index " + wanted.path +
                 " is of another data set, and serves only the images that both have: delete it "
                 "to have it rebuilt");
  }
  try {
    if (file.state == OpenedFile::missing || file.state == OpenedFile::spoiled) {
      // The other ranks wait for this one, so it may have their CPUs.
      build_seek_index(source, wanted.path,
                       {options.world_size > 1 ? 0 : options.threads, decode, wanted.on_progress});
    }
    return std::make_shared<SeekIndex>(wanted.path, wanted.max_bytes);
  } catch (const Error& error) {
    journal.warn(std::string(error.what()) + "; keeping an index in memory instead");
    return std::make_shared<SeekIndex>(wanted.max_bytes);
  }
}

// Null for none.
inline std::shared_ptr<SeekIndex> choose_index(const Source& source, const DecodeOptions& decode,
                                               const LoaderOptions& options, Journal& journal) {
  if (!options.index.enabled) return nullptr;
  if (!options.index.path.empty()) return open_index_file(source, decode, options, journal);
  return decode.index ? decode.index : std::make_shared<SeekIndex>(options.index.max_bytes);
}

// What would raise the hit rate, or "".
inline std::string index_advice(SeekIndex& index, bool several_ranks) {
  const SeekIndexStats stats = index.stats();
  if (stats.misses == 0) return {};
  if (seek::StoreAccess::of(index).has_file()) {
    return stats.damaged > 0 ? "The index file is damaged: delete it to have it rebuilt."
                             : "The index file lacks some images: delete it to have it rebuilt.";
  }
  if (several_ranks) {
    return "Each rank's own index holds only the samples that the rank has met: give the ranks an "
           "index file, which they share and which is whole from the start.";
  }
  return stats.full ? "The index is full: raise its max_bytes, or give it a file." : "";
}

}  // namespace detail
LANEFEED_END_NAMESPACE
