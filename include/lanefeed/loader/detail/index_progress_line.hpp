// The default display of an index build's progress, on standard error.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string>
#include <utility>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One line that a terminal rewrites. A log gets a new line every ten seconds.
class IndexProgressLine {
 public:
  explicit IndexProgressLine(std::string path) : path_(std::move(path)) {}
  IndexProgressLine(const IndexProgressLine&) = delete;
  IndexProgressLine& operator=(const IndexProgressLine&) = delete;
  ~IndexProgressLine() {
    if (unfinished_) std::fputc('\n', stderr);
  }

  void operator()(std::size_t done, std::size_t samples) {
    const auto now = std::chrono::steady_clock::now();
    if (done < samples && !terminal_ && now - shown_ < std::chrono::seconds(10)) return;
    shown_ = now;
    unfinished_ = terminal_ && done < samples;
    std::fprintf(stderr, "%slanefeed: seek index %s: ", terminal_ ? "\r" : "", path_.c_str());
    if (done == 0 && samples > 0) {
      std::fputs("waiting", stderr);
    } else {
      std::fprintf(stderr, "%zu of %zu samples", done, samples);
    }
    if (!unfinished_) std::fputc('\n', stderr);
  }

 private:
  const std::string path_;
  const bool terminal_ = ::isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
  bool unfinished_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
