// A regular file, read with system calls. A mapping would raise SIGBUS if the file shrank.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Errors are DataErrors that leave the file's name to the caller.
class File {
 public:
  // Leaves errno set if the file is not open.
  static File try_open(const char* path) noexcept {
    File file;
    file.descriptor_ = Descriptor::open_to_read(path);
    return file;
  }

  static File open(const char* path) {
    File file = try_open(path);
    if (!file.is_open()) throw_errno("open");
    return file;
  }

  bool is_open() const { return descriptor_.is_open(); }

  std::uint64_t size() const {
    struct stat status {};
    if (::fstat(descriptor_.number(), &status) != 0) throw_errno("examine");
    if (S_ISDIR(status.st_mode)) fail<DataError>("it is a folder, not a file");
    if (!S_ISREG(status.st_mode)) fail<DataError>("it is a pipe or a device, not a regular file");
    return static_cast<std::uint64_t>(status.st_size);
  }

  // Fills `first` and then `second`, with one system call where it can. Thread-safe.
  void read(std::uint64_t offset, Span<std::uint8_t> first, Span<std::uint8_t> second = {}) const {
    iovec parts[] = {{first.data(), first.size()}, {second.data(), second.size()}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
      const ssize_t count = ::preadv(descriptor_.number(), parts, 2, static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw_errno("read");
      if (count == 0) fail<DataError>("the file has shrunk since its size was taken");
      offset += static_cast<std::uint64_t>(count);
      auto left = static_cast<std::size_t>(count);
      for (iovec& part : parts) {
        const std::size_t filled = std::min(left, part.iov_len);
        part = {static_cast<std::uint8_t*>(part.iov_base) + filled, part.iov_len - filled};
        left -= filled;
      }
    }
  }

  // Starts reading into the page cache, without waiting. The kernel would read any amount, so
  // the rest of a huge file is left until its size has been checked against the limit.
  void read_ahead([[maybe_unused]] std::uint64_t offset,
                  [[maybe_unused]] std::uint64_t count) const noexcept {
#ifdef POSIX_FADV_WILLNEED
    constexpr std::uint64_t most = 16 << 20;
    ::posix_fadvise(descriptor_.number(), static_cast<off_t>(offset),
                    static_cast<off_t>(std::min(count, most)), POSIX_FADV_WILLNEED);
#endif
  }

 private:
  [[noreturn]] static void throw_errno(const char* action) {
    fail<DataError>("cannot %s the file: %s", action, system_message(errno).c_str());
  }

  Descriptor descriptor_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
