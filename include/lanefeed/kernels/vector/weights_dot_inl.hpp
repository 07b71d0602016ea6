// The weights that the dot-product loops read, on NEON and SVE. See digits_dot_inl.hpp.
//
// Signed: a weight is three signed bytes, and pixels have had 128 subtracted. The sum starts at a
// bias that puts the 128 back and holds the half for rounding.
// Unsigned, for filters with no negative weight: four times the weight is three unsigned bytes, so
// that the result is a whole byte of the sum, and needs no clamping. A weight of one does not fit,
// but the next below it rounds to the same results.

template <bool Signed>
struct ByteWeights {
  static constexpr int alignment = 1;

  static HWY_INLINE uint8x16_t digits_of(int32x4_t weight) {
    const int32x4_t signs = vdupq_n_s32(0x808080);
    const int32x4_t most = vdupq_n_s32((1 << weight_bits) - 1);
    return vreinterpretq_u8_s32(Signed ? veorq_s32(vaddq_s32(weight, signs), signs)
                                       : vshlq_n_s32(vminq_s32(weight, most), 24 - weight_bits));
  }

  static HWY_INLINE void zip(uint8x16_t a, uint8x16_t b, uint16x8_t& left, uint16x8_t& right) {
    left = vreinterpretq_u16_u8(vzip1q_u8(a, b));
    right = vreinterpretq_u16_u8(vzip2q_u8(a, b));
  }

  // For each line and output, 16 bytes: four low, four middle, four high, four unused. Each tap is
  // shifted to its place in its line, which takes one line more than the taps would fill.
  static HWY_INLINE void encode(const RawBlock& block) {
    int32x4_t sum = vdupq_n_s32(1 << (weight_bits - 1 - 7));
    const int32x4_t bits = vshlq_n_s32(vandq_s32(vld1q_s32(block.begin), vdupq_n_s32(3)), 3);
    const int32x4_t shift[4] = {vdupq_laneq_s32(bits, 0), vdupq_laneq_s32(bits, 1),
                                vdupq_laneq_s32(bits, 2), vdupq_laneq_s32(bits, 3)};
    uint32x4_t spilt[4] = {};
    auto* out = reinterpret_cast<std::uint32_t*>(block.values);
    for (std::ptrdiff_t t = 0; t < block.taps; t += 4, out += 16) {
      uint8x16_t digits[4];
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const int32x4_t weight = vld1q_s32(block.raw + 4 * (t + i));
        sum = vaddq_s32(sum, weight);
        digits[i] = digits_of(weight);
      }
      uint16x8_t pairs[2][2];
      zip(digits[0], digits[1], pairs[0][0], pairs[1][0]);
      zip(digits[2], digits[3], pairs[0][1], pairs[1][1]);
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < 4; ++i) {
        const uint16x8_t* two = pairs[i / 2];
        const uint32x4_t words = vreinterpretq_u32_u16(i % 2 == 0 ? vzip1q_u16(two[0], two[1])
                                                                  : vzip2q_u16(two[0], two[1]));
        vst1q_u32(out + 4 * i, vorrq_u32(vshlq_u32(words, shift[i]), spilt[i]));
        spilt[i] = vshlq_u32(words, vsubq_s32(shift[i], vdupq_n_s32(32)));
      }
    }
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < 4; ++i) vst1q_u32(out + 4 * i, spilt[i]);
    if constexpr (!Signed) return;
    sum = vshlq_n_s32(sum, 7);
    vst1q_s32(block.bias, vdupq_laneq_s32(sum, 0));
    vst1q_s32(block.bias + 4, vdupq_laneq_s32(sum, 1));
    vst1q_s32(block.bias + 8, vdupq_laneq_s32(sum, 2));
    vst1q_s32(block.bias + 12, vdupq_laneq_s32(sum, 3));
  }
};
