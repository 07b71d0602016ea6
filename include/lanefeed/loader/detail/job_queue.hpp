// Hands samples to workers one at a time, and finished batches to the consumer in order.
//
// One mutex guards it all, and a worker takes it once for each sample. Only the consumer adds and
// removes jobs, so only it allocates or frees a batch, and never while it holds the mutex.
//
// A new job wakes one worker, and each who wakes to find work for more wakes two others. So the
// consumer pays for one wake-up, and no crowd is woken for samples that are gone before it runs.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <iterator>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "lanefeed/loader/detail/batch_job.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class JobQueue {
 public:
  struct ClaimedSlot {
    BatchJob* job = nullptr;
    std::size_t slot = 0;
  };

  // For workers.

  // Finishes `claim`, if it has a job, and sleeps until there is another sample to claim. Returns
  // false once the queue has stopped.
  bool exchange(ClaimedSlot& claim, std::vector<Failure>& failures) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (BatchJob* job = claim.job) {
      std::move(failures.begin(), failures.end(), std::back_inserter(job->failures));
      if (++job->finished == (job->discarded ? job->claimed : job->count)) {
        job_finished_.notify_one();
      }
    }
    const auto may_go = [&] { return stopped_ || open_ < jobs_.size(); };
    const bool sleeps = !may_go();
    work_added_.wait(lock, may_go);
    if (stopped_) return false;
    BatchJob& job = *jobs_[open_];
    claim = {&job, job.claimed++};
    if (job.claimed == job.count) ++open_;
    if (sleeps && may_go()) {
      lock.unlock();
      work_added_.notify_one();
      work_added_.notify_one();
    }
    return true;
  }

  // For the consumer, which may read `jobs_` and `discarded_` unlocked: no one else changes them.

  std::size_t size() const { return jobs_.size(); }
  // Once it is finished, no worker touches it.
  BatchJob& front() { return *jobs_.front(); }
  // Jobs that were thrown away, but whose buffers workers are still writing to.
  std::size_t discarded() const { return discarded_.size(); }

  void push(std::unique_ptr<BatchJob> job) {
    std::unique_lock<std::mutex> lock(mutex_);
    jobs_.push_back(std::move(job));
    lock.unlock();
    work_added_.notify_one();
  }

  // Whether the first job is finished. It also returns early when a discarded one is.
  bool wait(Clock::duration limit) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto ready = [&] { return !jobs_.empty() && front().finished == front().count; };
    const auto news = [&] { return ready() || drained() != discarded_.end(); };
    if (limit > Clock::duration::zero()) job_finished_.wait_for(lock, limit, news);
    return ready();
  }

  // The first job, which is finished.
  std::unique_ptr<BatchJob> pop() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return unlink_front();
  }

  // Throws away the first `count` jobs.
  void discard(std::size_t count) {
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      for (; count > 0; --count) {
        discarded_.push_back(unlink_front());
        discarded_.back()->discarded = true;
      }
    }
    free_discarded();
  }

  void free_discarded() {
    while (!discarded_.empty()) {
      std::unique_ptr<BatchJob> job;  // dies after the lock is released
      const std::lock_guard<std::mutex> lock(mutex_);
      const auto found = drained();
      if (found == discarded_.end()) return;
      job = std::move(*found);
      discarded_.erase(found);
    }
  }

  // The place of the first job for which `wanted` holds, or `size()`.
  template <class Predicate>
  std::size_t find(Predicate wanted) const {
    std::size_t i = 0;
    while (i < jobs_.size() && !wanted(*jobs_[i])) ++i;
    return i;
  }

  void stop() {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopped_ = true;
    work_added_.notify_all();
  }

 private:
  using Jobs = std::deque<std::unique_ptr<BatchJob>>;

  std::unique_ptr<BatchJob> unlink_front() {
    std::unique_ptr<BatchJob> job = std::move(jobs_.front());
    jobs_.pop_front();
    if (open_ > 0) --open_;
    return job;
  }

  Jobs::iterator drained() {
    auto job = discarded_.begin();
    while (job != discarded_.end() && (*job)->finished < (*job)->claimed) ++job;
    return job;
  }

  std::mutex mutex_;
  std::size_t open_ = 0;  // the first job with a sample left to claim
  bool stopped_ = false;
  Jobs jobs_;
  Jobs discarded_;
  std::condition_variable work_added_;
  std::condition_variable job_finished_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
