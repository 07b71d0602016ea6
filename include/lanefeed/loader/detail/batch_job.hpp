// A batch in the making.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "lanefeed/data/detail/epoch_order.hpp"
#include "lanefeed/loader/detail/batch_data.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

using Clock = std::chrono::steady_clock;

inline double seconds_of(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Text, not the exception: destroying one of Python's takes the GIL.
struct Failure {
  enum class Kind {
    data,
    argument,
    size,  // an argument's: the steps give another size than the batch's
    timeout,
    memory,
  };

  bool can_be_skipped() const { return kind != Kind::timeout && kind != Kind::memory; }

  std::size_t slot = 0;
  std::size_t index = 0;
  Kind kind = Kind::data;
  std::string cause;
  bool replaced = false;  // another sample was tried in its place
};

struct BatchJob {
  // Fixed before any worker sees the job.
  std::shared_ptr<const EpochOrder> order;
  std::size_t first = 0;  // its place in that order
  std::size_t count = 0;
  std::shared_ptr<BatchData> data;

  // Under the queue's mutex.
  std::size_t claimed = 0;
  std::size_t finished = 0;
  bool discarded = false;
  std::vector<Failure> failures;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
