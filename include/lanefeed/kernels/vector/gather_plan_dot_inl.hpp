// Turns the weights of ByteWeights<false> into the Gathers that gather_dot_inl.hpp runs.
//
// A vector has a lane for each of four neighbouring output bytes. Its first gather starts at the
// leftmost of their taps, and each lane takes those of its next four that lie within 16 bytes.
// If any are left, a second gather does the same with them.

// The weights of a block of four outputs, with a lane for each.
struct BlockDigits {
  // `lines` is how many the block has, of at most three. The third is folded into the first.
  HWY_INLINE BlockDigits(const std::int32_t* values, int lines) {
    const int32x4x4_t first = vld4q_s32(values);
    const int32x4x4_t second = vld4q_s32(values + 16);
    const int32x4x4_t third = lines > 2 ? vld4q_s32(values + 32) : first;
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      digit[i] = {{vreinterpretq_u8_s32(vorrq_s32(first.val[i], third.val[i])),
                   vreinterpretq_u8_s32(second.val[i])}};
    }
  }

  uint8x16x2_t digit[3];
};

// For each byte of a block's outputs, which make a vector for each channel.
struct BlockBytes {
  HWY_INLINE explicit BlockBytes(int channels) {
    for (int byte = 0; byte < 4 * channels; ++byte) {
      output[byte] = 0x04040404 * (byte / channels);
      channel[byte] = byte % channels;
    }
  }

  std::int32_t output[16];  // where its output's lane starts, four times over
  std::int32_t channel[16];
};

// `Sets` is the gathers for each vector. Returns false if they are too few.
template <int Sets>
HWY_INLINE bool plan_sets(const Weights weights, int outputs, int channels, int row_bytes,
                          const Gathers& gathers) {
  const uint8x16_t places = vreinterpretq_u8_u32(vdupq_n_u32(0x03020100));
  const uint8x16_t low_bytes = {0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12};
  // From a tap's number in its output's lines to where BlockDigits has it.
  const uint8x16_t folded = {0, 1, 2, 3, 16, 17, 18, 19, 0, 1, 2, 3, 0, 0, 0, 0};
  const uint8x16_t steps = vmulq_u8(places, vdupq_n_u8(static_cast<std::uint8_t>(channels)));
  const uint32x4_t last_load = vdupq_n_u32(row_bytes - 16);
  const BlockBytes bytes(channels);
  Gather* gather = gathers.each;
  std::int32_t* from = gathers.from;
  for (int block = 0; block < outputs; block += weight_block) {
    const int32x4_t begin = vld1q_s32(weights.begin + block);
    const int32x4_t taps = vsubq_s32(vld1q_s32(weights.end + block), begin);
    const int most_taps = vmaxvq_s32(taps);
    if (most_taps > 4 * Sets) return false;
    const BlockDigits digits(weights.values + block / weight_block * weights.block_words,
                             Sets > 1 && most_taps > 4 ? 3 : 2);
    const uint8x16_t starts = vreinterpretq_u8_s32(vmulq_n_s32(begin, channels));
    const uint8x16_t skipped = vreinterpretq_u8_s32(vandq_s32(begin, vdupq_n_s32(3)));
    uint8x16_t left_over = vdupq_n_u8(0);
    for (std::ptrdiff_t v = 0; v < channels; ++v) {
      const uint8x16_t output = vreinterpretq_u8_s32(vld1q_s32(bytes.output + 4 * v));
      // Each lane's next tap: its byte in the row, its number in the lines, and how many are left.
      uint32x4_t at = vaddq_u32(vreinterpretq_u32_u8(vqtbl1q_u8(starts, vaddq_u8(output, places))),
                                vreinterpretq_u32_s32(vld1q_s32(bytes.channel + 4 * v)));
      uint8x16_t number = vaddq_u8(vqtbl1q_u8(skipped, output), places);
      uint8x16_t left = vqtbl1q_u8(vreinterpretq_u8_s32(taps), output);
#pragma GCC unroll 2
      for (int set = 0; set < Sets; ++set, ++gather, ++from) {
        // A lane with none left must not hold the others back.
        if (set > 0) at = vorrq_u32(at, vceqzq_u32(vreinterpretq_u32_u8(left)));
        const uint32x4_t load = vminq_u32(vdupq_n_u32(vminvq_u32(at)), last_load);
        const uint32x4_t within = vminq_u32(vsubq_u32(at, load), vdupq_n_u32(16));
        const uint8x16_t order =
            vaddq_u8(vqtbl1q_u8(vreinterpretq_u8_u32(within), low_bytes), steps);
        const uint8x16_t taken = vandq_u8(vcltq_u8(order, vdupq_n_u8(16)), vcltq_u8(places, left));
        const uint8x16_t weight = vornq_u8(vaddq_u8(vqtbl1q_u8(folded, number), output), taken);
        *from = static_cast<std::int32_t>(vgetq_lane_u32(load, 0));
        vst1q_u8(gather->order, order);
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i)
          vst1q_u8(gather->digits[i], vqtbl2q_u8(digits.digit[i], weight));
        uint32x4_t count = vdupq_n_u32(0);
        dot(count, vandq_u8(taken, vdupq_n_u8(1)), vdupq_n_u8(1));
        const uint8x16_t counts = vqtbl1q_u8(vreinterpretq_u8_u32(count), low_bytes);
        at = vmlaq_n_u32(at, count, channels);
        number = vaddq_u8(number, counts);
        left = vsubq_u8(left, counts);
      }
      left_over = vorrq_u8(left_over, left);
    }
    if (vmaxvq_u32(vreinterpretq_u32_u8(left_over)) != 0) return false;
  }
  // The loops take up to four vectors at a time.
  std::memset(gather, 0, sizeof(Gather) * 3 * Sets);
  std::memset(from, 0, sizeof *from * 3 * Sets);
  return true;
}

inline int plan_gathers(const Weights& weights, int outputs, int channels, int row_bytes,
                        const Gathers& gathers) {
  if (row_bytes < 16) return 0;
  if (plan_sets<1>(weights, outputs, channels, row_bytes, gathers)) return 1;
  return plan_sets<2>(weights, outputs, channels, row_bytes, gathers) ? 2 : 0;
}
