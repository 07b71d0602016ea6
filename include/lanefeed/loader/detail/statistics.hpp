// The running totals behind a Report.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/loader/report.hpp"
#include "lanefeed/pipeline/draw.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void add_stages(StageSeconds& sum, const StageSeconds& more) {
  sum.source += more.source;
  sum.decode += more.decode;
  sum.resize += more.resize;
  sum.lambda += more.lambda;
  sum.collate += more.collate;
  sum.augment += more.augment;
}

// The stage `augment`, for each of the pipeline's timed steps.
struct AugmentSeconds {
  void add(const AugmentSeconds& more) {
    for (std::size_t i = 0; i < max_steps; ++i) by_step[i] += more.by_step[i];
  }

  double by_step[max_steps] = {};
};

// The few slowest samples, each once, the slowest first, without their names.
class SlowestSamples {
 public:
  static constexpr std::size_t kept = 5;

  SlowestSamples() { samples_.reserve(kept); }

  void add(std::size_t index, const StageSeconds& seconds, std::uint64_t times = 1) {
    if (samples_.size() == kept && seconds.total() <= samples_.back().seconds.total()) return;
    auto entry = std::find_if(samples_.begin(), samples_.end(),
                              [&](const SlowSample& sample) { return sample.index == index; });
    if (entry == samples_.end()) {
      if (samples_.size() == kept) samples_.pop_back();
      entry = samples_.insert(samples_.end(), {index, {}, seconds, times});
    } else if (seconds.total() > 2 * entry->seconds.total()) {
      *entry = {index, {}, seconds, times};
    } else if (2 * seconds.total() >= entry->seconds.total()) {
      entry->times += times;
      if (seconds.total() > entry->seconds.total()) entry->seconds = seconds;
    }
    for (; entry != samples_.begin() && entry->seconds.total() > entry[-1].seconds.total();
         --entry) {
      std::iter_swap(entry, entry - 1);
    }
  }

  const std::vector<SlowSample>& samples() const { return samples_; }

 private:
  std::vector<SlowSample> samples_;
};

// The consumer's side: its waits, and the time between them.
class ConsumerTimes {
 public:
  static constexpr std::size_t window = 4096;

  // Time towards the step that is under way.
  void add_wait(double seconds) { waiting_ += seconds; }
  void add_consumer(double seconds) { consuming_ += seconds; }
  double waiting() const { return waiting_; }

  // The next batch will be loaded from cold.
  void start_up() { starting_ = true; }

  void finish_step(std::size_t samples) {
    ++totals_.batches;
    totals_.samples += samples;
    if (!starting_) {
      const double step = waiting_ + consuming_;
      if (recent_.size() < window) recent_.push_back(0);
      recent_[totals_.steps++ % window] = step;
      totals_.step_seconds.max = std::max(totals_.step_seconds.max, step);
      totals_.consumer_seconds += consuming_;
    }
    add_waiting(totals_);
    waiting_ = consuming_ = 0;
    starting_ = false;
  }

  // Only the consumer's fields are set.
  Report report() const {
    Report report = totals_;
    add_waiting(report);
    if (recent_.empty()) return report;
    Vector<double> sorted = recent_;
    std::sort(sorted.begin(), sorted.end());
    const auto percentile = [&](std::size_t p) { return sorted[(sorted.size() * p - 1) / 100]; };
    report.step_seconds = {percentile(50), percentile(90), percentile(99), report.step_seconds.max};
    return report;
  }

 private:
  void add_waiting(Report& report) const {
    (starting_ ? report.startup_seconds : report.wait_seconds) += waiting_;
  }

  Report totals_;
  Vector<double> recent_;
  double waiting_ = 0;
  double consuming_ = 0;
  bool starting_ = true;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
