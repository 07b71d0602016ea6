// Keeps the queue stocked with the batches that the consumer will want next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "lanefeed/loader/detail/buffer_pool.hpp"
#include "lanefeed/loader/detail/job_queue.hpp"
#include "lanefeed/loader/detail/settings.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Only for the consumer's thread.
class Prefetcher {
 public:
  Prefetcher(JobQueue& queue, const LoaderOptions& options,
             const std::shared_ptr<const BatchFormat>& format, std::size_t samples,
             std::size_t depth)
      : queue_(queue),
        options_(options),
        format_(format),
        samples_(samples),
        depth_(depth),
        pool_(format->bytes, format->alignment, spare_buffers(options, depth), options.allocate) {}

  // Makes `batch` of `order` the next to come. Returns whether it was on its way already.
  bool seek(std::shared_ptr<const EpochOrder> order, std::size_t batch) {
    asked_epoch_ = order->epoch();
    const std::size_t stale = queue_.find([&](const BatchJob& job) {
      return !order->given() && !job.order->given() && job.order->epoch() == order->epoch() &&
             job.first == batch * options_.batch_size;
    });
    queue_.discard(stale);
    if (queue_.size() > 0) return true;
    order_ = std::move(order);
    next_batch_ = batch;
    return false;
  }

  // `leaving` jobs at the front are finished and about to be taken.
  void fill(std::size_t leaving = 0) {
    queue_.free_discarded();
    // One discarded job may linger without holding up a new one. More would let memory grow.
    const std::size_t lingering = std::max<std::size_t>(queue_.discarded(), 1) - 1;
    while (queue_.size() + lingering < depth_ + leaving && find_work()) {
      std::shared_ptr<void> buffer = pool_.take();
      if (!buffer) return;  // the consumer may well let go of one before it is needed
      push(std::move(buffer));
    }
  }

  // Call it after `fill`, when the consumer wants a batch.
  void check_not_starved() const {
    if (queue_.size() + queue_.discarded() > 0) return;
    fail<Error>("the caller's buffers have run out: all are held, and `allocate` gives no more");
  }

 private:
  // All of the caller's are kept, since there may be no more where those came from.
  static std::size_t spare_buffers(const LoaderOptions& options, std::size_t depth) {
    if (!options.reuse_buffers) return 0;
    return options.allocate ? SIZE_MAX : std::max<std::size_t>(depth, 2);
  }

  // Moves on to the next epoch if this one is all queued, and that one's order is known.
  bool find_work() {
    if (next_batch_ < batches_in(*order_, options_)) return true;
    if (order_->given() || order_->epoch() != asked_epoch_ || options_.synthetic) return false;
    order_ = std::make_shared<EpochOrder>(samples_, order_options(options_), asked_epoch_ + 1);
    next_batch_ = 0;
    return batches_in(*order_, options_) > 0;
  }

  void push(std::shared_ptr<void> buffer) {
    auto job = std::make_unique<BatchJob>();
    job->order = order_;
    job->first = next_batch_ * options_.batch_size;
    job->count = std::min(options_.batch_size, order_->size() - job->first);
    job->data = std::make_shared<BatchData>();
    job->data->format = format_;
    job->data->buffer = std::move(buffer);
    job->data->seed = options_.seed;
    job->data->epoch = order_->epoch();
    job->data->resize(job->count);
    queue_.push(std::move(job));
    ++next_batch_;
  }

  JobQueue& queue_;
  const LoaderOptions& options_;
  std::shared_ptr<const BatchFormat> format_;
  std::size_t samples_;
  std::size_t depth_;
  BufferPool pool_;

  std::uint64_t asked_epoch_ = 0;
  // The next batch to queue.
  std::shared_ptr<const EpochOrder> order_;
  std::size_t next_batch_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
