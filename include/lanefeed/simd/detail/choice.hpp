// From a CPU's features to the instruction sets that it offers, and the one to prefer.
#pragma once

#include <cstddef>

#include "lanefeed/simd/detail/cpu.hpp"
#include "lanefeed/simd/isa_names.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct IsaChoice {
  Isa available[6];
  std::size_t count;
  Isa fastest;
  bool with_sve;  // `fastest` is NEON's, but some kernels are faster on SVE
};

inline IsaChoice choose_isas(const Cpu& cpu) {
  IsaChoice choice;
  choice.count = 0;
  choice.available[choice.count++] = Isa::portable;
  if (cpu.avx2) choice.available[choice.count++] = Isa::avx2;
  if (cpu.neon) choice.available[choice.count++] = Isa::neon;
  if (cpu.dot) choice.available[choice.count++] = Isa::neon_dot;
  if (cpu.sve) choice.available[choice.count++] = Isa::sve;
  if (cpu.sve2) choice.available[choice.count++] = Isa::sve2;
  choice.fastest = choice.available[choice.count - 1];
  // Up to 256 bits, Arm's cores run SVE on the multipliers that NEON has too, and the cost model
  // finds NEON faster for most kernels. Wider vectors bring more of them.
  if (cpu.dot && cpu.sve && cpu.sve_bytes <= 32) choice.fastest = Isa::neon_dot;
  // At 256 bits, which is Neoverse V1, SVE still loads and stores more in a cycle.
  choice.with_sve = cpu.dot && cpu.sve && cpu.sve_bytes == 32;
  return choice;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
