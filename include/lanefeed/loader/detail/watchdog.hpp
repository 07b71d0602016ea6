// Watches the samples in hand while the consumer waits, to warn of a stall and to time out.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "lanefeed/loader/detail/duration_text.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/reading.hpp"
#include "lanefeed/loader/detail/worker_pool.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr double forever = std::numeric_limits<double>::max();

// Only for the consumer's thread.
class Watchdog {
 public:
  // `timeout` is 0 for none.
  Watchdog(double timeout, std::function<Report()> report)
      : timeout_(timeout > 0 ? timeout : forever), report_(std::move(report)) {}

  double timeout() const { return timeout_; }
  bool saw_stuck_sample() const { return saw_stuck_sample_; }

  // Throws TimeoutError for a stuck sample that holds the consumer up.
  void check(WorkerPool& workers, Journal& journal) {
    const JobQueue& queue = workers.queue();
    const auto is_wanted = [&](const WorkerPool::ActiveSample& sample) {
      return queue.find([&](const BatchJob& job) { return &job == sample.job; }) < queue.size();
    };
    // A sample of an epoch that was left matters only if it keeps the wanted ones from starting.
    const double waited = journal.seconds_waited();
    const std::optional<WorkerPool::ActiveSample> wanted = workers.oldest(is_wanted);
    const std::optional<WorkerPool::ActiveSample> suspect =
        wanted ? wanted
               : workers.oldest([](const WorkerPool::ActiveSample& /*sample*/) { return true; });
    if (stays_overdue(suspect) && (wanted || waited > timeout_)) {
      saw_stuck_sample_ = true;
      const std::string cause =
          describe(workers, *suspect) + formatted(", past the time-out of %g s", timeout_);
      fail<TimeoutError>("%s", with_advice(cause, workers.inputs().terms.timeout_advice).c_str());
    }
    // Samples that are slow but under the time-out can still add up to an hour a batch.
    if (warned_ || waited < std::min(timeout_ / 2, 10.0)) return;
    warned_ = true;
    std::string text = "waited " + duration_text(waited) + " for one batch";
    if (suspect) text += "; " + describe(workers, *suspect);
    // The verdict is about the whole run, so it explains only a stall that is much of the run.
    const Report all = report_();
    if (2 * waited >= all.startup_seconds + all.wait_seconds + all.consumer_seconds) {
      text += ". " + all.verdict;
    }
    journal.warn(text);
  }

 private:
  // The whole process may have been stopped, as by Ctrl-Z, so a sample gets a moment more.
  bool stays_overdue(const std::optional<WorkerPool::ActiveSample>& sample) {
    const Clock::time_point now = Clock::now();
    if (!sample || seconds_of(now - sample->since) <= timeout_) {
      overdue_since_ = {};
      return false;
    }
    if (std::exchange(overdue_since_, sample->since) != sample->since) overdue_seen_ = now;
    return seconds_of(now - overdue_seen_) >= std::min(timeout_ / 4, 1.0);
  }

  static std::string describe(const WorkerPool& workers, const WorkerPool::ActiveSample& sample) {
    return name_of(*workers.inputs().source, sample.index) + " has been in " +
           (sample.in_source ? "the source" : "decoding or the steps") + " for " +
           duration_text(seconds_of(Clock::now() - sample.since));
  }

  const double timeout_;
  const std::function<Report()> report_;
  Clock::time_point overdue_since_;
  Clock::time_point overdue_seen_;
  bool saw_stuck_sample_ = false;
  bool warned_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
