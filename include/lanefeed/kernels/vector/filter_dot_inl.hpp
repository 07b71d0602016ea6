// The filter loop for NEON with dot products, where a lane holds four taps. See digits_dot_inl.hpp.
//
// An output's taps seldom start with a line. If those in its last line fit the places that it
// leaves unused in its first, the two lines are *folded* into one: a select saves three products.

// One vector of each of an output's lines, with the lines' weights.
template <int Lines>
struct LineTaps {
  template <int Digit>
  HWY_INLINE void add(uint32x4_t& sum) const {
#pragma GCC unroll 4
    for (int i = 0; i < Lines; ++i) dot<Digit>(sum, taps[i], weights[i]);
  }

  uint8x16_t taps[Lines];
  uint8x16_t weights[Lines];
};

HWY_INLINE uint8x16_t load_digits(const std::int32_t* weights, std::ptrdiff_t line) {
  return vld1q_u8(reinterpret_cast<const std::uint8_t*>(weights + 16 * line));
}

// Four vectors through all three signed digits. It is one statement, since between several GCC
// copies the sums. Lines that do not exist repeat others as operands, and are left out.
template <int Lines>
HWY_INLINE void signed_sums(const LineTaps<Lines> (&v)[4], const std::int32_t* bias,
                            int32x4_t (&sums)[4]) {
// clang-format off
#define LANEFEED_LINE(line, digit)                                        \
  ".if %[lines] > " #line "\n\t"                                          \
  "sdot %[a].4s, %[a" #line "].16b, %[w" #line "].4b[" #digit "]\n\t"     \
  "sdot %[b].4s, %[b" #line "].16b, %[w" #line "].4b[" #digit "]\n\t"     \
  "sdot %[c].4s, %[c" #line "].16b, %[w" #line "].4b[" #digit "]\n\t"     \
  "sdot %[d].4s, %[d" #line "].16b, %[w" #line "].4b[" #digit "]\n\t"     \
  ".endif\n\t"
#define LANEFEED_DIGIT(digit) \
  LANEFEED_LINE(0, digit) LANEFEED_LINE(1, digit) LANEFEED_LINE(2, digit) LANEFEED_LINE(3, digit)
#define LANEFEED_CARRY                                        \
  "sshr %[a].4s, %[a].4s, 8\n\tsshr %[b].4s, %[b].4s, 8\n\t"  \
  "sshr %[c].4s, %[c].4s, 8\n\tsshr %[d].4s, %[d].4s, 8\n\t"
#define LANEFEED_OPERANDS(line)                                                           \
  [a##line] "w"(v[0].taps[(line) % Lines]), [b##line] "w"(v[1].taps[(line) % Lines]),     \
  [c##line] "w"(v[2].taps[(line) % Lines]), [d##line] "w"(v[3].taps[(line) % Lines]),     \
  [w##line] "w"(v[0].weights[(line) % Lines])
  __asm__(LANEFEED_ALLOW_DOT
          "ldr %q[a], %[bias]\n\tldr %q[b], %[bias]\n\tldr %q[c], %[bias]\n\tldr %q[d], %[bias]\n\t"
          LANEFEED_DIGIT(0) LANEFEED_CARRY LANEFEED_DIGIT(1) LANEFEED_CARRY LANEFEED_DIGIT(2)
          : [a] "=&w"(sums[0]), [b] "=&w"(sums[1]), [c] "=&w"(sums[2]), [d] "=&w"(sums[3])
          : [bias] "Q"(*reinterpret_cast<const int32x4_t*>(bias)), [lines] "i"(Lines),
            LANEFEED_OPERANDS(0), LANEFEED_OPERANDS(1), LANEFEED_OPERANDS(2), LANEFEED_OPERANDS(3));
  // clang-format on
#undef LANEFEED_OPERANDS
#undef LANEFEED_CARRY
#undef LANEFEED_DIGIT
#undef LANEFEED_LINE
}

// In assembly, since GCC copies a table's two vectors into neighbouring registers.
HWY_INLINE uint8x16_t in_order(const Pairs& pairs) {
  const uint8x16_t order = {3, 7, 11, 15, 1, 5, 9, 13, 19, 23, 27, 31, 17, 21, 25, 29};
  register uint8x16_t first __asm__("v0") = pairs.first;
  register uint8x16_t second __asm__("v1") = pairs.second;
  uint8x16_t bytes;
  __asm__("tbl %0.16b, {%1.16b, %2.16b}, %3.16b"
          : "=w"(bytes)
          : "w"(first), "w"(second), "w"(order));
  return bytes;
}

template <bool Signed>
struct DotFilter {
  static constexpr int depth = 4;

  using Sums = std::conditional_t<Signed, int32x4_t, uint32x4_t>;

  // From sums that have been through their high digits.
  static HWY_INLINE uint8x16_t narrow(const Sums (&sums)[4]) {
    if constexpr (Signed) {
      const int16x8_t left =
          vuzp1q_s16(vreinterpretq_s16_s32(sums[0]), vreinterpretq_s16_s32(sums[1]));
      const int16x8_t right =
          vuzp1q_s16(vreinterpretq_s16_s32(sums[2]), vreinterpretq_s16_s32(sums[3]));
      return vqshrun_high_n_s16(vqshrun_n_s16(left, weight_bits - 16), right, weight_bits - 16);
    } else {
      const uint16x8_t left =
          vuzp1q_u16(vreinterpretq_u16_u32(sums[0]), vreinterpretq_u16_u32(sums[1]));
      const uint16x8_t right =
          vuzp1q_u16(vreinterpretq_u16_u32(sums[2]), vreinterpretq_u16_u32(sums[3]));
      return vuzp2q_u8(vreinterpretq_u8_u16(left), vreinterpretq_u8_u16(right));
    }
  }

  // The start of the low digits' sums.
  static HWY_INLINE Sums fresh(const std::int32_t* bias) {
    alignas(16) static constexpr std::int32_t half[4] = {1 << 23, 1 << 23, 1 << 23, 1 << 23};
    return *reinterpret_cast<const volatile Sums*>(Signed ? bias : half);
  }

  template <int Lines>
  static HWY_INLINE uint8x16_t results(const LineTaps<Lines> (&taps)[4], const std::int32_t* bias) {
    if constexpr (Signed) {
      Sums sums[4];
      signed_sums(taps, bias, sums);
      return narrow(sums);
    } else {
      return in_order(paired_results(taps));
    }
  }

  // Up to four lines, after folding: their taps stay in registers for all three digits.
  template <int Lines, bool Fold>
  static HWY_INLINE void few_lines(Output output, const std::int32_t* weights) {
    LineTaps<Lines> taps[4];
#pragma GCC unroll 4
    for (int line = 0; line < Lines; ++line) {
      uint8x16_t digits = load_digits(weights, line);
      if (Fold && line == 0) digits = vorrq_u8(digits, load_digits(weights, Lines));
      taps[0].weights[line] = taps[1].weights[line] = digits;
      taps[2].weights[line] = taps[3].weights[line] = digits;
    }
    const uint8x16_t in_first = vreinterpretq_u8_u32(vdupq_n_u32(~0U << 8 * output.taps.begin));
    InRows lines = output.lines;
    std::uint8_t* out = output.out;
    const std::uint8_t* const end = out + output.lanes;
    do {
#pragma GCC unroll 16
      for (int i = 0; i < 4 * Lines; ++i)
        taps[i & 3].taps[i >> 2] = vld1q_u8(lines[i >> 2] + std::ptrdiff_t{16} * (i & 3));
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < (Fold ? 4 : 0); ++i)
        taps[i].taps[0] = vbslq_u8(in_first, taps[i].taps[0], vld1q_u8(lines[Lines] + 16 * i));
      vst1q_u8(out, results(taps, output.bias));
      lines.data += 64;
    } while ((out += 16) != end);
  }

  // Any number: a sum for each digit.
  static HWY_INLINE void many_lines(Output output, int count, const std::int32_t* weights) {
    static constexpr Starts zeros = {};
    const std::int32_t* bias = output.bias;
    InRows lines = output.lines;
    std::uint8_t* out = output.out;
    for (const std::uint8_t* end = out + output.lanes; out != end; out += 16, lines.data += 64) {
      Sums low[4] = {fresh(bias), fresh(bias), fresh(bias), fresh(bias)};
      Sums middle[4];
      Sums high[4];
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) start_sums(zeros, middle[i], high[i]);
      for (std::ptrdiff_t line = 0; line < count; ++line) {
        const uint8x16_t digits = load_digits(weights, line);
#pragma GCC unroll 4
        for (std::ptrdiff_t i = 0; i < 4; ++i) {
          const uint8x16_t taps = vld1q_u8(lines[line] + 16 * i);
          dot<0>(low[i], taps, digits);
          dot<1>(middle[i], taps, digits);
          dot<2>(high[i], taps, digits);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) high[i] += (middle[i] + (low[i] >> 8)) >> 8;
      vst1q_u8(out, narrow(high));
    }
  }

  template <int Lines>
  static HWY_INLINE void fold_if(bool fold, Output output, const std::int32_t* weights) {
    if (fold) return few_lines<Lines, true>(output, weights);
    few_lines<Lines, false>(output, weights);
  }

  static HWY_INLINE void run(Output output, std::uintptr_t& /*hint*/) {
    const int taps = output.taps.end - output.taps.begin;
    const int end = output.taps.end;
    const std::int32_t* weights = output.block + 4 * output.slot;
    if (taps <= 4) return fold_if<1>(end > 4, output, weights);
    if (taps <= 8) return fold_if<2>(end > 8, output, weights);
    if (taps <= 12) return fold_if<3>(end > 12, output, weights);
    if (taps <= 16) return fold_if<4>(end > 16, output, weights);
    many_lines(output, (end + 3) >> 2, weights);
  }
};
