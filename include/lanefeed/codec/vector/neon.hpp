// The block kernels for NEON.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/portable.hpp"
#include "lanefeed/simd/detail/targets.hpp"

#if LANEFEED_BUILD_NEON

#include <arm_neon.h>

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg::neon {

// Eight lanes of 32 bits.
struct Wide {
  int32x4_t low;
  int32x4_t high;
};

LANEFEED_ALWAYS_INLINE Wide operator+(Wide a, Wide b) {
  return {vaddq_s32(a.low, b.low), vaddq_s32(a.high, b.high)};
}

LANEFEED_ALWAYS_INLINE Wide operator-(Wide a, Wide b) {
  return {vsubq_s32(a.low, b.low), vsubq_s32(a.high, b.high)};
}

template <int Lane>
LANEFEED_ALWAYS_INLINE Wide multiply(int16x8_t in, int16x8_t weights) {
  return {vmull_laneq_s16(vget_low_s16(in), weights, Lane),
          vmull_high_laneq_s16(in, weights, Lane)};
}

template <int Lane>
LANEFEED_ALWAYS_INLINE Wide multiply_add(Wide sum, int16x8_t in, int16x8_t weights) {
  return {vmlal_laneq_s16(sum.low, vget_low_s16(in), weights, Lane),
          vmlal_high_laneq_s16(sum.high, in, weights, Lane)};
}

template <int First>
LANEFEED_ALWAYS_INLINE Wide odd_sum(const int16x8_t* in, int16x8_t weights) {
  const Wide two = multiply_add<First + 1>(multiply<First>(in[1], weights), in[3], weights);
  return multiply_add<First + 3>(multiply_add<First + 2>(two, in[5], weights), in[7], weights);
}

// Shifts do the work of the even part's 8192, since multipliers are what the IDCT runs short of.
LANEFEED_ALWAYS_INLINE Wide times_8192(int16x8_t in) {
  return {vshll_n_s16(vget_low_s16(in), 13), vshll_high_n_s16(in, 13)};
}

LANEFEED_ALWAYS_INLINE void idct_sums(const int16x8_t* in, Wide* even, Wide* odd) {
  const int16x8_t weights = {idct_even[0][0], idct_even[0][1], idct_even[1][0], idct_even[1][1]};
  const Wide sum = times_8192(in[0]) + times_8192(in[4]);
  const Wide difference = times_8192(in[0]) - times_8192(in[4]);
  const Wide outer = multiply_add<1>(multiply<0>(in[2], weights), in[6], weights);
  const Wide inner = multiply_add<3>(multiply<2>(in[2], weights), in[6], weights);
  even[0] = sum + outer;
  even[1] = difference + inner;
  even[2] = difference - inner;
  even[3] = sum - outer;
  const int16x8x2_t odd_weights = vld1q_s16_x2(&idct_odd[0][0]);
  odd[0] = odd_sum<0>(in, odd_weights.val[0]);
  odd[1] = odd_sum<4>(in, odd_weights.val[0]);
  odd[2] = odd_sum<0>(in, odd_weights.val[1]);
  odd[3] = odd_sum<4>(in, odd_weights.val[1]);
}

LANEFEED_ALWAYS_INLINE int16x8_t round_first_pass(Wide sum) {
  return vqrshrn_high_n_s32(vqrshrn_n_s32(sum.low, idct_first_shift), sum.high, idct_first_shift);
}

// Three perfect shuffles transpose 8x8.
LANEFEED_ALWAYS_INLINE void shuffle(const int16x8_t* in, int16x8_t* out) {
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    out[2 * i] = vzip1q_s16(in[i], in[i + 4]);
    out[2 * i + 1] = vzip2q_s16(in[i], in[i + 4]);
  }
}

LANEFEED_ALWAYS_INLINE void shuffle(const uint8x16_t* in, uint8x16_t* out) {
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) {
    out[2 * i] = vzip1q_u8(in[i], in[i + 2]);
    out[2 * i + 1] = vzip2q_u8(in[i], in[i + 2]);
  }
}

inline bool idct(const IdctJob& given) {
  const IdctJob job = given;  // which no store can change
  int16x8_t products = vdupq_n_s16(0);
  int16x8_t samples = vdupq_n_s16(0);
  for (int b = 0; b < job.count; ++b) {
    int16x8_t rows[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      const int16x8_t coefficients = vld1q_s16(job.blocks + b * job.block_step + 8 * i);
      const int16x8_t quantizers = vld1q_s16(job.quantizers + 8 * i);
      rows[i] = vmulq_s16(coefficients, quantizers);
      // (product + 16384) >> 15
      products = vorrq_s16(products, vqrdmulhq_s16(coefficients, quantizers));
    }
    Wide even[4];
    Wide odd[4];
    idct_sums(rows, even, odd);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      rows[i] = round_first_pass(even[i] + odd[i]);
      rows[7 - i] = round_first_pass(even[i] - odd[i]);
    }
    int16x8_t columns[8];
    shuffle(rows, columns);
    shuffle(columns, rows);
    shuffle(rows, columns);

    // This adds 128.5 to each sample. If it saturates, the block is irregular all the same.
    columns[0] = vqaddq_s16(columns[0], vdupq_n_s16(257 << (idct_second_shift - 14)));
    idct_sums(columns, even, odd);
    // Samples with two bits of fraction.
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      columns[i] = vaddhn_high_s32(vaddhn_s32(even[i].low, odd[i].low), even[i].high, odd[i].high);
      columns[7 - i] =
          vsubhn_high_s32(vsubhn_s32(even[i].low, odd[i].low), even[i].high, odd[i].high);
    }
#pragma GCC unroll 8
    for (const int16x8_t column : columns) {
      samples = vorrq_s16(samples, vaddq_s16(column, vdupq_n_s16(4 * (512 - 128))));
    }
    uint8x16_t bytes[4];
    uint8x16_t turned[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      bytes[i] = vqshrun_high_n_s16(vqshrun_n_s16(columns[2 * i], 2), columns[2 * i + 1], 2);
    }
    shuffle(bytes, turned);
    shuffle(turned, bytes);
    shuffle(bytes, turned);
    std::uint8_t* const to = job.out + b * job.out_step;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      vst1_u8(to + 2 * i * job.out_stride, vget_low_u8(turned[i]));
      vst1_u8(to + (2 * i + 1) * job.out_stride, vget_high_u8(turned[i]));
    }
  }
  return vmaxvq_u16(vreinterpretq_u16_s16(vorrq_s16(products, vshrq_n_s16(samples, 12)))) == 0;
}

inline void upsample(const UpsampleJob& given) {
  const UpsampleJob job = given;
  const auto sums = [&](int i) {
    const uint8x8_t nearer = vld1_u8(job.nearer + i);
    return vaddq_u16(vaddl_u8(nearer, vld1_u8(job.farther + i)), vshll_n_u8(nearer, 1));
  };
  const uint16x8_t left_bias = vdupq_n_u16(job.left_bias);
  const uint16x8_t right_bias = vdupq_n_u16(job.right_bias);
  uint16x8_t before = vdupq_n_u16(static_cast<std::uint16_t>(3 * job.nearer[-1] + job.farther[-1]));
  uint16x8_t here = sums(0);
  for (int i = 0; i < job.count; i += 8) {
    const uint16x8_t after = sums(i + 8);
    const uint16x8_t own = vmulq_n_u16(here, 3);
    const uint16x8_t left = vaddq_u16(vaddq_u16(own, left_bias), vextq_u16(before, here, 7));
    const uint16x8_t right = vaddq_u16(vaddq_u16(own, right_bias), vextq_u16(here, after, 1));
    // The low byte of each lane becomes left / 16, and the high one right / 16.
    const uint8x16_t both = vtrn2q_u8(vreinterpretq_u8_u16(vshlq_n_u16(left, 4)),
                                      vreinterpretq_u8_u16(vshlq_n_u16(right, 4)));
    vst1q_u8(job.out + 2 * i, both);
    before = here;
    here = after;
  }
}

// What eight pixels' chroma adds to their luma. Each weight is a whole number and a fraction.
LANEFEED_ALWAYS_INLINE int16x8x3_t chroma_terms(uint16x8_t blue, uint16x8_t red) {
  const int16x8_t cb = vreinterpretq_s16_u16(blue);
  const int16x8_t cr = vreinterpretq_s16_u16(red);
  const int16x8_t weights = {-22554, 18734};
  const Wide green = multiply_add<1>(multiply<0>(cb, weights), cr, weights);
  // Red's and blue's fractions round alike in 15 bits.
  return {{vaddq_s16(vqrdmulhq_n_s16(cr, 13173), cr),
           vsubq_s16(vrshrn_high_n_s32(vrshrn_n_s32(green.low, 16), green.high, 16), cr),
           vaddq_s16(vqrdmulhq_n_s16(cb, 25297), cb)}};
}

inline void colour(const ColourJob& given) {
  const ColourJob job = given;
  const uint8x16_t centre = vdupq_n_u8(128);
  for (int x = 0; x < job.count; x += 16) {
    const uint8x16_t y = vld1q_u8(job.y + x);
    const uint8x16_t cb = vld1q_u8(job.cb + x);
    const uint8x16_t cr = vld1q_u8(job.cr + x);
    const int16x8x3_t low = chroma_terms(vsubl_u8(vget_low_u8(cb), vget_low_u8(centre)),
                                         vsubl_u8(vget_low_u8(cr), vget_low_u8(centre)));
    const int16x8x3_t high = chroma_terms(vsubl_high_u8(cb, centre), vsubl_high_u8(cr, centre));
    const auto channel = [&](int c) {
      const uint16x8_t first = vaddw_u8(vreinterpretq_u16_s16(low.val[c]), vget_low_u8(y));
      const uint16x8_t second = vaddw_high_u8(vreinterpretq_u16_s16(high.val[c]), y);
      return vqmovun_high_s16(vqmovun_s16(vreinterpretq_s16_u16(first)),
                              vreinterpretq_s16_u16(second));
    };
    const uint8x16x3_t rgb = {{channel(0), channel(1), channel(2)}};
    vst3q_u8(job.out + 3 * x, rgb);
  }
}

inline BlockKernels kernels() {
  return {portable::row_order.slots, portable::decode, portable::skim, idct, upsample, colour};
}

}  // namespace detail::jpeg::neon
LANEFEED_END_NAMESPACE

#endif
