// The filter loop for plain NEON, where a lane holds four taps.
//
// One 32-bit multiply-add takes the whole weight, and costs what two 16-bit ones would. It keeps
// one pipe busy, so the others have time to mask each tap out of its lane.

struct WordFilter {
  static constexpr int alignment = 1;
  static constexpr int depth = 4;

  static HWY_INLINE void encode(const RawBlock& block) {
    for (std::ptrdiff_t t = 0; t < block.taps; ++t)
      vst1q_s32(block.values + 4 * t, vld1q_s32(block.raw + 4 * t));
  }

  // Filters 16 * Blocks lanes.
  template <int Blocks>
  static HWY_INLINE void filter_lanes(InRows lines, Taps taps, const std::int32_t* weights,
                                      std::uint8_t* out) {
    const int32x4_t byte = vdupq_n_s32(255);
    int32x4_t sums[4 * Blocks];
    const std::uint8_t* at = lines.data + taps.begin;
    int32x4_t weight = vld1q_dup_s32(weights);
#pragma GCC unroll 12
    for (int i = 0; i < 4 * Blocks; ++i) {
      sums[i] = vmulq_s32(vandq_s32(vreinterpretq_s32_u8(vld1q_u8(at + 16 * i)), byte), weight);
    }
    for (int tap = taps.begin + 1; tap < taps.end; ++tap) {
      at = lines[tap >> 2] + (tap & 3);
      weight = vld1q_dup_s32(weights += weight_block);
#pragma GCC unroll 12
      for (int i = 0; i < 4 * Blocks; ++i) {
        sums[i] = vmlaq_s32(sums[i], vandq_s32(vreinterpretq_s32_u8(vld1q_u8(at + 16 * i)), byte),
                            weight);
      }
    }
#pragma GCC unroll 3
    for (int i = 0; i < 4 * Blocks; i += 4) {
      const int16x8_t left =
          vuzp2q_s16(vreinterpretq_s16_s32(sums[i]), vreinterpretq_s16_s32(sums[i + 1]));
      const int16x8_t right =
          vuzp2q_s16(vreinterpretq_s16_s32(sums[i + 2]), vreinterpretq_s16_s32(sums[i + 3]));
      vst1q_u8(out + 4 * i, vqrshrun_high_n_s16(vqrshrun_n_s16(left, weight_bits - 16), right,
                                                weight_bits - 16));
    }
  }

  static HWY_INLINE void run(Output output, std::uintptr_t& /*hint*/) {
    const auto& [lines, taps, block, slot, bias, lanes, out] = output;
    std::ptrdiff_t x = 0;
    for (; x + 48 <= lanes; x += 48)
      filter_lanes<3>({lines.data + 4 * x, lines.stride}, taps, block + slot, out + x);
    for (; x < lanes; x += 16)
      filter_lanes<1>({lines.data + 4 * x, lines.stride}, taps, block + slot, out + x);
  }
};
