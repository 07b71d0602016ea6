// Fast ways through coded data, in which a zero follows each FF that starts no marker.
//
// About one byte in 250 is FF, too many to spend a mispredicted branch on each. These take 64 bytes
// at a time, with the vectors that every CPU of the architecture has, and stop before anything
// rare.
#pragma once

#include <cstdint>
#include <cstring>

#include "lanefeed/core/config.hpp"
#include "lanefeed/simd/detail/targets.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif LANEFEED_BUILD_NEON
#include <arm_neon.h>
#endif

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// Bit i says whether byte i of 64 is FF.
LANEFEED_ALWAYS_INLINE std::uint64_t ff_mask(const std::uint8_t* bytes) {
#if defined(__SSE2__)
  const auto part = [&](int i) {
    const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    return static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(sixteen, _mm_set1_epi8(-1))))
           << i;
  };
  return part(0) | part(16) | part(32) | part(48);
#elif LANEFEED_BUILD_NEON
  const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  const auto part = [&](int i) {
    return vandq_u8(vceqq_u8(vld1q_u8(bytes + i), vdupq_n_u8(0xFF)), bits);
  };
  const uint8x16_t quads = vpaddq_u8(vpaddq_u8(part(0), part(16)), vpaddq_u8(part(32), part(48)));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(quads, quads)), 0);
#else
  std::uint64_t mask = 0;
  for (int i = 0; i < 64; ++i) mask |= std::uint64_t{bytes[i] == 0xFF} << i;
  return mask;
#endif
}

// A place from `at` on, before which no marker starts.
inline const std::uint8_t* pass_stuffed(const std::uint8_t* at, const std::uint8_t* end) {
  using Sixteen [[gnu::vector_size(16)]] = std::int8_t;
  for (; end - at > 64; at += 64) {
    Sixteen codes = {};
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) {
      Sixteen first;
      Sixteen second;
      std::memcpy(&first, at + i, 16);
      std::memcpy(&second, at + i + 1, 16);
      codes |= (first == -1) & second;
    }
    std::uint64_t halves[2];
    std::memcpy(halves, &codes, 16);
    if ((halves[0] | halves[1]) != 0) break;
  }
  return at;
}

// Copies bytes without their stuffed zeros, and moves both pointers on. It looks at the byte before
// `from` too, may stop just after an FF, and may write 128 bytes past where `to` ends up.
inline void copy_unstuffed(const std::uint8_t*& from, const std::uint8_t* end, std::uint8_t*& to) {
  const std::uint8_t* in = from;
  std::uint8_t* out = to;
  while (end - in >= 128) {
    const std::uint64_t after_ff = ff_mask(in - 1);
    const unsigned dropped = after_ff != 0 ? 1 : 0;
    const int first = __builtin_ctzll(after_ff | std::uint64_t{1} << 63);
    if (in[first] * dropped != 0) break;
    std::memcpy(out, in, 64);
    if (__builtin_expect((after_ff & (after_ff - 1)) != 0, 0)) {
      in += first + 1;
      out += first;
      continue;
    }
    std::memcpy(out + first, in + first + dropped, 64);
    in += 64;
    out += 64 - dropped;
  }
  from = in;
  to = out;
}

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
