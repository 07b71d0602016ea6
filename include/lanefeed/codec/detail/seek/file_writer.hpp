// Writes an index file under a temporary name, and renames it when it is whole.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/codec/detail/seek/file_format.hpp"
#include "lanefeed/codec/detail/seek/part_file.hpp"
#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// Writers take turns by a lock on FILE.part, which stays empty. That only saves work: where locks
// fail, or hold on one host only, several write at once, each in a part of its own. One that is
// killed blocks nobody. Errors are plain Errors, to tell them from those of a bad image.
class FileWriter {
 public:
  explicit FileWriter(std::string path) : path_(std::move(path)), lock_path_(path_ + ".part") {
    check_no_nul(path_);
  }
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() { leave(); }

  // False while another writer is known to be at work.
  bool try_lock() {
    if (!take_turn()) return false;
    const std::string part = new_part_name(path_);
    const int number = ::open(part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    check(number);
    file_ = Descriptor(number);
    part_ = part;
    clear_other_parts();
    return true;
  }

  // Shows writers on other hosts that this one is alive. Call it often.
  void touch() {
    const auto now = std::chrono::steady_clock::now();
    if (now - touched_ < std::chrono::minutes(1)) return;
    touched_ = now;
    ::futimens(file_.number(), nullptr);
  }

  // Removes what is not committed, and lets the next writer in. Other threads may go on adding.
  void leave() noexcept {
    if (!part_.empty()) ::unlink(part_.c_str());
    part_.clear();
    if (std::exchange(has_turn_, false)) ::unlink(lock_path_.c_str());
    // Closing would not do, if the child of a fork still has the descriptor.
    if (lock_.is_open()) ::flock(lock_.number(), LOCK_UN);
    lock_ = Descriptor();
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

  // If a file is in the way and `keep_other` says so, returns false and leaves that there: on NFS,
  // to replace it would take it from the other hosts that are reading it.
  bool commit(std::uint64_t source, const std::function<bool()>& keep_other = {}) {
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
    clear_other_parts();
    check(file_.close());
    // Unlike a rename, a link fails if another writer has come first.
    if (::link(part_.c_str(), path_.c_str()) == 0) {
      leave();
      return true;
    }
    const bool keep = keep_other && keep_other();
    if (!keep) check(std::rename(part_.c_str(), path_.c_str()));
    leave();
    return !keep;
  }

 private:
  static constexpr std::size_t batch_words = 1 << 17;

  bool take_turn() {
    // The last writer may remove the lock's file between our opening and our locking it.
    for (int attempt = 0; attempt < 3; ++attempt) {
      lock_ =
          Descriptor(::open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
      if (!lock_.is_open()) return true;
      const bool locked = ::flock(lock_.number(), LOCK_EX | LOCK_NB) == 0;
      if (!locked && (errno == EWOULDBLOCK || errno == EINTR)) return false;
      struct stat opened {};
      struct stat named {};
      if (::fstat(lock_.number(), &opened) == 0 && ::stat(lock_path_.c_str(), &named) == 0 &&
          named.st_ino == opened.st_ino) {
        // The first release wrote its records there, and without the lock it may still be at work.
        has_turn_ = locked || opened.st_size == 0;
        break;
      }
    }
    return true;
  }

  // Our own part has just been written, so its date is the file server's time.
  void clear_other_parts() const {
    struct stat own {};
    if (::fstat(file_.number(), &own) == 0) clear_stale_parts(path_, own.st_mtime);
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
  const std::string lock_path_;
  Descriptor lock_;
  bool has_turn_ = false;
  std::string part_;  // empty unless there is one to remove
  Descriptor file_;
  std::chrono::steady_clock::time_point touched_ = std::chrono::steady_clock::now();

  std::mutex mutex_;
  std::uint64_t written_ = header_words;
  Vector<std::uint64_t> pending_;
  std::vector<TableEntry> table_;
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
