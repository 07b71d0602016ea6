// What the consumer's thread has seen, kept for a report from any thread.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/loader/detail/batch_job.hpp"
#include "lanefeed/loader/detail/statistics.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class Journal {
 public:
  using Warn = std::function<void(const std::string&)>;

  // Whose time is running. Between epochs it is nobody's.
  enum class Turn { nobody, consumer, loader };

  explicit Journal(Warn on_warning) : on_warning_(std::move(on_warning)) {}

  void turn_to(Turn turn) {
    const std::lock_guard<std::mutex> lock(mutex_);
    charge();
    turn_ = turn;
  }

  void start_up() {
    const std::lock_guard<std::mutex> lock(mutex_);
    times_.start_up();
  }

  void delivered(std::size_t samples) {
    const std::lock_guard<std::mutex> lock(mutex_);
    charge();
    times_.finish_step(samples);
  }

  // For the batch that is still to come.
  double seconds_waited() {
    const std::lock_guard<std::mutex> lock(mutex_);
    charge();
    return times_.waiting();
  }

  void warn(const std::string& message) {
    keep(message);
    tell(message);
  }

  // For the report, without telling it.
  void keep(const std::string& message) {
    const std::lock_guard<std::mutex> lock(mutex_);
    warnings_.push_back(message);
  }

  // Without keeping it.
  void tell(const std::string& message) const {
    if (on_warning_) {
      on_warning_(message);
    } else {
      std::fprintf(stderr, "lanefeed: %s\n", message.c_str());
    }
  }

  // Returns whether it is new.
  bool add_bad(const BadSample& sample) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!bad_indices_.insert(sample.index).second) return false;
    bad_samples_.push_back(sample);
    return true;
  }

  Report report() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (turn_ == Turn::loader) charge();
    Report report = times_.report();
    report.bad_samples = bad_samples_;
    report.warnings = to_public(warnings_);
    return report;
  }

 private:
  void charge() {
    const Clock::time_point before = std::exchange(mark_, Clock::now());
    if (turn_ == Turn::loader) times_.add_wait(seconds_of(mark_ - before));
    if (turn_ == Turn::consumer) times_.add_consumer(seconds_of(mark_ - before));
  }

  const Warn on_warning_;
  std::mutex mutex_;
  Turn turn_ = Turn::nobody;
  Clock::time_point mark_;
  ConsumerTimes times_;
  std::set<std::size_t> bad_indices_;
  std::vector<BadSample> bad_samples_;
  Vector<std::string> warnings_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
