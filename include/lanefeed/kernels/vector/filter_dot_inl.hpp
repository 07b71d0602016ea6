// The filter loop for NEON with dot products, where a lane holds four taps.
//
// A weight is split into three signed bytes, and pixels have had 128 subtracted, so `sdot` does
// all the multiplying. The sum starts at a bias that puts the 128 back and holds the half for
// rounding. It goes through the low bytes, is shifted right by 8, goes through the middle ones,
// and so on: the bits that fall off can never reach the result.

// In assembly, since GCC's intrinsic wants an architecture level that clashes with many -mcpu
// flags.
template <int Digit>
HWY_INLINE void dot(int32x4_t& sum, int8x16_t taps, int8x16_t weights) {
  __asm__(LANEFEED_ALLOW_DOT "sdot %0.4s, %1.16b, %2.4b[%3]"
          : "+w"(sum)
          : "w"(taps), "w"(weights), "i"(Digit));
}

// A load each time, where a copy of a register would take a turn in a vector pipe.
HWY_INLINE int32x4_t fresh(const std::int32_t* from) {
  return *reinterpret_cast<const volatile int32x4_t*>(from);
}

HWY_INLINE int8x16_t load_signed(const void* from) {
  return vld1q_s8(static_cast<const std::int8_t*>(from));
}

struct DotFilter {
  static constexpr int depth = 4;

  static HWY_INLINE void store(const int32x4_t* sums, std::uint8_t* out) {
    const int16x8_t left =
        vuzp1q_s16(vreinterpretq_s16_s32(sums[0]), vreinterpretq_s16_s32(sums[1]));
    const int16x8_t right =
        vuzp1q_s16(vreinterpretq_s16_s32(sums[2]), vreinterpretq_s16_s32(sums[3]));
    vst1q_u8(out,
             vqshrun_high_n_s16(vqshrun_n_s16(left, weight_bits - 16), right, weight_bits - 16));
  }

  template <int Digit, int Lines>
  static HWY_INLINE void add_digit(int32x4_t (&sums)[4], const int8x16_t (&taps)[Lines][4],
                                   const int8x16_t (&held)[Lines]) {
#pragma GCC unroll 16
    for (int i = 0; i < 4 * Lines; ++i) {
      if (Digit > 0 && i < 4) sums[i] = vshrq_n_s32(sums[i], 8);
      dot<Digit>(sums[i & 3], taps[i >> 2][i & 3], held[i >> 2]);
    }
  }

  // Up to four lines: their taps stay in registers for all three digits.
  template <int Lines>
  static HWY_INLINE void few_lines(InRows lines, const std::int32_t* weights,
                                   const std::int32_t* bias, std::ptrdiff_t lanes,
                                   std::uint8_t* out) {
    int8x16_t held[Lines];
#pragma GCC unroll 4
    for (int i = 0; i < Lines; ++i) held[i] = load_signed(weights + 16 * i);
    for (const std::uint8_t* end = out + lanes; out != end; out += 16, lines.data += 64) {
      int8x16_t taps[Lines][4];
#pragma GCC unroll 16
      for (int i = 0; i < 4 * Lines; ++i)
        taps[i >> 2][i & 3] = load_signed(lines[i >> 2] + 16 * (i & 3));
      int32x4_t sums[4] = {fresh(bias), fresh(bias), fresh(bias), fresh(bias)};
      add_digit<0>(sums, taps, held);
      add_digit<1>(sums, taps, held);
      add_digit<2>(sums, taps, held);
      store(sums, out);
    }
  }

  // Any number: a sum for each digit.
  static HWY_INLINE void many_lines(InRows lines, int count, const std::int32_t* weights,
                                    const std::int32_t* bias, std::ptrdiff_t lanes,
                                    std::uint8_t* out) {
    alignas(16) static constexpr std::int32_t zero[4] = {};
    for (const std::uint8_t* end = out + lanes; out != end; out += 16, lines.data += 64) {
      int32x4_t low[4] = {fresh(bias), fresh(bias), fresh(bias), fresh(bias)};
      int32x4_t middle[4] = {fresh(zero), fresh(zero), fresh(zero), fresh(zero)};
      int32x4_t high[4] = {fresh(zero), fresh(zero), fresh(zero), fresh(zero)};
      for (std::ptrdiff_t line = 0; line < count; ++line) {
        const int8x16_t weight = load_signed(weights + 16 * line);
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          const int8x16_t taps = load_signed(lines[line] + 16 * i);
          dot<0>(low[i], taps, weight);
          dot<1>(middle[i], taps, weight);
          dot<2>(high[i], taps, weight);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i)
        high[i] = vsraq_n_s32(high[i], vsraq_n_s32(middle[i], low[i], 8), 8);
      store(high, out);
    }
  }

  static HWY_INLINE void run(Output output, std::uintptr_t& /*hint*/) {
    const auto& [lines, taps, block, slot, bias, lanes, out] = output;
    const int count = (taps.end + 3) >> 2;
    const std::int32_t* weights = block + std::ptrdiff_t{4} * slot;
    if (count <= 2) {
      if (count == 2) return few_lines<2>(lines, weights, bias, lanes, out);
      return few_lines<1>(lines, weights, bias, lanes, out);
    }
    if (count == 3) return few_lines<3>(lines, weights, bias, lanes, out);
    if (count == 4) return few_lines<4>(lines, weights, bias, lanes, out);
    many_lines(lines, count, weights, bias, lanes, out);
  }
};
