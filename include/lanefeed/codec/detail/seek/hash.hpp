// The hash by which an index knows an image, and checks its own records. Index files hold it, so it
// cannot change without their version. It guards against accidents, not attacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

struct Hash {
  // Finds a record.
  std::uint64_t key = 0;
  // Seeds the record's checksum, so that both words must match.
  std::uint64_t seed = 0;
};

// The two halves of the whole product, combined.
inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
#ifdef __SIZEOF_INT128__
  const auto high = static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#else
  constexpr std::uint64_t half = 0xFFFFFFFF;
  const std::uint64_t lower = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  const std::uint64_t upper = (a & half) * (b >> 32) + (lower & half);
  const std::uint64_t high = (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32);
#endif
  return high ^ a * b;
}

inline Hash hash_bytes(const void* data, std::size_t size, std::uint64_t seed = 0) {
  // The first 64 bits of the fractions of the square roots of 3, 5, 7 and 11.
  constexpr std::uint64_t keys[4] = {0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1,
                                     0x510E527FADE682D1};
  // The sum keeps the state and the second word where a factor is zero.
  const auto absorb = [](std::uint64_t state, std::uint64_t first, std::uint64_t second) {
    return folded_product(first, second ^ state) + ((second ^ state) + first);
  };
  // Four chains, so that their multiplications overlap.
  std::uint64_t states[4] = {keys[3] ^ seed, keys[2] ^ seed, keys[1] ^ seed, keys[0] ^ seed};
  const auto absorb_line = [&](const unsigned char* line) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      std::uint64_t first = 0;
      std::uint64_t second = 0;
      std::memcpy(&first, line + 16 * i, 8);
      std::memcpy(&second, line + 16 * i + 8, 8);
      states[i] = absorb(states[i], first ^ keys[i], second);
    }
  };
  const auto* bytes = static_cast<const unsigned char*>(data);
  for (std::size_t lines = size / 64; lines > 0; --lines, bytes += 64) absorb_line(bytes);
  unsigned char last[64] = {};
  if (size % 64 != 0) std::memcpy(last, bytes, size % 64);
  absorb_line(last);

  Hash hash = {size, ~std::uint64_t{size}};
  for (int i = 0; i < 4; ++i) {
    hash.key = absorb(hash.key, keys[i], states[i]);
    hash.seed = absorb(hash.seed, keys[i], states[3 - i]);
  }
  return hash;
}

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
