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

// The Huffman stage stores a block's left half, and then its right. A vector has two half rows, so
// the first two have all that a smooth block does.
struct HalvesOrder {
  std::uint8_t slots[64] = {};

  constexpr HalvesOrder() {
    for (int i = 0; i < 64; ++i)
      slots[i] = static_cast<std::uint8_t>(i % 8 / 4 * 32 + i / 8 * 4 + i % 4);
  }
};
inline constexpr HalvesOrder halves_order;

template <int Lane>
LANEFEED_ALWAYS_INLINE int32x4_t times(int16x4_t in, int16x8_t lanes) {
  return vmull_laneq_s16(in, lanes, Lane);
}

template <int Lane>
LANEFEED_ALWAYS_INLINE int32x4_t plus_times(int32x4_t sum, int16x4_t in, int16x8_t lanes) {
  return vmlal_laneq_s16(sum, in, lanes, Lane);
}

// The weights of the first pass, to be taken one lane at a time.
struct ColumnWeights {
  int16x8_t even;
  int16x8x2_t odd;
};

// The odd rows are the upper halves of `in`.
template <bool Smooth, int First>
LANEFEED_ALWAYS_INLINE int32x4_t odd_sum(const int16x8_t* in, int16x8_t weights) {
  int32x4_t sum = vmull_high_laneq_s16(in[0], weights, First);
  sum = vmlal_high_laneq_s16(sum, in[1], weights, First + 1);
  if (Smooth) return sum;
  sum = vmlal_high_laneq_s16(sum, in[2], weights, First + 2);
  return vmlal_high_laneq_s16(sum, in[3], weights, First + 3);
}

// Down the four columns of one half. `Smooth` says that its last four rows are zero.
template <bool Smooth>
LANEFEED_ALWAYS_INLINE void column_pass(const ColumnWeights& weights, int16x8_t* rows) {
  // Shifts do the work of the even part's 8192, since multipliers are what the IDCT runs short of.
  int32x4_t sum = vshll_n_s16(vget_low_s16(rows[0]), 13);
  int32x4_t difference = sum;
  int32x4_t outer = times<0>(vget_low_s16(rows[1]), weights.even);
  int32x4_t inner = times<2>(vget_low_s16(rows[1]), weights.even);
  if (!Smooth) {
    const int32x4_t fourth = vshll_n_s16(vget_low_s16(rows[2]), 13);
    sum = vaddq_s32(sum, fourth);
    difference = vsubq_s32(difference, fourth);
    outer = plus_times<1>(outer, vget_low_s16(rows[3]), weights.even);
    inner = plus_times<3>(inner, vget_low_s16(rows[3]), weights.even);
  }
  const int32x4_t even[4] = {vaddq_s32(sum, outer), vaddq_s32(difference, inner),
                             vsubq_s32(difference, inner), vsubq_s32(sum, outer)};
  const int32x4_t odd[4] = {
      odd_sum<Smooth, 0>(rows, weights.odd.val[0]), odd_sum<Smooth, 4>(rows, weights.odd.val[0]),
      odd_sum<Smooth, 0>(rows, weights.odd.val[1]), odd_sum<Smooth, 4>(rows, weights.odd.val[1])};
  const auto round = [](int32x4_t first, int32x4_t second) {
    return vqrshrn_high_n_s32(vqrshrn_n_s32(first, idct_first_shift), second, idct_first_shift);
  };
  rows[0] = round(vaddq_s32(even[0], odd[0]), vaddq_s32(even[1], odd[1]));
  rows[1] = round(vaddq_s32(even[2], odd[2]), vaddq_s32(even[3], odd[3]));
  rows[2] = round(vsubq_s32(even[3], odd[3]), vsubq_s32(even[2], odd[2]));
  rows[3] = round(vsubq_s32(even[1], odd[1]), vsubq_s32(even[0], odd[0]));
}

// The second pass multiplies a vector of weights by each of a row's lanes, and so needs no
// transposition. A vector has what inputs 2i and 2i + 1 give to outputs 0 to 3.
struct RowWeights {
  std::int16_t pairs[4][8] = {};

  constexpr RowWeights() {
    for (int i = 0; i < 4; ++i) {
      const int side = i % 3 == 0 ? 0 : 1;
      const int sign = i < 2 ? 1 : -1;
      pairs[0][i] = 8192;
      pairs[1][i] = static_cast<std::int16_t>(sign * idct_even[side][0]);
      pairs[2][i] = static_cast<std::int16_t>(side == 0 ? 8192 : -8192);
      pairs[3][i] = static_cast<std::int16_t>(sign * idct_even[side][1]);
      for (int pair = 0; pair < 4; ++pair) pairs[pair][4 + i] = idct_odd[i][pair];
    }
  }
};
inline constexpr RowWeights row_weights;

// The row that starts at lane `First` of both halves. It gives samples 0, 1, 2, 3, 7, 6, 5 and 4,
// with two bits of fraction. `Smooth` says that the right half is zero.
template <bool Smooth, int First>
LANEFEED_ALWAYS_INLINE int16x8_t row_pass(const int16x8_t* weights, int16x8_t left,
                                          int16x8_t right) {
  int32x4_t even = times<First>(vget_low_s16(weights[0]), left);
  int32x4_t odd = vmull_high_laneq_s16(weights[0], left, First + 1);
  even = plus_times<First + 2>(even, vget_low_s16(weights[1]), left);
  odd = vmlal_high_laneq_s16(odd, weights[1], left, First + 3);
  if (!Smooth) {
    even = plus_times<First>(even, vget_low_s16(weights[2]), right);
    odd = vmlal_high_laneq_s16(odd, weights[2], right, First + 1);
    even = plus_times<First + 2>(even, vget_low_s16(weights[3]), right);
    odd = vmlal_high_laneq_s16(odd, weights[3], right, First + 3);
  }
  return vsubhn_high_s32(vaddhn_s32(even, odd), even, odd);
}

// Without this, GCC interleaves all of a block's work, and runs out of the 16 registers that a lane
// can be taken from.
LANEFEED_ALWAYS_INLINE void keep_order() { asm volatile(""); }

// `halves` is dequantized. Any sample out of range sets one of the upper four bits in `excess`.
template <bool Smooth>
LANEFEED_ALWAYS_INLINE void transform(const ColumnWeights& down, const int16x8_t* along,
                                      int16x8_t* halves, std::uint8_t* out, std::ptrdiff_t stride,
                                      uint8x16_t& excess) {
  // This adds 128.5 to each sample.
  halves[0] = vaddq_s16(halves[0], int16x8_t{1028});
  column_pass<Smooth>(down, halves);
  keep_order();
  if (!Smooth) column_pass<false>(down, halves + 4);
  keep_order();
  const uint8x16_t in_order = {0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12};
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    const int16x8_t upper = row_pass<Smooth, 0>(along, halves[i], halves[4 + i]);
    const int16x8_t lower = row_pass<Smooth, 4>(along, halves[i], halves[4 + i]);
    // The high byte of a regular sample is from -6 to 9.
    const uint8x16_t high = vuzp2q_u8(vreinterpretq_u8_s16(upper), vreinterpretq_u8_s16(lower));
    excess = vorrq_u8(excess, vaddq_u8(high, vdupq_n_u8(6)));
    const uint8x16_t bytes =
        vqtbl1q_u8(vqshrun_high_n_s16(vqshrun_n_s16(upper, 2), lower, 2), in_order);
    vst1_u8(out + 2 * i * stride, vget_low_u8(bytes));
    vst1q_lane_u64(reinterpret_cast<std::uint64_t*>(out + (2 * i + 1) * stride),
                   vreinterpretq_u64_u8(bytes), 1);
    keep_order();
  }
}

LANEFEED_ALWAYS_INLINE bool is_zero(int16x8_t lanes) {
  const uint32x4_t words = vreinterpretq_u32_s16(lanes);
  return vgetq_lane_u64(vreinterpretq_u64_u32(vpmaxq_u32(words, words)), 0) == 0;
}

inline bool idct(const IdctJob& given) {
  const IdctJob job = given;  // which no store can change
  const ColumnWeights down = {{idct_even[0][0], idct_even[0][1], idct_even[1][0], idct_even[1][1]},
                              vld1q_s16_x2(&idct_odd[0][0])};
  const int16x8_t along[4] = {vld1q_s16(row_weights.pairs[0]), vld1q_s16(row_weights.pairs[1]),
                              vld1q_s16(row_weights.pairs[2]), vld1q_s16(row_weights.pairs[3])};
  uint8x16_t excess = vdupq_n_u8(0);
  int flat_samples = 0;
  for (int b = 0; b < job.count; ++b) {
    std::int16_t* const block = job.blocks + b * job.block_step;
    std::uint8_t* const out = job.out + b * job.out_step;
    int16x8_t halves[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) halves[i] = vld1q_s16(block + 8 * i);
    const auto dequantize = [&](int vectors) {
#pragma GCC unroll 8
      for (int i = 0; i < vectors; ++i) {
        halves[i] = vmulq_s16(halves[i], vld1q_s16(job.quantizers + 8 * i));
        vst1q_s16(block + 8 * i, vdupq_n_s16(0));
      }
    };
    if (!is_zero((halves[2] | halves[3]) | (halves[4] | halves[5]) | (halves[6] | halves[7]))) {
      dequantize(8);
      transform<false>(down, along, halves, out, job.out_stride, excess);
    } else if (!is_zero(vextq_s16(halves[0], halves[1], 1) | halves[1])) {
      dequantize(2);
      transform<true>(down, along, halves, out, job.out_stride, excess);
    } else {
      flat_samples |= fill_flat_block(job, block, out);
    }
  }
  return flat_samples >> 10 == 0 && vmaxvq_u8(excess) < 16;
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

// What eight pixels' chroma adds to their luma. It is centred and doubled, so that the weights fit.
LANEFEED_ALWAYS_INLINE int16x8x3_t chroma_terms(int16x8_t cb, int16x8_t cr) {
  const int16x8_t weights = {-22554 / 2, -46802 / 2};
  const int32x4_t low =
      plus_times<1>(times<0>(vget_low_s16(cb), weights), vget_low_s16(cr), weights);
  const int32x4_t high = vmlal_high_laneq_s16(vmull_high_laneq_s16(cb, weights, 0), cr, weights, 1);
  // Red's and blue's weights round alike in 14 bits.
  return {{vqrdmulhq_n_s16(cr, 22971), vrshrn_high_n_s32(vrshrn_n_s32(low, 16), high, 16),
           vqrdmulhq_n_s16(cb, 29033)}};
}

inline void colour(const ColourJob& given) {
  const ColourJob job = given;
  const auto centred = [](const std::uint8_t* chroma) {
    return vreinterpretq_s8_u8(veorq_u8(vld1q_u8(chroma), vdupq_n_u8(128)));
  };
  for (int x = 0; x < job.count; x += 16) {
    const uint8x16_t y = vld1q_u8(job.y + x);
    const int8x16_t cb = centred(job.cb + x);
    const int8x16_t cr = centred(job.cr + x);
    const int16x8x3_t low =
        chroma_terms(vshll_n_s8(vget_low_s8(cb), 1), vshll_n_s8(vget_low_s8(cr), 1));
    const int16x8x3_t high = chroma_terms(vshll_high_n_s8(cb, 1), vshll_high_n_s8(cr, 1));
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
  return {halves_order.slots, portable::decode, portable::skim, idct, upsample, colour};
}

}  // namespace detail::jpeg::neon
LANEFEED_END_NAMESPACE

#endif
