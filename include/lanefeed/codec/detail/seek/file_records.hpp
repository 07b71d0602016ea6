// The records of an index file. Opening checks only its header, and each record is checked when it
// is used, so a file of gigabytes opens at once.
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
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
    } else if (::pread(descriptor.number(), start, sizeof start, 0) < 0) {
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

class FileRecords {
 public:
  explicit FileRecords(const std::string& path) : file_(path) {
    if (file_.state == OpenedFile::sound) {
      void* const mapping =
          ::mmap(nullptr, file_.bytes, PROT_READ, MAP_SHARED, file_.descriptor.number(), 0);
      if (mapping != MAP_FAILED) {
        words_ = static_cast<std::uint64_t*>(mapping);
        return;
      }
      file_.trouble = system_message(errno);
    }
    fail<DataError>("cannot use the seek index %s: %s", path.c_str(), file_.trouble.c_str());
  }
  FileRecords(const FileRecords&) = delete;
  FileRecords& operator=(const FileRecords&) = delete;
  ~FileRecords() { ::munmap(words_, file_.bytes); }

  const FileHeader& header() const { return file_.header; }
  std::uint64_t bytes() const { return file_.bytes; }

  // The record is checked in `copy`, where no other process can change it afterwards. It has
  // `count` checkpoints, or none.
  Found find(Hash image, std::size_t count, std::uint64_t* copy, Record& record) const {
    if (has_shrunk()) return Found::damaged;
    const auto* const table = reinterpret_cast<const TableEntry*>(words_ + header().table);
    // By hand, since a damaged table is not sorted, which std::lower_bound may insist on.
    std::uint64_t low = 0;
    for (std::uint64_t high = header().images; low < high;) {
      const std::uint64_t middle = (low + high) / 2;
      if (table[middle].key < image.key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == header().images || table[low].key != image.key) return Found::no;

    const TableEntry entry = table[low];
    if ((entry.count() != count && entry.count() != 0) ||
        entry.start() + 1 + entry.count() > header().table) {
      return Found::damaged;
    }
    std::copy_n(words_ + entry.start() + 1, entry.count(), copy);
    record = {copy, entry.count()};
    return words_[entry.start()] == record_checksum(image, record) ? Found::yes : Found::damaged;
  }

 private:
  // Reading a mapping past the file's end raises SIGBUS. We replace files by renaming, which is
  // safe, but `cp` cuts them short first.
  bool has_shrunk() const {
    struct stat status {};
    return ::fstat(file_.descriptor.number(), &status) != 0 ||
           static_cast<std::uint64_t>(status.st_size) < file_.bytes;
  }

  OpenedFile file_;
  std::uint64_t* words_ = nullptr;
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
