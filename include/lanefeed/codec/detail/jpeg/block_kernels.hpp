// The inner loops that differ by instruction set, and the arithmetic that they share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/detail/jpeg/coefficient_lanes.hpp"
#include "lanefeed/codec/detail/jpeg/skim_lanes.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// libjpeg's accurate IDCT is Loeffler, Ligtenberg and Moschytz's, with 13-bit constants. It rounds
// only at the end of each pass, so multiplying its factors out changes no bit. Output i of a pass
// is even[i] + odd[i], and output 7 - i is even[i] - odd[i].
//
// even[0], even[3] = 8192 (in0 + in4) +- (in2, in6) . idct_even[0]
// even[1], even[2] = 8192 (in0 - in4) +- (in2, in6) . idct_even[1]
inline constexpr std::int16_t idct_even[2][2] = {{10703, 4433}, {4433, -10704}};
// odd[i] = (in1, in3, in5, in7) . idct_odd[i]
inline constexpr std::int16_t idct_odd[4][4] = {{11363, 9633, 6437, 2260},
                                                {9633, -2259, -11362, -6436},
                                                {6437, -11362, 2261, 9633},
                                                {2260, -6436, 9633, -11363}};
// The bits that the pass down the columns, and then the pass along the rows, round away.
inline constexpr int idct_first_shift = 11;
inline constexpr int idct_second_shift = 18;

// Blocks of one component, to become 8x8 samples each. They are left zeroed, for the next ones.
//
// The caller has checked their dequantized coefficients. The first pass saturates at 16 bits, which
// can only happen in an irregular block, and leaves some sample out of range.
struct IdctJob {
  // Both in the order of `BlockKernels::slots`, and aligned to 32 bytes.
  std::int16_t* blocks;
  const std::int16_t* quantizers;
  // From 1 to CoefficientLanes::chunk_blocks.
  int count;
  std::ptrdiff_t block_step;
  std::uint8_t* out;
  std::ptrdiff_t out_step;
  std::ptrdiff_t out_stride;
};

// What the IDCT makes of a block that has only its DC value. Gives the sample, with 512 added.
LANEFEED_ALWAYS_INLINE int fill_flat_block(const IdctJob& job, std::int16_t* block,
                                           std::uint8_t* out) {
  const int sample = (*block * *job.quantizers + 4) >> 3;
  *block = 0;
  const std::uint64_t row =
      0x0101010101010101U * static_cast<unsigned>(std::clamp(sample + 128, 0, 255));
#pragma GCC unroll 8
  for (int y = 0; y < 8; ++y) std::memcpy(out + y * job.out_stride, &row, 8);
  return sample + 512;
}

// A row of chroma, to be doubled in width by libjpeg's triangle filter.
//
// With s[i] = 3 nearer[i] + farther[i], which it reads from -1 to `count`:
//   out[2i] = (3 s[i] + s[i - 1] + left_bias) / 16
//   out[2i + 1] = (3 s[i] + s[i + 1] + right_bias) / 16
struct UpsampleJob {
  const std::uint8_t* nearer;
  const std::uint8_t* farther;
  int count;
  std::uint16_t left_bias;
  std::uint16_t right_bias;
  std::uint8_t* out;
};

// A row of YCbCr, to become RGB.
struct ColourJob {
  const std::uint8_t* y;
  const std::uint8_t* cb;
  const std::uint8_t* cr;
  int count;
  std::uint8_t* out;
};

// Kernels may read and write as if `count` were rounded up to a multiple of this.
inline constexpr int row_granule = 32;

struct BlockKernels {
  // Where `idct` wants each of a block's coefficients, given row by row. The first stays first.
  const std::uint8_t* slots;
  void (*decode)(CoefficientLanes& lanes, const std::uint8_t* stream);
  void (*skim)(SkimLanes& lanes);
  // False if a sample is out of the regular range.
  bool (*idct)(const IdctJob& job);
  void (*upsample)(const UpsampleJob& job);
  void (*colour)(const ColourJob& job);
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
