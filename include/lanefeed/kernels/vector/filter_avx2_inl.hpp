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
  static HWY_INLINE void encode(const std::int32_t* raw, int taps, std::int32_t* values,
                                std::int32_t* /*bias*/) {
    const __m128i half = _mm_set1_epi32(1 << 15);
    const __m128i high_bytes = _mm_setr_epi8(0, 2, 0, 2, 4, 6, 4, 6, 8, 10, 8, 10, 12, 14, 12, 14);
    const auto* in = reinterpret_cast<const __m128i*>(raw);
    auto* out = reinterpret_cast<__m128i*>(values);
    for (int t = 0; t < taps; t += 2) {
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
  return {_mm256_set1_epi32(weights[line * 8]), _mm256_set1_epi32(weights[line * 8 + 4])};
}

// Of 16 lanes.
struct Sums {
  __m256i even;
  __m256i odd;
  __m256i high;
};

HWY_INLINE Sums multiply(const std::uint8_t* lanes, LineWeight weight) {
  //  a0 a1 b0 b1 c0 c1 d0 d1 ...  ->  a0 . a1 . c0 . c1 . ...  and  b0 . b1 . d0 . d1 . ...
  constexpr long long even_low = -0x7ffa7ffb7ffe8000;  // 0, 1, 4, 5, with 0x80 between
  constexpr long long next_two = 0x0002000200020002;
  const __m256i even =
      _mm256_setr_epi64x(even_low, even_low + 4 * next_two, even_low, even_low + 4 * next_two);
  const __m256i odd = _mm256_setr_epi64x(even_low + next_two, even_low + 5 * next_two,
                                         even_low + next_two, even_low + 5 * next_two);
  __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lanes));
  return {_mm256_madd_epi16(_mm256_shuffle_epi8(bytes, even), weight.low),
          _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, odd), weight.low),
          _mm256_maddubs_epi16(bytes, weight.high)};
}

HWY_INLINE void accumulate(Sums& sums, const std::uint8_t* lanes, LineWeight weight) {
  const Sums more = multiply(lanes, weight);
  sums = {_mm256_add_epi32(sums.even, more.even), _mm256_add_epi32(sums.odd, more.odd),
          _mm256_add_epi16(sums.high, more.high)};
  // Keeps the compiler from putting off the additions, which runs it out of registers.
  __asm__("" : "+x"(sums.even), "+x"(sums.odd), "+x"(sums.high));
}

HWY_INLINE __m256i rounded(Sums sums) {
  const __m256i low = _mm256_blend_epi16(_mm256_srli_epi32(sums.even, 16), sums.odd, 0xaa);
  return _mm256_mulhrs_epi16(_mm256_add_epi16(low, sums.high),
                             _mm256_set1_epi16(1 << (15 + 16 - weight_bits)));
}

// Filters 32 lanes. Up to four lines have their weights in `held`; with `Lines` 0, `count` lines
// have theirs in memory.
template <int Lines>
HWY_INLINE __m256i filter_lanes(InRows lines, int count, const LineWeight* held,
                                const std::int32_t* weights) {
  const LineWeight first = Lines > 0 ? held[0] : load_weight(weights, 0);
  Sums a = multiply(lines.data, first);
  Sums b = multiply(lines.data + 32, first);
  if constexpr (Lines > 0) {
#pragma GCC unroll 4
    for (int i = 1; i < Lines; ++i) accumulate(a, lines[i], held[i]);
#pragma GCC unroll 4
    for (int i = 1; i < Lines; ++i) accumulate(b, lines[i] + 32, held[i]);
  } else {
    for (std::ptrdiff_t i = 1; i < count; ++i) {
      const LineWeight weight = load_weight(weights, i);
      accumulate(a, lines[i], weight);
      accumulate(b, lines[i] + 32, weight);
    }
  }
  return _mm256_permute4x64_epi64(_mm256_packus_epi16(rounded(a), rounded(b)), 0xd8);
}

template <int Lines>
HWY_INLINE void filter_output(InRows lines, int count, const std::int32_t* weights,
                              std::ptrdiff_t lanes, std::uint8_t* out) {
  LineWeight held[Lines > 0 ? Lines : 1];
#pragma GCC unroll 4
  for (int i = 0; i < Lines; ++i) held[i] = load_weight(weights, i);
  // The last step overlaps the one before.
  const std::ptrdiff_t last = lanes - 32;
  for (std::ptrdiff_t next = 0; next < lanes; next += 32) {
    const std::ptrdiff_t x = next < last ? next : last;
    const __m256i bytes =
        filter_lanes<Lines>({lines.data + 2 * x, lines.stride}, count, held, weights);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + x), bytes);
  }
}

struct PairFilter : PairWeights {
  static constexpr int depth = 2;
  static constexpr int least_lanes = 32;

  static HWY_INLINE void run(InRows lines, Taps taps, const std::int32_t* block, int slot,
                             const std::int32_t* /*bias*/, std::ptrdiff_t lanes,
                             std::uint8_t* out) {
    const int count = (taps.end + 1) >> 1;
    const std::int32_t* weights = block + slot;
    if (count <= 2) {
      if (count == 2) return filter_output<2>(lines, count, weights, lanes, out);
      return filter_output<1>(lines, count, weights, lanes, out);
    }
    if (count == 3) return filter_output<3>(lines, count, weights, lanes, out);
    if (count == 4) return filter_output<4>(lines, count, weights, lanes, out);
    filter_output<0>(lines, count, weights, lanes, out);
  }
};
