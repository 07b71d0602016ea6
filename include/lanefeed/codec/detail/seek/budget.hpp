// How much memory an index may take.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// What the automatic budgets of a process have taken together.
struct BudgetPool {
  std::atomic<std::uint64_t> taken{0};
  std::atomic<std::uint64_t> number_set_aside{0};
};
inline BudgetPool pool_of_process;

// A number of bytes, or the automatic rule: an index may grow to an eighth of its rank's memory,
// and all such indexes in a process stop at a quarter of it together.
//
// `take`, `give_back` and the getters are thread-safe. The rest is for before it is shared.
class Budget {
 public:
  explicit Budget(std::uint64_t max_bytes, BudgetPool& pool = pool_of_process)
      : pool_(pool), max_bytes_(max_bytes) {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() {
    if (is_automatic()) pool_.taken -= taken_;
    if (set_aside_ > 0) {
      pool_.taken -= set_aside_;
      --pool_.number_set_aside;
    }
  }

  void make_automatic(std::uint64_t memory_of_rank) {
    max_bytes_ = memory_of_rank / 8;
    max_for_all_ = memory_of_rank / 4;
  }
  bool is_automatic() const { return max_for_all_ > 0; }

  // For an automatic index that other processes fill, where this one cannot see them take. Its
  // whole budget counts as taken from now on, and is returned. The first gets half of what is
  // left, which is the usual eighth; the next a third of the rest, and so on. If the processes
  // prove unable to share, each has a copy's budget.
  std::uint64_t set_aside() {
    const std::uint64_t left = max_for_all_ - std::min(pool_.taken.load(), max_for_all_);
    set_aside_ = left / (pool_.number_set_aside + 2);
    if (set_aside_ > 0) ++pool_.number_set_aside;
    pool_.taken += set_aside_;
    max_bytes_ = for_each_copy(set_aside_);
    max_for_all_ = 0;
    return set_aside_;
  }

  // There may be a worker process with a copy of the index for each CPU.
  std::uint64_t max_bytes_of_copy() const {
    return is_automatic() ? for_each_copy(max_bytes_) : max_bytes_;
  }
  std::uint64_t max_bytes() const {
    return is_automatic() && ::getpid() != process_ ? max_bytes_of_copy() : max_bytes_;
  }
  std::uint64_t taken() const { return taken_; }

  // False if there is no room.
  bool take(std::uint64_t bytes) {
    if (!add_up_to(taken_, bytes, max_bytes())) return false;
    if (!is_automatic() || add_up_to(pool_.taken, bytes, max_for_all_)) return true;
    taken_ -= bytes;
    return false;
  }

  void give_back(std::uint64_t bytes) {
    taken_ -= bytes;
    if (is_automatic()) pool_.taken -= bytes;
  }

 private:
  static bool add_up_to(std::atomic<std::uint64_t>& sum, std::uint64_t more, std::uint64_t most) {
    std::uint64_t before = sum;
    while (before <= most && more <= most - before) {
      if (sum.compare_exchange_weak(before, before + more)) return true;
    }
    return false;
  }

  static std::uint64_t for_each_copy(std::uint64_t bytes) {
    static const unsigned cpus = std::max(std::thread::hardware_concurrency(), 1U);
    return bytes / cpus;
  }

  BudgetPool& pool_;
  const pid_t process_ = ::getpid();
  std::uint64_t max_bytes_;
  std::uint64_t max_for_all_ = 0;  // 0 unless it is automatic
  std::uint64_t set_aside_ = 0;
  std::atomic<std::uint64_t> taken_{0};
};

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
