// The filter loop for AVX2, where a lane holds two taps.
//
// A weight is split as high * 2^16 + low, with a signed 16-bit low. That leaves high under 2^7,
// so it multiplies the bytes as they are, 16 lanes at a time (vpmaddubsw). Only low needs them
// widened (vpmaddwd, 8 lanes at a time). The result needs nothing below bit 16 of the sum, so the
// upper halves of low's sums join high's, and the rest is done in 16 bits. Sums may wrap on the
// way, since the total fits.

struct PairWeights {
  static constexpr int alignment = 2;

  // For each line: the four outputs' low pairs, then their high pairs, each twice.
  static HWY_INLINE void encode(const RawBlock& block) {
    const __m128i half = _mm_set1_epi32(1 << 15);
    const __m128i high_bytes = _mm_setr_epi8(0, 2, 0, 2, 4, 6, 4, 6, 8, 10, 8, 10, 12, 14, 12, 14);
    const auto* in = reinterpret_cast<const __m128i*>(block.raw);
    auto* out = reinterpret_cast<__m128i*>(block.values);
    for (int t = 0; t < block.taps; t += 2) {
      const __m128i a = _mm_loadu_si128(in + t);
      const __m128i b = _mm_loadu_si128(in + t + 1);
      const __m128i high =
          _mm_blend_epi16(_mm_srli_epi32(_mm_add_epi32(a, half), 16), _mm_add_epi32(b, half), 0xaa);
      _mm_storeu_si128(out + t, _mm_blend_epi16(a, _mm_slli_epi32(b, 16), 0xaa));
      _mm_storeu_si128(out + t + 1, _mm_shuffle_epi8(high, high_bytes));
    }
  }
};

struct LineWeight {
  __m256i low;
  __m256i high;
};

HWY_INLINE LineWeight load_weight(const std::int32_t* weights, std::ptrdiff_t line) {
  // The float form, because GCC takes the integer one through a general register.
  const auto* words = reinterpret_cast<const float*>(weights + line * 8);
  return {_mm256_castps_si256(_mm256_broadcast_ss(words)),
          _mm256_castps_si256(_mm256_broadcast_ss(words + 4))};
}

// Of 16 lanes.
struct Sums {
  __m256i even;
  __m256i odd;
  __m256i high;
};

//  a0 a1 b0 b1 c0 c1 d0 d1 ...  ->  a0 . a1 . c0 . c1 . ...  and  b0 . b1 . d0 . d1 . ...
HWY_INLINE __m256i widening(char first) {
  const __m128i even = _mm_setr_epi8(0, -8, 1, -8, 4, -8, 5, -8, 8, -8, 9, -8, 12, -8, 13, -8);
  return _mm256_broadcastsi128_si256(_mm_add_epi8(even, _mm_set1_epi8(first)));
}

HWY_INLINE Sums multiply(const std::uint8_t* lanes, LineWeight weight) {
  const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lanes));
  return {_mm256_madd_epi16(_mm256_shuffle_epi8(bytes, widening(0)), weight.low),
          _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, widening(2)), weight.low),
          _mm256_maddubs_epi16(bytes, weight.high)};
}

// Adds `multiply`. In assembly, since the loop needs all 16 registers, and compilers that order it
// for themselves spill some.
HWY_INLINE void accumulate(Sums& sums, const std::uint8_t* lanes, LineWeight weight) {
  __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lanes));
  __m256i wide;
  __asm__(
      "vpshufb %[evens], %[bytes], %[wide]\n\t"
      "vpmaddwd %[low], %[wide], %[wide]\n\t"
      "vpaddd %[wide], %[even], %[even]\n\t"
      "vpshufb %[odds], %[bytes], %[wide]\n\t"
      "vpmaddubsw %[high], %[bytes], %[bytes]\n\t"
      "vpmaddwd %[low], %[wide], %[wide]\n\t"
      "vpaddw %[bytes], %[top], %[top]\n\t"
      "vpaddd %[wide], %[odd], %[odd]"
      : [even] "+&x"(sums.even), [odd] "+&x"(sums.odd), [top] "+&x"(sums.high),
        [bytes] "+&x"(bytes), [wide] "=&x"(wide)
      : [evens] "x"(widening(0)), [odds] "x"(widening(2)), [low] "x"(weight.low),
        [high] "x"(weight.high));
}

HWY_INLINE __m256i rounded(Sums sums) {
  const __m256i low = _mm256_blend_epi16(_mm256_srli_epi32(sums.even, 16), sums.odd, 0xaa);
  return _mm256_mulhrs_epi16(_mm256_add_epi16(low, sums.high),
                             _mm256_set1_epi16(1 << (15 + 16 - weight_bits)));
}

HWY_INLINE __m256i narrowed(__m256i a, __m256i b) {
  return _mm256_permute4x64_epi64(_mm256_packus_epi16(a, b), 0xd8);
}

HWY_INLINE void store(__m256i a, __m256i b, std::uint8_t* out) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), narrowed(a, b));
}

HWY_INLINE void store(__m256i a, std::uint8_t* out) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm256_castsi256_si128(narrowed(a, a)));
}

struct PairFilter {
  static constexpr int depth = 2;

  template <int Lines>
  static HWY_INLINE __m256i sum_lanes(InRows lines, const LineWeight (&held)[Lines]) {
    Sums sums = multiply(lines.data, held[0]);
#pragma GCC unroll 4
    for (int i = 1; i < Lines; ++i) accumulate(sums, lines[i], held[i]);
    return rounded(sums);
  }

  // Their weights stay in registers.
  template <int Lines>
  static HWY_INLINE void few_lines(InRows lines, const std::int32_t* weights, std::ptrdiff_t lanes,
                                   std::uint8_t* out) {
    LineWeight held[Lines];
#pragma GCC unroll 4
    for (int i = 0; i < Lines; ++i) held[i] = load_weight(weights, i);
    for (const std::uint8_t* end = out + (lanes & -32); out != end; out += 32, lines.data += 64) {
      const __m256i first = sum_lanes(lines, held);
      store(first, sum_lanes({lines.data + 32, lines.stride}, held), out);
    }
    if ((lanes & 16) != 0) store(sum_lanes(lines, held), out);
  }

  // 16 * Blocks lanes, of two lines or more.
  template <int Blocks>
  static HWY_INLINE void many_lines(InRows lines, int count, const std::int32_t* weights,
                                    std::uint8_t* out, std::uintptr_t& hint) {
    const LineWeight first = load_weight(weights, 0);
    Sums a = multiply(lines.data, first);
    Sums b = Blocks > 1 ? multiply(lines.data + 32, first) : a;
    Sums c = Blocks > 2 ? multiply(lines.data + 64, first) : a;
    const std::int32_t* last = weights + std::ptrdiff_t{count - 1} * 8;
    do {
      const LineWeight weight = load_weight(weights += 8, 0);
      lines.data = lines[1];
      prefetch(hint);
      accumulate(a, lines.data, weight);
      if constexpr (Blocks > 1) accumulate(b, lines.data + 32, weight);
      if constexpr (Blocks > 2) accumulate(c, lines.data + 64, weight);
    } while (weights != last);
    if constexpr (Blocks == 1) store(rounded(a), out);
    if constexpr (Blocks > 1) store(rounded(a), rounded(b), out);
    if constexpr (Blocks > 2) store(rounded(c), out + 32);
  }

  static HWY_INLINE void run(Output output, std::uintptr_t& hint) {
    auto& [lines, taps, block, slot, bias, lanes, out] = output;
    const int count = (taps.end + 1) >> 1;
    const std::int32_t* weights = block + slot;
    if (count > 4) {
      for (; lanes >= 48; lanes -= 48, out += 48, lines.data += 96)
        many_lines<3>(lines, count, weights, out, hint);
      if (lanes == 32) many_lines<2>(lines, count, weights, out, hint);
      if (lanes == 16) many_lines<1>(lines, count, weights, out, hint);
    } else if (count > 2) {
      if (count == 3) return few_lines<3>(lines, weights, lanes, out);
      few_lines<4>(lines, weights, lanes, out);
    } else {
      if (count == 2) return few_lines<2>(lines, weights, lanes, out);
      few_lines<1>(lines, weights, lanes, out);
    }
  }
};
