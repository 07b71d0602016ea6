// Takes every sample of a source once, on short-lived threads: for an index build, or a check.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/catalog.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/detail/reading.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A copy of a Catalog, which is cheap. Any other source is only borrowed: the pointer has no owner.
inline std::shared_ptr<const Source> copied_or_borrowed(const Source& source) {
  if (SourceAccess::is_catalog(source)) {
    return std::make_shared<Catalog>(static_cast<const Catalog&>(source));
  }
  return {std::shared_ptr<const Source>(), &source};
}

// `wanted`, or for 0 as many as the whole host can run, whatever other ranks it has.
inline std::size_t threads_for_pass(int wanted) {
  PlacementOptions whole_host;
  whole_host.local_world_size = 1;
  return place_workers(host_topology(), whole_host, wanted).workers.size();
}

// Each thread shares the ownership of the pass, so one that is stuck can be left behind.
class SourcePass : public std::enable_shared_from_this<SourcePass> {
 public:
  static constexpr std::chrono::milliseconds tick{100};
  // How long a pass that is over waits for a sample in hand, unless its source is borrowed.
  static constexpr std::chrono::seconds patience{1};

  SourcePass(const SourcePass&) = delete;
  SourcePass& operator=(const SourcePass&) = delete;
  virtual ~SourcePass() = default;

  // Calls `on_tick` with the number of samples that are done. That may throw, to cancel.
  void run(std::size_t threads, const std::function<void(std::size_t)>& on_tick) {
    read_ahead_ = read_ahead_distance(threads);
    Vector<std::thread> workers;
    try {
      while (workers.size() < std::min(threads, samples_) && start(workers)) {
      }
      while (!wait_a_tick(workers.size())) on_tick(done_);
    } catch (...) {
      end_all(workers);
      throw;
    }
    end_all(workers);
  }

 protected:
  // `purpose` completes "a thread for ...".
  SourcePass(std::shared_ptr<const Source> source, const char* purpose)
      : source_(std::move(source)), samples_(source_->size()), purpose_(purpose) {}

  // One thread's work, which calls `for_each_sample`. What it throws ends the pass.
  virtual void work() = 0;

  template <class Take>
  void for_each_sample(Take take) {
    for (std::size_t i = next_++; i < samples_; i = next_++, ++done_) {
      if (i + read_ahead_ < samples_) source_->read_ahead(i + read_ahead_);
      take(i);
    }
  }

  const Source& source() const { return *source_; }

 private:
  // False if the system has no more threads to give, and some are running.
  bool start(Vector<std::thread>& workers) {
    try {
      workers.emplace_back([self = shared_from_this()] { self->work_and_report(); });
      return true;
    } catch (const std::system_error& error) {
      if (workers.empty()) fail<Error>("cannot start a thread for %s: %s", purpose_, error.what());
      return false;
    }
  }

  // True once all have ended. Throws the first error of any.
  bool wait_a_tick(std::size_t workers) {
    std::unique_lock<std::mutex> lock(mutex_);
    one_ended_.wait_for(lock, tick, [&] { return ended_ == workers || error_; });
    if (error_) std::rethrow_exception(error_);
    return ended_ == workers;
  }

  void end_all(Vector<std::thread>& workers) {
    next_ = samples_;
    std::unique_lock<std::mutex> lock(mutex_);
    const bool borrowed = source_.use_count() == 0;
    const bool join =
        borrowed || one_ended_.wait_for(lock, patience, [&] { return ended_ == workers.size(); });
    lock.unlock();
    for (std::thread& worker : workers) join ? worker.join() : worker.detach();
  }

  void work_and_report() {
    try {
      work();
    } catch (...) {
      const std::exception_ptr error = std::current_exception();
      end(error ? error
                : std::make_exception_ptr(
                      Error(formatted("the source ended a thread for %s", purpose_))));
      if (!error) throw;  // pthread_exit must go on unwinding
      return;
    }
    end(nullptr);
  }

  void end(const std::exception_ptr& error) {
    if (error) next_ = samples_;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!error_) error_ = error;
    ++ended_;
    one_ended_.notify_one();
  }

  const std::shared_ptr<const Source> source_;
  const std::size_t samples_;
  const char* const purpose_;
  std::size_t read_ahead_ = 0;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> done_{0};

  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::size_t ended_ = 0;
  std::exception_ptr error_;  // the first
};

}  // namespace detail
LANEFEED_END_NAMESPACE
