// Marks what the cost model is to count. See tracer.py.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace bench {

// Counts one call of `work`. Tracing is slow, so warm up only as much as matters.
template <class Work>
void traced_region(const std::string& name, const Work& work) {
  std::printf("%s\n", name.c_str());
  getppid();
  work();
  getppid();
}

}  // namespace bench
