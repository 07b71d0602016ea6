// The filter loop for SVE of any length: the sums of filter_dot_inl.hpp, on whole vectors.
// Included twice, with LANEFEED_SVE_LEVEL 1 and 2. SVE2 adds shifts that accumulate and that
// narrow.

HWY_INLINE svint8_t load_taps(const std::uint8_t* from, int vector) {
  return svld1_vnum_s8(svptrue_b8(), reinterpret_cast<const std::int8_t*>(from), vector);
}

// The same 16 bytes in every 128 bits, which is how the indexed dot product wants its weights.
HWY_INLINE svint8_t load_weights(const std::int32_t* weights, std::ptrdiff_t line) {
  return svld1rq_s8(svptrue_b8(), reinterpret_cast<const std::int8_t*>(weights + 16 * line));
}

// A load each time, where a copy of a register would take a turn in a vector pipe.
HWY_INLINE svint32_t fresh(const std::int32_t* bias) {
  svint32_t sum;
  __asm__ volatile("ld1rw %0.s, %1/z, %2" : "=w"(sum) : "Upl"(svptrue_b8()), "Q"(*bias));
  return sum;
}

HWY_INLINE svint32_t carry(svint32_t sum) { return svasr_n_s32_x(svptrue_b8(), sum, 8); }

HWY_INLINE svint32_t carry_into(svint32_t higher, svint32_t sum) {
#if LANEFEED_SVE_LEVEL == 2
  return svsra_n_s32(higher, sum, 8);
#else
  return svadd_s32_x(svptrue_b8(), higher, carry(sum));
#endif
}

// The results of two vectors of sums, in the even bytes.
HWY_INLINE svuint8_t narrow(svint32_t a, svint32_t b) {
  const svint16_t both = svuzp1_s16(svreinterpret_s16_s32(a), svreinterpret_s16_s32(b));
#if LANEFEED_SVE_LEVEL == 2
  return svqshrunb_n_s16(both, weight_bits - 16);
#else
  const svbool_t all = svptrue_b8();
  const svint16_t shifted = svasr_n_s16_x(all, svmax_n_s16_x(all, both, 0), weight_bits - 16);
  return svreinterpret_u8_u16(svmin_n_u16_x(all, svreinterpret_u16_s16(shifted), 255));
#endif
}

struct SveFilter {
  static constexpr int depth = 4;

  template <int Digit, int Lines>
  static HWY_INLINE svint32_t add_digit(svint32_t sum, svint8_t t0, svint8_t t1, svint8_t t2,
                                        svint8_t w0, svint8_t w1, svint8_t w2) {
    sum = svdot_lane_s32(Digit > 0 ? carry(sum) : sum, t0, w0, Digit);
    if constexpr (Lines > 1) sum = svdot_lane_s32(sum, t1, w1, Digit);
    if constexpr (Lines > 2) sum = svdot_lane_s32(sum, t2, w2, Digit);
    return sum;
  }

  template <int Lines>
  static HWY_INLINE svint32_t sum_vector(InRows lines, int vector, svint32_t sum, svint8_t w0,
                                         svint8_t w1, svint8_t w2) {
    const svint8_t t0 = load_taps(lines[0], vector);
    const svint8_t t1 = Lines > 1 ? load_taps(lines[1], vector) : t0;
    const svint8_t t2 = Lines > 2 ? load_taps(lines[2], vector) : t0;
    sum = add_digit<0, Lines>(sum, t0, t1, t2, w0, w1, w2);
    sum = add_digit<1, Lines>(sum, t0, t1, t2, w0, w1, w2);
    return add_digit<2, Lines>(sum, t0, t1, t2, w0, w1, w2);
  }

  template <int Lines>
  static HWY_INLINE void few_lines(InRows lines, const std::int32_t* weights,
                                   const std::int32_t* bias, std::ptrdiff_t lanes,
                                   std::uint8_t* out) {
    const svint8_t w0 = load_weights(weights, 0);
    const svint8_t w1 = Lines > 1 ? load_weights(weights, 1) : w0;
    const svint8_t w2 = Lines > 2 ? load_weights(weights, 2) : w0;
    for (std::int64_t x = 0; x < lanes; x += svcntb(), lines.data += 4 * svcntb()) {
      const svuint8_t left = narrow(sum_vector<Lines>(lines, 0, fresh(bias), w0, w1, w2),
                                    sum_vector<Lines>(lines, 1, fresh(bias), w0, w1, w2));
      const svuint8_t right = narrow(sum_vector<Lines>(lines, 2, fresh(bias), w0, w1, w2),
                                     sum_vector<Lines>(lines, 3, fresh(bias), w0, w1, w2));
      svst1_u8(svwhilelt_b8_s64(x, lanes), out + x, svuzp1_u8(left, right));
    }
  }

  static HWY_INLINE void add_line(svint32_t& low, svint32_t& middle, svint32_t& high, svint8_t taps,
                                  svint8_t weight) {
    low = svdot_lane_s32(low, taps, weight, 0);
    middle = svdot_lane_s32(middle, taps, weight, 1);
    high = svdot_lane_s32(high, taps, weight, 2);
  }

  static HWY_INLINE void many_lines(InRows lines, int count, const std::int32_t* weights,
                                    const std::int32_t* bias, std::ptrdiff_t lanes,
                                    std::uint8_t* out) {
    const svint32_t zero = svdup_n_s32(0);
    for (std::int64_t x = 0; x < lanes; x += svcntb(), lines.data += 4 * svcntb()) {
      // SVE vectors cannot be put in arrays.
      svint32_t l0 = fresh(bias), l1 = fresh(bias), l2 = fresh(bias), l3 = fresh(bias);
      svint32_t m0 = zero, m1 = zero, m2 = zero, m3 = zero;
      svint32_t h0 = zero, h1 = zero, h2 = zero, h3 = zero;
      for (std::ptrdiff_t line = 0; line < count; ++line) {
        const svint8_t weight = load_weights(weights, line);
        add_line(l0, m0, h0, load_taps(lines[line], 0), weight);
        add_line(l1, m1, h1, load_taps(lines[line], 1), weight);
        add_line(l2, m2, h2, load_taps(lines[line], 2), weight);
        add_line(l3, m3, h3, load_taps(lines[line], 3), weight);
      }
      const svuint8_t left =
          narrow(carry_into(h0, carry_into(m0, l0)), carry_into(h1, carry_into(m1, l1)));
      const svuint8_t right =
          narrow(carry_into(h2, carry_into(m2, l2)), carry_into(h3, carry_into(m3, l3)));
      svst1_u8(svwhilelt_b8_s64(x, lanes), out + x, svuzp1_u8(left, right));
    }
  }

  static HWY_INLINE void run(Output output, std::uintptr_t& /*hint*/) {
    const auto& [lines, taps, block, slot, bias, lanes, out] = output;
    const int count = (taps.end + 3) >> 2;
    const std::int32_t* weights = block + std::ptrdiff_t{4} * slot;

    if (count == 2) return few_lines<2>(lines, weights, bias, lanes, out);
    if (count == 1) return few_lines<1>(lines, weights, bias, lanes, out);
    if (count == 3) return few_lines<3>(lines, weights, bias, lanes, out);
    many_lines(lines, count, weights, bias, lanes, out);
  }
};

// Enough rows for a strip of any number of channels to fill whole vectors.
inline int least_strip_rows() { return lesser(static_cast<int>(svcntb()), 64); }
