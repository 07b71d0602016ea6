// Everything behind a SeekIndex.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "lanefeed/codec/detail/seek/file_records.hpp"
#include "lanefeed/codec/detail/seek/memory_records.hpp"
#include "lanefeed/codec/detail/seek/shared_records.hpp"
#include "lanefeed/codec/seek_index_stats.hpp"
#include "lanefeed/host/detail/memory.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// `find`, `add`, `is_too_full_for` and `stats` are thread-safe. The rest is set before the store is
// shared.
class Store {
 public:
  // Smaller files are left to libjpeg: their tables would take longer to build than a window
  // saves, and their records would be over their share.
  std::size_t least_file_bytes = 4096;
  // Takes new records in place of the memory.
  std::function<void(Hash image, Record record)> sink;

  explicit Store(std::uint64_t max_bytes) : memory_(max_bytes) {}

  Budget& budget() { return memory_.budget(); }

  // Makes the budget automatic, for one of `ranks` on this host.
  void size_for_rank(std::size_t ranks) {
    if (const std::uint64_t bytes = memory_of_rank(ranks)) budget().make_automatic(bytes);
  }

  void open(const std::string& path) { file_.emplace(path); }
  bool has_file() const { return file_.has_value(); }

  // From now on, records and counts are kept in a file from make_memory_file, together with every
  // other store that has it, and its size is the budget. False if it cannot be mapped.
  bool share(int descriptor) {
    SharedMemory memory(descriptor);
    constexpr std::size_t least = SharedRecords::header_bytes;
    if (memory.size() < least || !memory.commit(0, least)) return false;
    counts_ = &shared_.emplace(std::move(memory)).counts();
    return true;
  }

  // The record has `count` checkpoints, or none. It may be in `copy`, which has room for those.
  bool find(Hash image, std::size_t count, std::uint64_t* copy, Record& record) {
    const auto has = [&](const auto& records) {
      const Found found = records ? records->find(image, count, copy, record) : Found::no;
      if (found == Found::damaged) ++counts_->damaged;
      return found == Found::yes;
    };
    const bool found =
        (memory_.find(image, record) && (record.size() == count || record.empty())) ||
        has(shared_) || has(file_);
    ++(found ? counts_->hits : counts_->misses);
    return found;
  }

  void add(Hash image, Record record) {
    if (sink) {
      sink(image, record);
    } else if (shared_) {
      shared_->add(image, record);
    } else {
      memory_.add(image, record);
    }
  }

  // Whether it is known to be full, and is sure to turn down a record of `count` checkpoints too.
  bool is_too_full_for(std::size_t count) {
    const std::uint64_t bytes = count * sizeof(std::uint64_t);
    if (shared_) return shared_->full() && shared_->bytes() + bytes > shared_->max_bytes();
    return memory_.full() && memory_.bytes() + bytes > budget().max_bytes();
  }

  SeekIndexStats stats() const {
    return {counts_->hits,
            counts_->misses,
            counts_->damaged,
            (shared_ ? shared_->images() : memory_.images()) + (file_ ? file_->header().images : 0),
            (shared_ ? shared_->bytes() : memory_.bytes()) + (file_ ? file_->bytes() : 0),
            shared_ ? shared_->full() : memory_.full(),
            shared_ ? shared_->max_bytes() : memory_.budget().max_bytes()};
  }

 private:
  MemoryRecords memory_;
  std::optional<SharedRecords> shared_;
  std::optional<FileRecords> file_;
  LookUpCounts* counts_ = &own_counts_;
  // Apart from what every look-up reads.
  alignas(128) LookUpCounts own_counts_;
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
