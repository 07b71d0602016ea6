// Everything behind a SeekIndex.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lanefeed/codec/detail/seek/file_records.hpp"
#include "lanefeed/codec/detail/seek/memory_records.hpp"
#include "lanefeed/codec/seek_index_stats.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// `find`, `add` and `stats` are thread-safe. The rest is set before the store is shared.
class Store {
 public:
  // Smaller files are left to libjpeg: their tables would take longer to build than a window
  // saves, and their records would be over their share.
  std::size_t least_file_bytes = 4096;
  // Takes new records in place of the memory.
  std::function<void(Hash image, Record record)> sink;

  explicit Store(std::uint64_t max_bytes) : memory_(max_bytes) {}

  void map(const std::string& path) { file_.emplace(path); }
  bool has_file() const { return file_.has_value(); }

  // The record has `count` checkpoints, or none. It may be in `copy`, which has room for those.
  bool find(Hash image, std::size_t count, std::uint64_t* copy, Record& record) {
    bool found = memory_.find(image, record) && (record.size() == count || record.empty());
    if (!found && file_) {
      const FileRecords::Found in_file = file_->find(image, count, copy, record);
      if (in_file == FileRecords::Found::damaged) ++damaged_;
      found = in_file == FileRecords::Found::yes;
    }
    ++(found ? hits_ : misses_);
    return found;
  }

  void add(Hash image, Record record) {
    if (sink) {
      sink(image, record);
    } else {
      memory_.add(image, record);
    }
  }

  SeekIndexStats stats() const {
    return {hits_,
            misses_,
            damaged_,
            memory_.images() + (file_ ? file_->header().images : 0),
            memory_.bytes() + (file_ ? file_->bytes() : 0),
            memory_.full()};
  }

 private:
  MemoryRecords memory_;
  std::optional<FileRecords> file_;
  // Apart from what every look-up reads.
  alignas(128) std::atomic<std::uint64_t> hits_{0};
  std::atomic<std::uint64_t> misses_{0};
  std::atomic<std::uint64_t> damaged_{0};
};

// A template, since SeekIndex's own header includes this one.
struct StoreAccess {
  template <class Index>
  static Store& of(Index& index) {
    return *index.store_;
  }
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
