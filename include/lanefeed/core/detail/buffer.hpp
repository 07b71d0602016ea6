// Scratch memory that grows on demand and is reused.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A loader's workers drop the pages that malloc gives them, since a thread on another node may have
// used those before. That is needless for memory that this thread has freed itself, and would cost
// page faults for each Image that a caller's step or source makes.
struct ThreadsBuffers {
  void note_new(void* start, std::size_t bytes) {
    if (bytes > freed_bytes && on_new_pages != nullptr) on_new_pages(start, bytes);
    freed_bytes = bytes > freed_bytes ? 0 : freed_bytes - bytes;
  }

  // If set, it is called on a block with which the thread holds more than it ever has.
  void (*on_new_pages)(void* start, std::size_t bytes) = nullptr;
  std::size_t freed_bytes = 0;
};

inline thread_local ThreadsBuffers threads_buffers;

// Uninitialized and aligned to a cache line. Unlike std::vector it never touches its pages, so
// they land on the NUMA node of the thread that first writes them.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { take(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }
  ~Buffer() { release(); }

  // Room for at least `count` elements. Growing discards the contents.
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      release();
      // The slack saves a run of slightly larger requests from one allocation each.
      const std::size_t capacity = count + count / 8;
      data_ = static_cast<T*>(::operator new(capacity * sizeof(T), alignment));
      capacity_ = capacity;
      threads_buffers.note_new(data_, bytes());
    }
    return data_;
  }

  void release() noexcept {
    if (data_ != nullptr) {
      threads_buffers.freed_bytes += bytes();
      ::operator delete(data_, alignment);
    }
    data_ = nullptr;
    capacity_ = 0;
  }

  T* data() const { return data_; }
  std::size_t bytes() const { return capacity_ * sizeof(T); }

 private:
  static constexpr std::align_val_t alignment{64};

  void take(Buffer& other) noexcept {
    data_ = other.data_;
    capacity_ = other.capacity_;
    other.data_ = nullptr;
    other.capacity_ = 0;
  }

  T* data_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
