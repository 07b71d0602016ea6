// What a seek index holds, and how often it has served.
#pragma once

#include <cstdint>

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// Counts from the index's construction, and only the JPEGs of the kinds that it serves.
struct SeekIndexStats {
  /// Images that were found, and those that had to be read through first.
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  /// Times that the file's record of an image was damaged or unreadable, and so not used.
  std::uint64_t damaged = 0;
  /// What the file and the memory hold together.
  std::uint64_t images = 0;
  std::uint64_t bytes = 0;
  /// Whether an image has been left out for lack of room.
  bool full = false;
  /// The budget of its memory, whether that was given or is automatic.
  std::uint64_t max_bytes = 0;

  /// From 0 to 1, and 0 before the first image.
  LANEFEED_ALWAYS_INLINE double hit_rate() const {
    return hits == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(hits + misses);
  }
};

}  // namespace lanefeed
