// Divides the time of one run among its stages.
#pragma once

#include <chrono>
#include <cstddef>

#include "lanefeed/pipeline/draw.hpp"
#include "lanefeed/pipeline/stage_seconds.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class StageClock {
 public:
  void start() {
    seconds_ = {};
    for (double& seconds : augment_seconds_) seconds = 0;
    lap_start_ = Clock::now();
  }

  // Charges `stage` with the time since the last lap, and returns that time.
  double lap(double StageSeconds::*stage) {
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - lap_start_).count();
    seconds_.*stage += seconds;
    lap_start_ = now;
    return seconds;
  }

  // The same for an augmentation, which also counts for the step that drew it.
  void lap_augment(std::size_t step) { augment_seconds_[step] += lap(&StageSeconds::augment); }

  StageSeconds seconds() const { return seconds_; }
  double augment_seconds(std::size_t step) const { return augment_seconds_[step]; }

 private:
  using Clock = std::chrono::steady_clock;

  StageSeconds seconds_;
  double augment_seconds_[max_steps + 1] = {};  // the last is for steps that have no timer
  Clock::time_point lap_start_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
