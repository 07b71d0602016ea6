// The worker threads: starting, pinning, watching and stopping them.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/detail/job_queue.hpp"
#include "lanefeed/loader/detail/slot_filler.hpp"
#include "lanefeed/loader/detail/statistics.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Each thread shares the ownership of its WorkerPool, so one that is stuck can be left behind.
class WorkerPool {
 public:
  // A sample that a worker has in hand.
  struct ActiveSample {
    std::size_t index;
    Clock::time_point since;
    bool in_source;
    const BatchJob* job;  // only to compare
  };

  explicit WorkerPool(WorkerInputs inputs) : inputs_(std::move(inputs)) {}

  // Returns when every worker has been pinned. `inherited` is the calling thread's mask.
  static std::shared_ptr<WorkerPool> start(WorkerInputs inputs,
                                           const std::vector<WorkerPlacement>& placements,
                                           const CpuList& inherited) {
    auto pool = std::make_shared<WorkerPool>(std::move(inputs));
    pool->workers_.resize(placements.size());
    pool->threads_.reserve(placements.size());
    try {
      for (const WorkerPlacement& placement : placements) {
        pool->threads_.emplace_back([pool, number = pool->threads_.size(), placement, inherited] {
          pool->work(number, placement, inherited);
        });
      }
    } catch (const std::exception& error) {
      const std::size_t started = pool->threads_.size();
      pool->queue_.stop();
      for (std::thread& thread : pool->threads_) thread.join();
      fail<Error>("could start only %zu of %zu threads: %s", started, placements.size(),
                  error.what());
    }
    std::unique_lock<std::mutex> lock(pool->running_mutex_);
    pool->running_changed_.wait(lock, [&] { return pool->running_ == placements.size(); });
    return pool;
  }

  std::size_t size() const { return workers_.size(); }
  JobQueue& queue() { return queue_; }
  const WorkerInputs& inputs() const { return inputs_; }
  // The errno with which some worker's pinning was refused, or 0.
  int pin_error() const { return pin_error_; }

  // Of those for which `counts` holds, the one that has been in hand longest.
  template <class Predicate>
  std::optional<ActiveSample> oldest(Predicate counts) const {
    std::optional<ActiveSample> oldest;
    for (const Worker& worker : workers_) {
      const std::optional<ActiveSample> sample = active_sample(worker);
      if (sample && counts(*sample) && (!oldest || sample->since < oldest->since)) oldest = sample;
    }
    return oldest;
  }

  // Fills in the workers' fields, except for names. Samples in hand count with their time so far.
  void add_to(Report& report, AugmentSeconds& augment_seconds) {
    SlowestSamples slowest;
    for (Worker& worker : workers_) {
      const std::lock_guard<std::mutex> lock(worker.mutex);
      StageSeconds seconds = worker.seconds;
      augment_seconds.add(worker.augment_seconds);
      for (const SlowSample& sample : worker.slowest.samples()) {
        slowest.add(sample.index, sample.seconds, sample.times);
      }
      if (const std::optional<ActiveSample> sample = active_sample(worker)) {
        StageSeconds so_far;
        (sample->in_source ? so_far.source : so_far.decode) =
            seconds_of(Clock::now() - sample->since);
        add_stages(seconds, so_far);
        slowest.add(sample->index, so_far);
      }
      WorkerReport own;
      own.allowed_cpus = to_public(worker.allowed_cpus);
      own.used_cpus = to_public(worker.used_cpus);
      own.node = worker.node;
      own.samples = worker.samples;
      own.busy_seconds = seconds.total();
      const double cpu_seconds = worker.ended ? worker.cpu_seconds : worker.clock.seconds();
      if (cpu_seconds >= 0 && own.busy_seconds > 0) {
        own.cpu_share = std::min(cpu_seconds / own.busy_seconds, 1.0);
      }
      add_stages(report.stage_seconds, seconds);
      report.samples_loaded += own.samples;
      report.workers.push_back(std::move(own));
    }
    report.slowest = slowest.samples();
  }

  // Waits for as long as `patient` says, then leaves behind those who have not ended, and returns
  // false if there are any. None of them writes a slot afterwards. Call it once.
  template <class Patient>
  bool stop(Patient patient) {
    for (Worker& worker : workers_) worker.activity.gate.close();
    queue_.stop();
    {
      std::unique_lock<std::mutex> lock(running_mutex_);
      // A worker with nothing in hand is about to end, so it is always waited for.
      const auto stuck = [](const Worker& worker) { return active_sample(worker).has_value(); };
      while (running_ > 0 &&
             (patient() || running_ > static_cast<std::size_t>(std::count_if(
                                          workers_.begin(), workers_.end(), stuck)))) {
        running_changed_.wait_for(lock, std::chrono::milliseconds(5));
      }
    }
    bool all = true;
    for (std::size_t i = 0; i < threads_.size(); ++i) {
      workers_[i].activity.gate.wait_for_writer();
      std::unique_lock<std::mutex> lock(workers_[i].mutex);
      const bool ended = workers_[i].ended;
      lock.unlock();
      ended ? threads_[i].join() : threads_[i].detach();
      all = all && ended;
    }
    queue_.discard(queue_.size());
    return all;
  }

  // The start of the sample that was taken up last among those in hand.
  Clock::time_point newest() const {
    Clock::time_point newest;
    for (const Worker& worker : workers_) newest = std::max(newest, worker.activity.since.load());
    return newest;
  }

 private:
  // Aligned, so that no two workers write to one cache line.
  struct alignas(128) Worker {
    WorkerActivity activity;
    // Only a report ever contends for it.
    std::mutex mutex;
    CpuList allowed_cpus;
    CpuList used_cpus;
    int node = no_node;
    std::uint64_t samples = 0;
    StageSeconds seconds;
    AugmentSeconds augment_seconds;
    SlowestSamples slowest;
    ThreadClock clock;
    double cpu_seconds = -1;  // once it has ended
    bool ended = false;
  };

  // Marks a worker as ended, even if its thread is cancelled.
  struct ExitNotice {
    ~ExitNotice() {
      worker.activity.since = Clock::time_point();
      {
        const std::lock_guard<std::mutex> lock(worker.mutex);
        worker.cpu_seconds = worker.clock.seconds();
        worker.ended = true;
      }
      const std::lock_guard<std::mutex> lock(pool.running_mutex_);
      if (--pool.running_ == 0) pool.running_changed_.notify_all();
    }

    WorkerPool& pool;
    Worker& worker;
  };

  static std::optional<ActiveSample> active_sample(const Worker& worker) {
    const Clock::time_point since = worker.activity.since;
    if (since == Clock::time_point()) return std::nullopt;
    return ActiveSample{worker.activity.index, since, worker.activity.in_source,
                        worker.activity.job};
  }

  void set_up_thread(std::size_t number, const WorkerPlacement& placement,
                     const CpuList& inherited) {
    const int error = placement.cpus == inherited ? 0 : pin_thread(placement.cpus);
    name_worker_thread(number);
    Worker& worker = workers_[number];
    worker.allowed_cpus = thread_cpus();
    worker.used_cpus.reserve(worker.allowed_cpus.size());
    worker.node = error == 0 ? placement.node : no_node;
    worker.clock = ThreadClock::of_this_thread();
    const std::lock_guard<std::mutex> lock(running_mutex_);
    if (error != 0) pin_error_ = error;
    if (++running_ == workers_.size()) running_changed_.notify_all();
  }

  void work(std::size_t number, const WorkerPlacement& placement, const CpuList& inherited) {
    // Pinned first, so that the scratch is first touched on its own node.
    set_up_thread(number, placement, inherited);
    threads_buffers.on_new_pages = drop_pages;
    Worker& worker = workers_[number];
    const ExitNotice notice{*this, worker};
    SlotFiller filler(inputs_, worker.activity);
    JobQueue::ClaimedSlot claim;
    SlotResult result;
    while (queue_.exchange(claim, result.failures)) {
      filler.fill(*claim.job, claim.slot, result);
      const int cpu = current_cpu();
      const std::lock_guard<std::mutex> lock(worker.mutex);
      ++worker.samples;
      if (cpu >= 0) add_cpu(worker.used_cpus, cpu);
      add_stages(worker.seconds, result.seconds);
      worker.augment_seconds.add(result.augment_seconds);
      worker.slowest.add(result.index, result.seconds);
    }
  }

  const WorkerInputs inputs_;
  alignas(128) JobQueue queue_;
  std::deque<Worker> workers_;
  Vector<std::thread> threads_;

  std::mutex running_mutex_;
  std::condition_variable running_changed_;
  std::size_t running_ = 0;
  int pin_error_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
