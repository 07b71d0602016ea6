// The block kernels in plain C++.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/block_kernels.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg::portable {

struct RowOrder {
  std::uint8_t slots[64] = {};

  constexpr RowOrder() {
    for (std::uint8_t i = 0; i < 64; ++i) slots[i] = i;
  }
};
inline constexpr RowOrder row_order;

inline void decode(CoefficientLanes& lanes, const std::uint8_t* stream) { lanes.run(stream); }
inline void skim(SkimLanes& lanes) { lanes.run(); }

// Down the columns of `in`, into the rows of `out`. The weights of an output add up to less than
// 2^16, so no sum overflows.
template <int Shift>
void idct_pass(const std::int16_t* in, std::int16_t* out) {
  int sums[8][8];
  for (int x = 0; x < 8; ++x) {
    const auto at = [&](int y) { return int{in[8 * y + x]}; };
    const int sum = 8192 * (at(0) + at(4)) + (1 << (Shift - 1));
    const int difference = 8192 * (at(0) - at(4)) + (1 << (Shift - 1));
    const int outer = idct_even[0][0] * at(2) + idct_even[0][1] * at(6);
    const int inner = idct_even[1][0] * at(2) + idct_even[1][1] * at(6);
    const int even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const std::int16_t* weights = idct_odd[i];
      const int odd =
          weights[0] * at(1) + weights[1] * at(3) + weights[2] * at(5) + weights[3] * at(7);
      sums[i][x] = even[i] + odd;
      sums[7 - i][x] = even[i] - odd;
    }
  }
  for (int y = 0; y < 8; ++y) {
    for (int x = 0; x < 8; ++x) {
      out[8 * x + y] = static_cast<std::int16_t>(std::clamp(sums[y][x] >> Shift, -32768, 32767));
    }
  }
}

inline std::uint8_t to_byte(int value) {
  return static_cast<std::uint8_t>(std::clamp(value, 0, 255));
}

inline bool idct(const IdctJob& job) {
  int samples = 0;
  for (int b = 0; b < job.count; ++b) {
    std::int16_t* const coefficients = job.blocks + b * job.block_step;
    std::uint8_t* const out = job.out + b * job.out_step;
    int any = 0;
    for (int i = 1; i < 64; ++i) any |= coefficients[i];
    if (any == 0) {
      samples |= fill_flat_block(job, coefficients, out);
      continue;
    }
    std::int16_t block[64];
    for (int i = 0; i < 64; ++i)
      block[i] = static_cast<std::int16_t>(coefficients[i] * job.quantizers[i]);
    std::fill_n(coefficients, 64, std::int16_t{0});
    idct_pass<idct_first_shift>(block, block);
    idct_pass<idct_second_shift>(block, block);
    std::uint8_t bytes[64];
    for (int i = 0; i < 64; ++i) {
      samples |= block[i] + 512;
      bytes[i] = to_byte(block[i] + 128);
    }
    for (int y = 0; y < 8; ++y) std::copy_n(bytes + 8 * y, 8, out + y * job.out_stride);
  }
  return samples >> 10 == 0;
}

inline void upsample(const UpsampleJob& given) {
  const UpsampleJob job = given;  // which no store can change
  const auto sum = [&](int i) { return 3 * job.nearer[i] + job.farther[i]; };
  for (int i = 0; i < job.count; ++i) {
    const int left = 3 * sum(i) + sum(i - 1) + job.left_bias;
    const int right = 3 * sum(i) + sum(i + 1) + job.right_bias;
    job.out[2 * i] = static_cast<std::uint8_t>(left >> 4);
    job.out[2 * i + 1] = static_cast<std::uint8_t>(right >> 4);
  }
}

// JFIF's weights, in libjpeg's 16 fractional bits.
inline void colour(const ColourJob& given) {
  const ColourJob job = given;
  for (int x = 0; x < job.count; ++x) {
    const int y = job.y[x];
    const int cb = job.cb[x] - 128;
    const int cr = job.cr[x] - 128;
    job.out[3 * x] = to_byte(y + ((91881 * cr + 32768) >> 16));
    job.out[3 * x + 1] = to_byte(y + ((-22554 * cb - 46802 * cr + 32768) >> 16));
    job.out[3 * x + 2] = to_byte(y + ((116130 * cb + 32768) >> 16));
  }
}

inline BlockKernels kernels() { return {row_order.slots, decode, skim, idct, upsample, colour}; }

}  // namespace detail::jpeg::portable
LANEFEED_END_NAMESPACE
