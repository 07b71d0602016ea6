// The weights that the dot-product loops read, on NEON and SVE. See filter_dot_inl.hpp.

struct ByteWeights {
  static constexpr int alignment = 4;

  // For each line and output, 16 bytes: four low, four middle, four high, four unused.
  static HWY_INLINE void encode(const std::int32_t* raw, int taps, std::int32_t* values,
                                std::int32_t* bias) {
    const int32x4_t signs = vdupq_n_s32(0x808080);
    int32x4_t sum = vdupq_n_s32(1 << (weight_bits - 1 - 7));
    for (std::ptrdiff_t t = 0; t < taps; t += 4) {
      uint8x16x4_t digits;
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const int32x4_t weight = vld1q_s32(raw + 4 * (t + i));
        sum = vaddq_s32(sum, weight);
        digits.val[i] = vreinterpretq_u8_s32(veorq_s32(vaddq_s32(weight, signs), signs));
      }
      vst4q_u8(reinterpret_cast<std::uint8_t*>(values + 4 * t), digits);
    }
    sum = vshlq_n_s32(sum, 7);
    vst1q_s32(bias, vdupq_laneq_s32(sum, 0));
    vst1q_s32(bias + 4, vdupq_laneq_s32(sum, 1));
    vst1q_s32(bias + 8, vdupq_laneq_s32(sum, 2));
    vst1q_s32(bias + 12, vdupq_laneq_s32(sum, 3));
  }
};
