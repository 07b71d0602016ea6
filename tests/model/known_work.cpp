// Regions whose instructions, branches and stores are known. test_model.py builds it for aarch64.
#include <cstdint>

#include "../../bench/model/region.hpp"

#ifdef __aarch64__
// Each makes `turns` turns of a loop.
asm(R"(
  .macro function name
  .type \name, %function
  \name:
  .endm
  .macro end_loop name
    subs x0, x0, 1
    b.ne \name
    ret
  .size \name, . - \name
  .endm

  function adding
    add x2, x2, 1
  end_loop adding

  function multiplying
    mul x2, x2, x2
    mul x2, x2, x2
  end_loop multiplying

  function counting_in_memory
    ldr x2, [x1]
    add x2, x2, 1
    str x2, [x1]
  end_loop counting_in_memory

  function branching_on_bytes
    ldrb w2, [x1], 1
    cbz w2, 1f
    nop
  1:
  end_loop branching_on_bytes
)");
#endif

extern "C" {
void adding(std::uint64_t turns);
void multiplying(std::uint64_t turns);
void counting_in_memory(std::uint64_t turns, std::uint64_t* counter);
void branching_on_bytes(std::uint64_t turns, const std::uint8_t* bytes);
}

int main() {
  constexpr int turns = 20000;
  static std::uint8_t random[turns], periodic[turns];
  std::uint64_t state = 1;
  for (int i = 0; i < turns; ++i) {
    state = state * 6364136223846793005 + 1442695040888963407;
    random[i] = state >> 63;
    periodic[i] = i % 7 < 3;
  }
  bench::traced_region("short", [] { adding(100); });
  bench::traced_region("memory", [&] { counting_in_memory(turns, &state); });
  bench::traced_region("random", [] { branching_on_bytes(turns, random); });
  bench::traced_region("periodic", [] { branching_on_bytes(turns, periodic); });
  // More windows than the plugin keeps.
  bench::traced_region("two loops", [] {
    for (int i = 0; i < 100; ++i) {
      adding(turns);
      multiplying(turns / 4);
    }
  });
}
