// Turns the sharing of one thread's scratch memory into an error, where it would be a crash.
#pragma once

#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A member of the object that owns the scratch. It stays behind when that is copied or moved.
class InUse {
 public:
  InUse() = default;
  InUse(const InUse& /*other*/) noexcept {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
  InUse& operator=(const InUse& /*other*/) noexcept { return *this; }

  // Held for the length of a call.
  class Claim {
   public:
    Claim(InUse& flag, const char* owner) : flag_(flag) {
      if (__atomic_exchange_n(&flag.held_, true, __ATOMIC_ACQUIRE)) {
        fail<ArgumentError>("this %s is in use by another call: keep one for each thread", owner);
      }
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() { __atomic_store_n(&flag_.held_, false, __ATOMIC_RELEASE); }

   private:
    InUse& flag_;
  };

 private:
  bool held_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
