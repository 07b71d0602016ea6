// Working memory that each calling thread keeps between calls.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "lanefeed/host/detail/freed_memory.hpp"

namespace binding {

// This thread's scratch of type T. A call that is nested in another, through a Python callback,
// gets its own. Scratch that has grown for one huge image is not kept.
template <class T, std::size_t (*bytes_held)(const T&)>
class Scratch {
 public:
  Scratch() : held_(kept() ? std::move(kept()) : std::make_unique<T>()) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    const std::size_t bytes = bytes_held(*held_);
    if (bytes <= std::size_t{16} << 20) {
      kept() = std::move(held_);
    } else {
      held_.reset();
      lanefeed::detail::drop_freed_pages(bytes);
    }
  }

  T& operator*() const { return *held_; }

 private:
  static std::unique_ptr<T>& kept() {
    thread_local std::unique_ptr<T> scratch;
    return scratch;
  }

  std::unique_ptr<T> held_;
};

}  // namespace binding
