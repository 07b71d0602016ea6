// Remembers where to start decoding inside JPEGs, so that a window costs only its own blocks.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lanefeed/codec/seek_index_stats.hpp"
#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail::seek {
class Store;
struct StoreAccess;
}  // namespace detail::seek

/// Put one in `DecodeOptions::index`, and decoders fill it and use it. It is only a cache: it never
/// changes a pixel, or whether an image fails. Images are known by a hash of all their bytes, so it
/// works with any source, and a changed file is a new image.
///
/// Any number of threads may share it. It takes no lock, so the child of a fork can go on with its
/// own copy.
class SeekIndex {
 public:
  /// Enough for about 37 GB of JPEGs.
  static constexpr std::uint64_t default_max_bytes = std::uint64_t{1} << 30;

  /// Empty. It grows to at most `max_bytes` of memory, and then stops.
  explicit SeekIndex(std::uint64_t max_bytes = default_max_bytes);

  /// Maps a file that `build_seek_index` wrote, read-only, so that processes share one copy. Images
  /// that the file lacks go into memory, as above. Throws DataError, naming the file, if it is
  /// missing, cut short, of another version, or no index. Throws ArgumentError if `path` holds a
  /// zero byte.
  explicit SeekIndex(const std::string& path, std::uint64_t max_bytes = default_max_bytes);

  SeekIndex(const SeekIndex&) = delete;
  SeekIndex& operator=(const SeekIndex&) = delete;
  ~SeekIndex();

  /// Safe to call while other threads decode.
  SeekIndexStats stats() const;

 private:
  friend struct detail::seek::StoreAccess;
  std::unique_ptr<detail::seek::Store> store_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/codec/impl/seek_index.hpp"
#endif
