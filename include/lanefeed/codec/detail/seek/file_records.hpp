// The records of an index file. Opening checks only its header, and each record is checked when it
// is used, so a file of gigabytes opens at once.
//
// It is read with system calls. A mapping would raise SIGBUS if the file shrank, or if another
// client of a network file system replaced it, and FUSE's direct_io refuses one.
#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>

#include "lanefeed/codec/detail/seek/file_format.hpp"
#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// What is at a path.
struct OpenedFile {
  enum State {
    sound,
    missing,
    // An index, but cut short, damaged or of another version. A new one may take its place.
    spoiled,
    // Unreadable, or someone's other file.
    alien,
  };

  State state = alien;
  std::string trouble;
  Descriptor descriptor;
  FileHeader header;
  std::uint64_t bytes = 0;

  explicit OpenedFile(const std::string& path) {
    check_no_nul(path);
    descriptor = Descriptor::open_to_read(path.c_str());
    struct stat status {};
    char start[sizeof header];
    std::memcpy(start, &header, sizeof header);
    if (!descriptor.is_open() || ::fstat(descriptor.number(), &status) != 0) {
      if (errno == ENOENT) state = missing;
      trouble = system_message(errno);
    } else if (!S_ISREG(status.st_mode)) {
      trouble = "it is not a regular file";
    } else if (descriptor.read_at(0, {start, sizeof start}) < 0) {
      trouble = system_message(errno);
    } else {
      bytes = static_cast<std::uint64_t>(status.st_size);
      std::memcpy(&header, start, sizeof header);
      check_header();
    }
  }

 private:
  // What a short file lacks of its header is as in a new one.
  void check_header() {
    if (std::memcmp(header.magic, FileHeader().magic, sizeof header.magic) != 0) {
      trouble = "it is not a seek index";
      return;
    }
    state = spoiled;
    const std::uint64_t words = bytes / 8;
    const bool whole_header = words >= header_words;
    if (header.version != FileHeader::current_version) {
      trouble = "it is of version " + std::to_string(header.version) + ", and this release reads " +
                std::to_string(FileHeader::current_version);
    } else if (whole_header && header.checksum != header.expected_checksum()) {
      trouble = "its header is damaged";
    } else if (!whole_header || header.table > words ||
               header.images > (words - header.table) / 2) {
      trouble = "it is cut short";
    } else {
      state = sound;
    }
  }
};

// A look-up takes two reads: a piece of the table, and the record.
class FileRecords {
 public:
  explicit FileRecords(const std::string& path) : file_(path) {
    if (file_.state != OpenedFile::sound) {
      fail<DataError>("cannot use the seek index %s: %s", path.c_str(), file_.trouble.c_str());
    }
    while (pivot_count_ < max_remembered && pivot_count_ * piece_entries < header().images) {
      pivot_count_ *= 2;
    }
    pivots_ = std::make_unique<std::atomic<std::uint64_t>[]>(pivot_count_);
    chunk_count_ = std::min(file_.bytes / chunk_bytes + 1, max_remembered);
    chunks_asked_for_ = std::make_unique<std::atomic<bool>[]>(chunk_count_);
  }

  const FileHeader& header() const { return file_.header; }
  std::uint64_t bytes() const { return file_.bytes; }

  // The record is checked in `copy`, where no other process can change it afterwards. It has
  // `count` checkpoints, or none.
  Found find(Hash image, std::size_t count, std::uint64_t* copy, Record& record) const {
    TableEntry entry{};
    if (const Found found = find_entry(image.key, entry); found != Found::yes) return found;
    std::uint64_t checksum = 0;
    if ((entry.count() != count && entry.count() != 0) ||
        entry.start() + 1 + entry.count() > header().table ||
        !read(entry.start(), {&checksum, 8}, {copy, 8 * entry.count()})) {
      return Found::damaged;
    }
    record = {copy, entry.count()};
    return checksum == record_checksum(image, record) ? Found::yes : Found::damaged;
  }

 private:
  static constexpr std::uint64_t piece_entries = 64;
  static constexpr std::uint64_t chunk_bytes = 256 << 10;
  static constexpr std::uint64_t max_remembered = 1 << 20;

  // A binary search, down to a piece that one read takes. Every search compares with the same
  // pivots, so each is read only once.
  Found find_entry(std::uint64_t key, TableEntry& entry) const {
    std::uint64_t low = 0;
    std::uint64_t high = header().images;
    for (std::uint64_t node = 1; high - low > piece_entries;) {
      const std::uint64_t middle = (low + high) / 2;
      std::uint64_t pivot = node < pivot_count_ ? pivots_[node].load(std::memory_order_relaxed) : 0;
      if (pivot == 0) {
        if (!read(header().table + 2 * middle, {&pivot, 8})) return Found::damaged;
        if (node < pivot_count_) pivots_[node].store(pivot, std::memory_order_relaxed);
      }
      (key < pivot ? high : low) = middle;
      node = 2 * node + (key < pivot ? 0 : 1);
    }
    TableEntry piece[piece_entries];
    if (!read(header().table + 2 * low, {piece, (high - low) * sizeof(TableEntry)})) {
      return Found::damaged;
    }
    for (std::uint64_t i = 0; i < high - low; ++i) {
      if (piece[i].key != key) continue;
      entry = piece[i];
      return Found::yes;
    }
    return Found::no;
  }

  // An epoch needs the whole file, in no order. So the first read in each chunk asks for all of
  // it, or a cold file would cost every sample a trip to the storage.
  bool read(std::uint64_t word, iovec first, iovec second = {}) const {
    const std::uint64_t chunk = 8 * word / chunk_bytes;
    if (chunk < chunk_count_ && !chunks_asked_for_[chunk].load(std::memory_order_relaxed)) {
      chunks_asked_for_[chunk].store(true, std::memory_order_relaxed);
      file_.descriptor.read_ahead(chunk * chunk_bytes, chunk_bytes);
    }
    return file_.descriptor.read_at(8 * word, first, second) == 0;
  }

  OpenedFile file_;
  // The search's tree, with the children of n at 2n and 2n + 1. A key is 0 until it is read.
  std::unique_ptr<std::atomic<std::uint64_t>[]> pivots_;
  std::uint64_t pivot_count_ = 1;
  std::unique_ptr<std::atomic<bool>[]> chunks_asked_for_;
  std::uint64_t chunk_count_ = 0;
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
