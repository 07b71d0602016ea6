// AVX2's steps of the colour loops. all_inl.hpp lists them.

HWY_INLINE void load_rgb(const std::uint8_t* in, ByteVec& red, ByteVec& green, ByteVec& blue) {
  split_rgb<false>(in, red.raw, green.raw, blue.raw);
}

// Of pixels 0 to 3 and 16 to 19, which start `skip` bytes into what is loaded. Green's weight is
// too large for a signed word, so red and blue each take half of it along.
HWY_INLINE __m256i weighed_eight(const std::uint8_t* in, int skip) {
  const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(in + 48 - skip),
                                            reinterpret_cast<const __m128i*>(in - skip));
  const auto pair = [](int first) { return static_cast<int>(0x80008000U + first * 0x10001U); };
  const __m256i places =
      _mm256_setr_epi32(pair(skip), pair(skip + 3), pair(skip + 6), pair(skip + 9), pair(skip),
                        pair(skip + 3), pair(skip + 6), pair(skip + 9));
  const __m256i red_green = _mm256_add_epi32(places, _mm256_set1_epi32(0x10000));
  const __m256i blue_green = _mm256_add_epi32(places, _mm256_set1_epi32(0x10002));
  return _mm256_add_epi32(_mm256_madd_epi16(_mm256_shuffle_epi8(bytes, red_green),
                                            _mm256_set1_epi32(19235 << 16 | 19595)),
                          _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, blue_green),
                                            _mm256_set1_epi32(19235 << 16 | 7471)));
}

// Keeps one bit of the fraction, which an average with zero rounds away.
HWY_INLINE __m256i rounded_greys(__m256i a, __m256i b) {
  return _mm256_avg_epu16(_mm256_packus_epi32(_mm256_srli_epi32(a, 15), _mm256_srli_epi32(b, 15)),
                          _mm256_setzero_si256());
}

HWY_INLINE ByteVec grey_of(const std::uint8_t* in) {
  return ByteVec{
      _mm256_packus_epi16(rounded_greys(weighed_eight(in, 0), weighed_eight(in + 12, 0)),
                          rounded_greys(weighed_eight(in + 24, 0), weighed_eight(in + 36, 4)))};
}

HWY_INLINE void store_grey(ByteVec grey, std::uint8_t* out) {
  alignas(32) static constexpr std::uint8_t thrice[80] = {
      0,  0,  0,  1,  1,  1,  2,  2,  2, 3, 3,  3,  4,  4,  4,  5,  5,  5,  6,  6,
      6,  7,  7,  7,  8,  8,  8,  9,  9, 9, 10, 10, 10, 11, 11, 11, 12, 12, 12, 13,
      13, 13, 14, 14, 14, 15, 15, 15, 0, 0, 0,  1,  1,  1,  2,  2,  2,  3,  3,  3,
      4,  4,  4,  5,  5,  5,  6,  6,  6, 7, 7,  7,  8,  8,  8,  9,  9,  9,  10, 10};
  const ByteVec lower{_mm256_permute4x64_epi64(grey.raw, 0x44)};
  const ByteVec upper{_mm256_permute4x64_epi64(grey.raw, 0xee)};
  store(hn::TableLookupBytes(lower, load(thrice)), out);
  store(hn::TableLookupBytes(grey, load(thrice + 32)), out + 32);
  store(hn::TableLookupBytes(upper, load(thrice + 16)), out + 64);
}

// `pairs` has a byte of the first image and one of the second in each word.
HWY_INLINE __m256i pairs_on_line(__m256i pairs, BlendLine line) {
  const auto weights = static_cast<std::int16_t>(line.whole * 256 + ((1 - line.whole) & 255));
  const __m256i whole = _mm256_maddubs_epi16(pairs, _mm256_set1_epi16(weights));
  const __m256i difference = _mm256_maddubs_epi16(pairs, _mm256_set1_epi16(0x01ff));
  const __m256i part =
      _mm256_mulhi_epi16(_mm256_add_epi16(difference, _mm256_set1_epi16(line.offset)),
                         _mm256_set1_epi16(line.fraction));
  return _mm256_add_epi16(_mm256_add_epi16(whole, _mm256_set1_epi16(line.constant)), part);
}

HWY_INLINE ByteVec on_line(ByteVec first, ByteVec second, BlendLine line) {
  return ByteVec{
      _mm256_packus_epi16(pairs_on_line(_mm256_unpacklo_epi8(first.raw, second.raw), line),
                          pairs_on_line(_mm256_unpackhi_epi8(first.raw, second.raw), line))};
}

HWY_INLINE IntVec quarter(ByteVec bytes, int which) {
  const int at = 4 * which - 256;  // Negative indices give zeros.
  return IntVec{_mm256_shuffle_epi8(
      bytes.raw, _mm256_setr_epi32(at, at + 1, at + 2, at + 3, at, at + 1, at + 2, at + 3))};
}

HWY_INLINE ByteVec from_quarters(IntVec a, IntVec b, IntVec c, IntVec d) {
  return ByteVec{
      _mm256_packus_epi16(_mm256_packs_epi32(a.raw, b.raw), _mm256_packs_epi32(c.raw, d.raw))};
}

HWY_INLINE RealVec unfused_product(RealVec a, RealVec b) {
  __m256 product = _mm256_mul_ps(a.raw, b.raw);
  __asm__("" : "+x"(product));
  return RealVec{product};
}
