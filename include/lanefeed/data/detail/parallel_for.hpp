// Lists folders or shards on a few short-lived threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <system_error>
#include <thread>

#include "lanefeed/core/config.hpp"
#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Calls `work` with each number below `count`. If any calls throw, so does this, with the error
// of the lowest number, whatever the timing.
inline void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Listing waits on storage more than on the CPU, so this does not depend on the cores.
  constexpr std::size_t most_threads = 8;
  Vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next{0};
  const auto run = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        errors[i] = std::current_exception();
        next = count;
      }
    }
  };

  Vector<std::thread> helpers;
  helpers.reserve(most_threads);
  while (helpers.size() + 1 < std::min(count, most_threads)) {
    try {
      helpers.emplace_back(run);
    } catch (const std::system_error&) {
      break;  // The threads that did start do all the work.
    }
  }
  run();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
