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
  /// As a `max_bytes`, it asks for an eighth of this rank's share of the memory that the host or
  /// the container has. A process's automatic indexes stop at a quarter of that share together.
  /// In the child of a fork, the budget is divided by the number of CPUs.
  static constexpr std::uint64_t automatic_max_bytes = UINT64_MAX - 1;
  /// Enough for about 37 GB of JPEGs. It is the automatic budget where the memory is unknown.
  static constexpr std::uint64_t default_max_bytes = std::uint64_t{1} << 30;

  /// Empty. It grows to at most `max_bytes` of memory, and then stops.
  explicit SeekIndex(std::uint64_t max_bytes = automatic_max_bytes);

  /// Reads a file that `build_seek_index` wrote, as it is needed, so that processes share one copy
  /// in the page cache. Images that the file lacks go into memory, as above. Throws DataError,
  /// naming the file, if it is missing, cut short, of another version, or no index. Throws
  /// ArgumentError if `path` holds a zero byte.
  explicit SeekIndex(const std::string& path, std::uint64_t max_bytes = automatic_max_bytes);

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
