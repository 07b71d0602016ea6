// Owns an open file.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>
#include <system_error>
#include <utility>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::string system_message(int code) { return std::generic_category().message(code); }

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  // These two leave errno set if the result is not open. O_NONBLOCK keeps a named pipe from
  // hanging here.
  static Descriptor open_at_once(const char* path) noexcept { return open(path, O_NONBLOCK); }

  // It waits while another process has a write lease on the file, as a file server does for its
  // clients. The kernel ends the lease if its holder does not, by default after 45 seconds.
  static Descriptor open_to_read(const char* path) noexcept {
    Descriptor file = open_at_once(path);
    if (file.is_open() || errno != EWOULDBLOCK) return file;
    struct stat status {};
    if (::stat(path, &status) == 0 && S_ISREG(status.st_mode)) return open(path, 0);
    errno = EWOULDBLOCK;
    return file;
  }

  // Fills `first` and then `second`, with one system call where it can. Returns the bytes that it
  // could not fill before the file's end, or -1 with errno set. Thread-safe.
  std::int64_t read_at(std::uint64_t offset, iovec first, iovec second = {}) const noexcept {
    iovec parts[] = {first, second};
    bool may_wait = false;
    while (parts[0].iov_len + parts[1].iov_len > 0) {
      const ssize_t count = ::preadv(number_, parts, 2, static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      // A FUSE file system is told of O_NONBLOCK, and may heed it.
      if (count < 0 && errno == EAGAIN && !std::exchange(may_wait, true) &&
          ::fcntl(number_, F_SETFL, 0) == 0) {
        continue;
      }
      if (count < 0) return -1;
      if (count == 0) break;
      offset += static_cast<std::uint64_t>(count);
      auto left = static_cast<std::size_t>(count);
      for (iovec& part : parts) {
        const std::size_t filled = std::min(left, part.iov_len);
        part = {static_cast<std::uint8_t*>(part.iov_base) + filled, part.iov_len - filled};
        left -= filled;
      }
    }
    return static_cast<std::int64_t>(parts[0].iov_len + parts[1].iov_len);
  }

  // Starts reading into the page cache, without waiting.
  void read_ahead([[maybe_unused]] std::uint64_t offset,
                  [[maybe_unused]] std::uint64_t count) const noexcept {
#ifdef POSIX_FADV_WILLNEED
    ::posix_fadvise(number_, static_cast<off_t>(offset), static_cast<off_t>(count),
                    POSIX_FADV_WILLNEED);
#endif
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

  // For a file that was written: a network file system may report an error only now.
  int close() noexcept { return ::close(std::exchange(number_, -1)); }

 private:
  static Descriptor open(const char* path, int flags) noexcept {
    int number = -1;
    do {
      number = ::open(path, O_RDONLY | O_CLOEXEC | flags);
    } while (number < 0 && errno == EINTR);
    return Descriptor(number);
  }

  int number_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
