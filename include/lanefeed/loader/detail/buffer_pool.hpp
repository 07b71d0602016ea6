// The memory of batches, reused when the last holder lets go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/system.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The consumer takes buffers, and any thread returns them, even after the pool is gone.
class BufferPool {
 public:
  using Allocate = std::function<std::shared_ptr<void>(std::size_t)>;

  // Keeps at most `spares` free buffers.
  BufferPool(std::size_t bytes, std::size_t alignment, std::size_t spares, Allocate allocate)
      : bytes_(bytes), alignment_(alignment), allocate_(std::move(allocate)) {
    free_list_->limit = spares;
  }

  // Null if the caller's buffers have run out.
  std::shared_ptr<void> take() {
    std::shared_ptr<void> buffer = free_list_->take();
    if (!buffer) buffer = allocate();
    if (!buffer) return nullptr;
    const auto taken = std::make_shared<TakenBuffer>(free_list_, std::move(buffer));
    return {taken, taken->buffer.get()};
  }

 private:
  struct FreeList {
    std::shared_ptr<void> take() {
      const std::lock_guard<std::mutex> lock(mutex);
      if (free.empty()) return nullptr;
      std::shared_ptr<void> buffer = std::move(free.back());
      free.pop_back();
      return buffer;
    }

    std::mutex mutex;
    Vector<std::shared_ptr<void>> free;
    std::size_t limit = 0;
    const long process = process_id();
  };

  struct TakenBuffer {
    TakenBuffer(const std::shared_ptr<FreeList>& from, std::shared_ptr<void> memory)
        : free_list(from), buffer(std::move(memory)) {}
    TakenBuffer(const TakenBuffer&) = delete;
    TakenBuffer& operator=(const TakenBuffer&) = delete;
    ~TakenBuffer() {
      const std::shared_ptr<FreeList> home = free_list.lock();
      // In the child of a fork, the mutex may be held by a thread that does not exist.
      if (!home || home->process != process_id()) return;
      const std::lock_guard<std::mutex> lock(home->mutex);
      if (home->free.size() < home->limit) home->free.push_back(std::move(buffer));
    }

    std::weak_ptr<FreeList> free_list;
    std::shared_ptr<void> buffer;
  };

  std::shared_ptr<void> allocate() {
    std::shared_ptr<void> buffer;
    if (allocate_) {
      buffer = allocate_(bytes_);
    } else {
      try {
        buffer = allocate_pages(bytes_);
      } catch (const std::bad_alloc&) {
        fail<Error>("there is no memory for a batch of %zu bytes", bytes_);
      }
    }
    if (reinterpret_cast<std::uintptr_t>(buffer.get()) % alignment_ != 0) {
      fail<ArgumentError>("the buffer from `allocate` is not aligned to %zu bytes", alignment_);
    }
    return buffer;
  }

  std::size_t bytes_;
  std::size_t alignment_;
  Allocate allocate_;
  std::shared_ptr<FreeList> free_list_ = std::make_shared<FreeList>();
};

}  // namespace detail
LANEFEED_END_NAMESPACE
