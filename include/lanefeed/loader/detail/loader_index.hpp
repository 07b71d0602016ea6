// Which seek index a loader uses, and what its report says of it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/loader/detail/caller_terms.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/open_index_file.hpp"
#include "lanefeed/loader/options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Null for none, which leaves every JPEG to libjpeg-turbo.
inline std::shared_ptr<SeekIndex> choose_index(const std::shared_ptr<const Source>& source,
                                               const DecodeOptions& decode,
                                               const LoaderOptions& options, Journal& journal) {
  if (!options.index.enabled || decode.libjpeg_only) return nullptr;
  const std::string& path = options.index.path;
  if (path.empty() && decode.index) return decode.index;
  // The other ranks wait for the one that builds the file, so it may have their CPUs.
  const IndexBuildOptions build{options.world_size > 1 ? 0 : options.threads, decode,
                                options.index.on_progress};
  const auto warn = [&](const std::string& message) { journal.warn(message); };
  const std::uint64_t max_bytes = options.index.max_bytes;
  std::shared_ptr<SeekIndex> index =
      path.empty() ? std::make_shared<SeekIndex>(max_bytes)
                   : open_index_file(source, path, max_bytes, build, warn).index;
  if (max_bytes == SeekIndex::automatic_max_bytes && options.placement.local_world_size > 0) {
    seek::StoreAccess::of(*index).size_for_rank(local_rank_of(options.placement).count);
  }
  return index;
}

// What would raise the hit rate, or "".
inline std::string index_advice(SeekIndex& index, bool several_ranks, const CallerTerms& terms) {
  const SeekIndexStats stats = index.stats();
  if (stats.misses == 0) return {};
  if (seek::StoreAccess::of(index).has_file()) {
    return stats.damaged > 0
               ? "The index file is damaged, unless it was replaced while in use: delete "
                 "it to have it rebuilt."
               : "The index file lacks some images: delete it to have it rebuilt.";
  }
  if (several_ranks) {
    return "Each rank's own index holds only the samples that the rank has met: give the ranks an "
           "index file, which they share and which is whole from the start.";
  }
  return stats.full ? "The index is full: raise " + terms.index_max_bytes + ", or give it a file."
                    : "";
}

}  // namespace detail
LANEFEED_END_NAMESPACE
