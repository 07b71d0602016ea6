// time-clock CYCLES: a region that takes so many cycles on any x86-64 core, since it is one chain
// of one-cycle instructions. Its time gives the clock, on a machine that has no counters.
#include <cstdint>
#include <string>

#include "region.hpp"

int main(int count, char** arguments) {
  const std::uint64_t cycles = std::stoull(count == 2 ? arguments[1] : "");
  bench::traced_region("clock", [cycles] {
    std::uint64_t sum = 1;
    for (std::uint64_t i = 0; i < cycles; i += 100) {
#pragma GCC unroll 100
      for (int j = 0; j < 100; ++j) {
        sum ^= i;
        asm volatile("" : "+r"(sum));
      }
    }
  });
}
