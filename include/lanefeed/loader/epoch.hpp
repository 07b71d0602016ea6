// One pass over the data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "lanefeed/loader/batch.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class LoaderImpl;
}  // namespace detail

/// This rank's batches of one epoch, in order. It may be left at any point. Once its loader has
/// closed or started another epoch, `wait` and `next` throw ArgumentError. Use a loader and its
/// epoch from one thread at a time.
class Epoch {
 public:
  /// As given to Loader::epoch.
  std::uint64_t number() const { return number_; }
  /// The batches of the whole epoch, even if it was resumed part of the way through.
  std::size_t size() const { return size_; }

  /// Waits for the next batch. Returns nothing after the last.
  ///
  /// For a bad sample it throws DataError, or ArgumentError if the steps could not take the image;
  /// that batch is then lost, and the next call goes on after it. It throws TimeoutError for a
  /// stuck sample, and Error if the caller's buffers have run out; the batch is then still to come.
  std::optional<Batch> next();

  /// Waits at most `seconds`, and tells whether `next` would now return without waiting: for
  /// callers who must look for signals meanwhile. Throws as `next` does, except for bad samples.
  bool wait(double seconds);

  /// For a range-based `for`. `begin` and `++` call `next`, and throw as it does.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;
    using pointer = const Batch*;
    using reference = const Batch&;

    Iterator() = default;
    const Batch& operator*() const { return *batch_; }
    const Batch* operator->() const { return &*batch_; }
    Iterator& operator++() {
      batch_.reset();  // first, so that its buffer is free for the next
      batch_ = epoch_->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(const Iterator& other) const { return !batch_ == !other.batch_; }
    bool operator!=(const Iterator& other) const { return !(*this == other); }

   private:
    friend class Epoch;
    explicit Iterator(Epoch* epoch) : epoch_(epoch), batch_(epoch->next()) {}

    Epoch* epoch_ = nullptr;
    std::optional<Batch> batch_;
  };

  Iterator begin() { return Iterator(this); }
  Iterator end() { return {}; }

 private:
  friend class Loader;

  // For the epoch that `loader` has just started.
  explicit Epoch(const std::shared_ptr<detail::LoaderImpl>& loader);
  std::shared_ptr<detail::LoaderImpl> loader_if_current() const;

  std::weak_ptr<detail::LoaderImpl> loader_;
  std::uint64_t start_;  // which of the loader's starts of an epoch this was
  std::uint64_t number_;
  std::size_t size_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/loader/impl/epoch.hpp"
#endif
