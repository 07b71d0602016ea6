// Memory that processes share through a file with no name, so it needs no /dev/shm, and ends with
// the last process that has it.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A file of zeros whose pages take memory only once they are touched. Its size is sealed, since a
// mapping of a file that shrinks raises SIGBUS. Not open if the system has no such files.
inline Descriptor make_memory_file([[maybe_unused]] const char* name,
                                   [[maybe_unused]] std::uint64_t bytes) {
#if defined(SYS_memfd_create) && defined(MFD_ALLOW_SEALING) && defined(F_ADD_SEALS)
  // By number, so that the program also runs with a C library that lacks the function.
  Descriptor file(
      static_cast<int>(::syscall(SYS_memfd_create, name, MFD_CLOEXEC | MFD_ALLOW_SEALING)));
  if (file.is_open() && ::ftruncate(file.number(), static_cast<off_t>(bytes)) == 0 &&
      ::fcntl(file.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0) {
    return file;
  }
#endif
  return Descriptor();
}

// A mapping of such a file. The child of a fork shares it.
class SharedMemory {
 public:
  // Its size is 0 if the file cannot be mapped. The descriptor may be closed afterwards.
  explicit SharedMemory(int descriptor) {
    struct stat status {};
    // An atomic that takes a lock would take a different one in each process.
    if (!std::atomic<std::uint64_t>::is_always_lock_free || ::fstat(descriptor, &status) != 0) {
      return;
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED) return;
    data_ = static_cast<unsigned char*>(start);
    size_ = size;
#ifdef MADV_DONTDUMP
    // A core dump would touch every page.
    ::madvise(data_, size_, MADV_DONTDUMP);
#endif
  }
  SharedMemory(SharedMemory&& other) noexcept
      : data_(other.data_), size_(std::exchange(other.size_, 0)) {}
  SharedMemory& operator=(SharedMemory&&) = delete;
  ~SharedMemory() {
    if (size_ != 0) ::munmap(data_, size_);
  }

  unsigned char* data() const { return data_; }
  std::size_t size() const { return size_; }

  // Asks for the pages of a range. False if they are refused, as under strict overcommit, where a
  // write would raise SIGBUS. Linux before 5.14 cannot tell, so there it is always true.
  bool commit([[maybe_unused]] std::size_t offset, [[maybe_unused]] std::size_t bytes) const {
#ifdef MADV_POPULATE_WRITE
    const std::size_t before = offset % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    if (::madvise(data_ + offset - before, before + bytes, MADV_POPULATE_WRITE) != 0) {
      return errno != EFAULT && errno != ENOMEM;
    }
#endif
    return true;
  }

 private:
  unsigned char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
