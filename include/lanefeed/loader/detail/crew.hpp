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
#include "lanefeed/loader/detail/sample_runner.hpp"
#include "lanefeed/loader/detail/statistics.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Each thread shares the ownership of its Crew, so one that is stuck can be left behind.
class Crew {
 public:
  // A sample that a worker has in hand.
  struct InHand {
    std::size_t index;
    Clock::time_point since;
    bool in_source;
    const Job* job;  // only to compare
  };

  explicit Crew(Task task) : task_(std::move(task)) {}

  // Returns when every worker is in its seat. `inherited` is the calling thread's mask.
  static std::shared_ptr<Crew> start(Task task, const std::vector<Seat>& seats,
                                     const CpuList& inherited) {
    auto crew = std::make_shared<Crew>(std::move(task));
    crew->workers_.resize(seats.size());
    crew->threads_.reserve(seats.size());
    try {
      for (const Seat& seat : seats) {
        crew->threads_.emplace_back([crew, number = crew->threads_.size(), seat, inherited] {
          crew->work(number, seat, inherited);
        });
      }
    } catch (const std::exception& error) {
      const std::size_t started = crew->threads_.size();
      crew->queue_.stop();
      for (std::thread& thread : crew->threads_) thread.join();
      fail<Error>("could start only %zu of %zu threads: %s", started, seats.size(), error.what());
    }
    std::unique_lock<std::mutex> lock(crew->roll_mutex_);
    crew->roll_changed_.wait(lock, [&] { return crew->seated_ == seats.size(); });
    return crew;
  }

  JobQueue& queue() { return queue_; }
  const Task& task() const { return task_; }
  // The errno with which some worker's pinning was refused, or 0.
  int pin_error() const { return pin_error_; }

  // Of those for which `counts` holds, the one that has been in hand longest.
  template <class Predicate>
  std::optional<InHand> oldest(Predicate counts) const {
    std::optional<InHand> oldest;
    for (const Worker& worker : workers_) {
      const std::optional<InHand> sample = in_hand(worker);
      if (sample && counts(*sample) && (!oldest || sample->since < oldest->since)) oldest = sample;
    }
    return oldest;
  }

  // Fills in the workers' fields, except for names. Samples in hand count with their time so far.
  void add_to(Report& report) {
    SlowestSamples slowest;
    for (Worker& worker : workers_) {
      const std::lock_guard<std::mutex> lock(worker.mutex);
      StageSeconds seconds = worker.seconds;
      for (const SlowSample& sample : worker.slowest.samples()) {
        slowest.add(sample.index, sample.seconds, sample.times);
      }
      if (const std::optional<InHand> sample = in_hand(worker)) {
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
  // false if there are any. Call it once.
  template <class Patient>
  bool stop(Patient patient) {
    for (Worker& worker : workers_) worker.progress.abandon = true;
    queue_.stop();
    {
      std::unique_lock<std::mutex> lock(roll_mutex_);
      // A worker with nothing in hand is about to end, so it is always waited for.
      const auto stuck = [](const Worker& worker) { return in_hand(worker).has_value(); };
      while (seated_ > 0 &&
             (patient() || seated_ > static_cast<std::size_t>(
                                         std::count_if(workers_.begin(), workers_.end(), stuck)))) {
        roll_changed_.wait_for(lock, std::chrono::milliseconds(5));
      }
    }
    bool all = true;
    for (std::size_t i = 0; i < threads_.size(); ++i) {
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
    for (const Worker& worker : workers_) newest = std::max(newest, worker.progress.since.load());
    return newest;
  }

 private:
  // Aligned, so that no two workers write to one cache line.
  struct alignas(128) Worker {
    Progress progress;
    // Only a report ever contends for it.
    std::mutex mutex;
    CpuList allowed_cpus;
    CpuList used_cpus;
    int node = no_node;
    std::uint64_t samples = 0;
    StageSeconds seconds;
    SlowestSamples slowest;
    ThreadClock clock;
    double cpu_seconds = -1;  // once it has ended
    bool ended = false;
  };

  // Signs a worker off, even if its thread is cancelled.
  struct Shift {
    ~Shift() {
      worker.progress.since = Clock::time_point();
      {
        const std::lock_guard<std::mutex> lock(worker.mutex);
        worker.cpu_seconds = worker.clock.seconds();
        worker.ended = true;
      }
      const std::lock_guard<std::mutex> lock(crew.roll_mutex_);
      if (--crew.seated_ == 0) crew.roll_changed_.notify_all();
    }

    Crew& crew;
    Worker& worker;
  };

  static std::optional<InHand> in_hand(const Worker& worker) {
    const Clock::time_point since = worker.progress.since;
    if (since == Clock::time_point()) return std::nullopt;
    return InHand{worker.progress.index, since, worker.progress.in_source, worker.progress.job};
  }

  void take_seat(std::size_t number, const Seat& seat, const CpuList& inherited) {
    const int error = seat.cpus == inherited ? 0 : pin_thread(seat.cpus);
    name_worker_thread(number);
    Worker& worker = workers_[number];
    worker.allowed_cpus = thread_cpus();
    worker.used_cpus.reserve(worker.allowed_cpus.size());
    worker.node = error == 0 ? seat.node : no_node;
    worker.clock = ThreadClock::of_this_thread();
    const std::lock_guard<std::mutex> lock(roll_mutex_);
    if (error != 0) pin_error_ = error;
    if (++seated_ == workers_.size()) roll_changed_.notify_all();
  }

  void work(std::size_t number, const Seat& seat, const CpuList& inherited) {
    // Pinned first, so that the scratch is first touched on its own node.
    take_seat(number, seat, inherited);
    on_buffer_pages = drop_pages;
    Worker& worker = workers_[number];
    const Shift shift{*this, worker};
    SampleRunner runner(task_, worker.progress);
    JobQueue::Claim claim;
    Outcome outcome;
    while (queue_.exchange(claim, outcome.failures)) {
      runner.run(*claim.job, claim.slot, outcome);
      const int cpu = current_cpu();
      const std::lock_guard<std::mutex> lock(worker.mutex);
      ++worker.samples;
      if (cpu >= 0) add_cpu(worker.used_cpus, cpu);
      add_stages(worker.seconds, outcome.seconds);
      worker.slowest.add(outcome.index, outcome.seconds);
    }
  }

  const Task task_;
  alignas(128) JobQueue queue_;
  std::deque<Worker> workers_;
  Vector<std::thread> threads_;

  std::mutex roll_mutex_;
  std::condition_variable roll_changed_;
  std::size_t seated_ = 0;
  int pin_error_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
