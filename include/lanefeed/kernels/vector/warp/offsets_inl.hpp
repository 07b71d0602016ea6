// Turns places in fixed point into the offsets of their pixels. Included once for each target.

inline void offsets(const FixedPlaces& places, int count, std::int32_t* out) {
  const Ints d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  const auto step_x = hn::Set(d, places.step_x), step_y = hn::Set(d, places.step_y);
  const auto pixel_bytes = hn::Set(d, places.pixel_bytes), row_bytes = hn::Set(d, places.row_bytes);
  const auto leap_x = hn::Mul(step_x, hn::Set(d, lanes)),
             leap_y = hn::Mul(step_y, hn::Set(d, lanes));
  auto x = hn::Add(hn::Set(d, places.x), hn::Mul(hn::Iota(d, 0), step_x));
  auto y = hn::Add(hn::Set(d, places.y), hn::Mul(hn::Iota(d, 0), step_y));
#if HWY_TARGET == HWY_AVX2
  // One instruction does both products, if the factors fit 16 bits.
  if (places.row_bytes >= INT16_MIN && places.row_bytes <= INT16_MAX) {
    const __m256i bytes = _mm256_set1_epi32(places.row_bytes * 65536 + places.pixel_bytes);
#pragma GCC unroll 4
    for (int i = 0; i < count; i += lanes, x = hn::Add(x, leap_x), y = hn::Add(y, leap_y)) {
      const __m256i both = _mm256_blend_epi16(_mm256_srli_epi32(x.raw, 16), y.raw, 0xaa);
      hn::StoreU(hn::Vec<Ints>{_mm256_madd_epi16(both, bytes)}, d, out + i);
    }
    return;
  }
#endif
  for (int i = 0; i < count; i += lanes, x = hn::Add(x, leap_x), y = hn::Add(y, leap_y)) {
    hn::StoreU(hn::Add(hn::Mul(hn::ShiftRight<16>(x), pixel_bytes),
                       hn::Mul(hn::ShiftRight<16>(y), row_bytes)),
               d, out + i);
  }
}
