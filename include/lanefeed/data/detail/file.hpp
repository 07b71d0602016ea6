// A regular file, read with system calls. A mapping would raise SIGBUS if the file shrank.
#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Errors are DataErrors that leave the file's name to the caller.
class File {
 public:
  // Leaves errno set if the file is not open. It does not wait for a lease.
  static File try_open(const char* path) noexcept {
    File file;
    file.descriptor_ = Descriptor::open_at_once(path);
    return file;
  }

  static File open(const char* path) {
    File file;
    file.descriptor_ = Descriptor::open_to_read(path);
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
    const std::int64_t missing =
        descriptor_.read_at(offset, {first.data(), first.size()}, {second.data(), second.size()});
    if (missing < 0) throw_errno("read");
    if (missing > 0) fail<DataError>("the file has shrunk since its size was taken");
  }

  // Starts reading into the page cache, without waiting. The kernel would read any amount, so
  // the rest of a huge file is left until its size has been checked against the limit.
  void read_ahead(std::uint64_t offset, std::uint64_t count) const noexcept {
    constexpr std::uint64_t most = 16 << 20;
    descriptor_.read_ahead(offset, std::min(count, most));
  }

 private:
  [[noreturn]] static void throw_errno(const char* action) {
    fail<DataError>("cannot %s the file: %s", action, system_message(errno).c_str());
  }

  Descriptor descriptor_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
