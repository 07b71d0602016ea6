// Writes an index file under a temporary name, and renames it when it is whole.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/codec/detail/seek/file_format.hpp"
#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// The temporary file is also the lock among writers. So one that is killed blocks nobody, and the
// next takes over what it left. Errors are plain Errors, to tell them from those of a bad image.
class FileWriter {
 public:
  explicit FileWriter(std::string path) : path_(std::move(path)), part_(path_ + ".part") {
    check_no_nul(path_);
  }
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() {
    if (owns_part_) ::unlink(part_.c_str());
    // Closing would not do, if the child of a fork still has the descriptor.
    if (file_.is_open()) ::flock(file_.number(), LOCK_UN);
  }

  // False while another writer is at work.
  bool try_lock() {
    open_part();
    if (::flock(file_.number(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK || errno == EINTR) return false;
      // Without locks, each writer makes a file of its own. The shared one stays, since a writer
      // whose locks work may own it.
      part_ += std::to_string(std::random_device()());
      open_part();
    }
    // The last writer may have renamed it since it was opened.
    struct stat opened {};
    struct stat named {};
    check(::fstat(file_.number(), &opened));
    if (::stat(part_.c_str(), &named) != 0 || named.st_ino != opened.st_ino) return false;
    owns_part_ = true;
    check(::ftruncate(file_.number(), 0));
    return true;
  }

  // Thread-safe.
  void add(Hash image, Record record) {
    const std::uint64_t checksum = record_checksum(image, record);
    const std::lock_guard<std::mutex> lock(mutex_);
    table_.push_back(
        {image.key, (written_ + pending_.size()) << TableEntry::count_bits | record.size()});
    pending_.push_back(checksum);
    pending_.insert(pending_.end(), record.begin(), record.end());
    if (pending_.size() >= batch_words) flush();
  }

  void commit(std::uint64_t source) {
    flush();
    std::sort(table_.begin(), table_.end(), [](auto a, auto b) { return a.key < b.key; });
    const auto end =
        std::unique(table_.begin(), table_.end(), [](auto a, auto b) { return a.key == b.key; });
    FileHeader header;
    header.source = source;
    header.images = static_cast<std::uint64_t>(end - table_.begin());
    header.table = written_;
    header.checksum = header.expected_checksum();
    write(written_, table_.data(), header.images * sizeof(TableEntry));
    write(0, &header, sizeof header);
    check(::fsync(file_.number()));
    check(std::rename(part_.c_str(), path_.c_str()));
    owns_part_ = false;
  }

 private:
  static constexpr std::size_t batch_words = 1 << 17;

  void open_part() {
    const int number = ::open(part_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    check(number);
    file_ = Descriptor(number);
  }

  void flush() {
    write(written_, pending_.data(), 8 * pending_.size());
    written_ += pending_.size();
    pending_.clear();
  }

  void write(std::uint64_t word, const void* data, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
      const ssize_t count = ::pwrite(file_.number(), static_cast<const char*>(data) + done,
                                     size - done, static_cast<off_t>(8 * word + done));
      if (count < 0 && errno == EINTR) continue;
      check(count);
      done += static_cast<std::size_t>(count);
    }
  }

  void check(std::int64_t result) const {
    if (result >= 0) return;
    fail<Error>("cannot write the seek index %s: %s", path_.c_str(), system_message(errno).c_str());
  }

  const std::string path_;
  std::string part_;
  Descriptor file_;
  bool owns_part_ = false;

  std::mutex mutex_;
  std::uint64_t written_ = header_words;
  std::vector<std::uint64_t> pending_;
  std::vector<TableEntry> table_;
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
