// The layout of an index file: a header, the records, and a table of them sorted by key. All of it
// is 64-bit words in the writer's byte order. docs/seek-index.md describes it too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/detail/seek/hash.hpp"
#include "lanefeed/codec/detail/seek/memory_records.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

struct FileHeader {
  static constexpr std::uint64_t current_version = 1;

  char magic[8] = {'L', 'A', 'N', 'E', 'S', 'E', 'E', 'K'};
  std::uint64_t version = current_version;
  // The fingerprint of the source that it was built from.
  std::uint64_t source = 0;
  std::uint64_t images = 0;
  // Where the table starts, in words. It ends the file.
  std::uint64_t table = 0;
  std::uint64_t checksum = 0;

  std::uint64_t expected_checksum() const {
    return hash_bytes(this, offsetof(FileHeader, checksum)).key;
  }
};

inline constexpr std::uint64_t header_words = sizeof(FileHeader) / 8;

struct TableEntry {
  std::uint64_t key;
  // Where the record starts, in words, above the number of its checkpoints.
  std::uint64_t extent;

  static constexpr int count_bits = 24;

  std::uint64_t start() const { return extent >> count_bits; }
  std::size_t count() const { return extent % (1 << count_bits); }
};

// What a look-up makes of a record that it has to check.
enum class Found { no, damaged, yes };

// In the file, this word comes before the record's checkpoints.
inline std::uint64_t record_checksum(Hash image, Record record) {
  return hash_bytes(record.data(), 8 * record.size(), image.seed).key;
}

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
