// Marks what the cost model is to count. See tracer.py.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

namespace bench {

inline double thread_seconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

// Counts one call of `work`. Tracing is slow, so warm up only as much as matters.
//
// With LANEFEED_TIME_REGIONS=SECONDS, it repeats `work` for that long instead, and prints the
// shortest call's time after the name. That is how the model is held against real hardware.
template <class Work>
void traced_region(const std::string& name, const Work& work) {
  const char* budget = std::getenv("LANEFEED_TIME_REGIONS");  // NOLINT(concurrency-mt-unsafe)
  if (!budget) std::printf("%s\n", name.c_str());
  const double end = budget ? thread_seconds() + std::strtod(budget, nullptr) : 0;
  double least = 1e9;
  // One call site, so that the same code is traced and timed.
  for (int round = 0;; ++round) {
    const double start = budget ? thread_seconds() : getppid();
    work();
    const double stop = budget ? thread_seconds() : getppid();
    if (!budget) return;
    least = std::min(least, stop - start);
    if (round > 0 && stop > end) break;
  }
  std::printf("%s\t%.9f\n", name.c_str(), least);
}

}  // namespace bench
