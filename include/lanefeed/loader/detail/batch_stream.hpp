// Waits for the batches of the current epoch, and hands them to the consumer in order.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "lanefeed/loader/batch.hpp"
#include "lanefeed/loader/detail/epoch_state.hpp"
#include "lanefeed/loader/detail/failures.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/prefetcher.hpp"
#include "lanefeed/loader/detail/watchdog.hpp"
#include "lanefeed/loader/detail/worker_pool.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Only for the consumer's thread.
class BatchStream {
 public:
  BatchStream(const LoaderOptions& options, const std::shared_ptr<const BatchFormat>& format,
              EpochState& epoch, WorkerPool& workers, Journal& journal, Watchdog& watchdog)
      : options_(options),
        epoch_(epoch),
        workers_(workers),
        journal_(journal),
        watchdog_(watchdog) {
    prefetcher_.emplace(workers.queue(), options, format, epoch.to_save().samples,
                        options.synthetic ? 1 : prefetch_depth(options, workers.size()));
  }

  void start(EpochStart start) {
    journal_.turn_to(Journal::Turn::nobody);
    epoch_.move_to(start);
    told_of_end_ = false;
    if (synthetic_batch_ && !epoch_.is_over() &&
        synthetic_batch_->labels.size() < epoch_.samples_in_next_batch()) {
      synthetic_batch_.reset();
    }
    if (!synthetic_batch_) {
      if (!prefetcher_->seek(std::move(start.order), start.batch)) journal_.start_up();
      prefetcher_->fill();
    }
    if (epoch_.batches() == 0 && !std::exchange(warned_of_empty_epoch_, true)) {
      journal_.warn(formatted("the epoch has no batch: this rank has %s%s",
                              counted(epoch_.samples(), "sample").c_str(),
                              epoch_.samples() > 0 ? ", which drop_last leaves out" : ""));
    }
  }

  bool wait(double seconds) {
    const TimeAsWaiting timed(*this);
    return wait_for_batch(seconds);
  }

  std::optional<Batch> next() {
    const TimeAsWaiting timed(*this);
    wait_for_batch(forever);
    if (epoch_.is_over()) {
      told_of_end_ = true;
      return std::nullopt;
    }
    const std::size_t count = epoch_.samples_in_next_batch();
    std::shared_ptr<const BatchData> data = synthetic_batch_;
    if (data) {
      epoch_.count_batch(0);
    } else {
      data = take_finished_batch();
      if (options_.synthetic) synthetic_batch_ = data;
    }
    journal_.delivered(count);
    return Batch(std::move(data), count);
  }

  // Once the workers have stopped. No other call may follow.
  void release_buffers() {
    prefetcher_.reset();
    synthetic_batch_.reset();
  }

 private:
  // Time inside the loader's calls is waiting. The rest of an epoch is the consumer's.
  class TimeAsWaiting {
   public:
    explicit TimeAsWaiting(BatchStream& stream) : stream_(stream) {
      stream_.journal_.turn_to(Journal::Turn::loader);
    }
    TimeAsWaiting(const TimeAsWaiting&) = delete;
    TimeAsWaiting& operator=(const TimeAsWaiting&) = delete;
    ~TimeAsWaiting() {
      stream_.journal_.turn_to(stream_.told_of_end_ ? Journal::Turn::nobody
                                                    : Journal::Turn::consumer);
    }

   private:
    BatchStream& stream_;
  };

  bool wait_for_batch(double seconds) {
    if (epoch_.is_over() || synthetic_batch_) return true;
    const Clock::time_point start = Clock::now();
    for (double left = seconds;; left = seconds - seconds_of(Clock::now() - start)) {
      prefetcher_->fill();
      prefetcher_->check_not_starved();
      const std::chrono::duration<double> slice(
          left > 0 ? std::min({left, watchdog_.timeout() / 4, 0.25}) : 0);
      if (workers_.queue().wait(std::chrono::ceil<Clock::duration>(slice))) return true;
      watchdog_.check(workers_, journal_);
      if (!(left > 0)) return false;
    }
  }

  std::shared_ptr<const BatchData> take_finished_batch() {
    const WorkerInputs& inputs = workers_.inputs();
    if (!options_.synthetic) prefetcher_->fill(1);
    // First, so that the batch is still to come if `on_warning` throws.
    record_failures(workers_.queue().front().failures, *inputs.source, journal_);
    const std::unique_ptr<BatchJob> job = workers_.queue().pop();
    epoch_.count_batch(bad_slots(job->failures));
    check_failures(job->failures, inputs, options_.max_bad_share,
                   {epoch_.bad_so_far(), epoch_.samples()});
    return job->data;
  }

  const LoaderOptions& options_;
  EpochState& epoch_;
  WorkerPool& workers_;
  Journal& journal_;
  Watchdog& watchdog_;

  std::optional<Prefetcher> prefetcher_;
  std::shared_ptr<const BatchData> synthetic_batch_;
  bool told_of_end_ = false;
  bool warned_of_empty_epoch_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
