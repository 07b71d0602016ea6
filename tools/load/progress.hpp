// One line on standard error that shows how far an epoch has got, if that is a terminal.
#pragma once

#include <unistd.h>

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace load {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  // `seconds` counts from the start of the epoch.
  void show(std::uint64_t epoch, std::size_t images, std::size_t total, double seconds) {
    if (!terminal_ || (shown_ && seconds - shown_at_ < 0.1)) return;
    std::fprintf(stderr, "\repoch %" PRIu64 ": %zu of %zu images, %.0f s", epoch, images, total,
                 seconds);
    if (images > 0) {
      const double rate = static_cast<double>(images) / seconds;
      std::fprintf(stderr, ", %.0f images/s, %.0f s left", rate,
                   static_cast<double>(total - images) / rate);
    }
    std::fputs("\x1b[K", stderr);
    shown_ = true;
    shown_at_ = seconds;
  }

  // Call it before printing anything else.
  void clear() {
    if (shown_) std::fputs("\r\x1b[K", stderr);
    shown_ = false;
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  double shown_at_ = 0;
};

}  // namespace load
