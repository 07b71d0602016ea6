// Lets one thread stop another from ever writing a slot again, wherever that one is stuck.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Each side sets its own flag and then reads the other's, so at least one of them sees the other.
class SlotGate {
 public:
  // Held while a slot is written, which must call no code of the caller's and read no file.
  class Pass {
   public:
    // `gate` may be null. Throws Error if it is closed.
    explicit Pass(SlotGate* gate) : gate_(gate) {
      if (gate_ == nullptr) return;
      gate_->writing_ = true;
      if (!gate_->closed_) return;
      gate_->writing_ = false;
      fail<Error>("the loader is closed");
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() {
      if (gate_ != nullptr) gate_->writing_.store(false, std::memory_order_release);
    }

   private:
    SlotGate* gate_;
  };

  void close() { closed_ = true; }
  bool is_closed() const { return closed_; }

  // After `close`, for the write that may be under way.
  void wait_for_writer() const {
    while (writing_) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }

 private:
  std::atomic<bool> closed_{false};
  std::atomic<bool> writing_{false};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
