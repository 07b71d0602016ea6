// One pass of Pillow's box blur, in 16-bit lanes. Included once for each target.
//
// Pillow's sum has 32 bits, of which the upper 16 decide the byte. Split a weight into
// high * 2^16 + low, with `low` signed. Those bits are then x * high plus the upper half of x *
// low. Lanes may wrap on the way, since the total fits.

HWY_INLINE hn::Vec<Shorts> high_part(std::uint32_t weight) {
  return shorts((weight + 0x8000) >> 16);
}

// The upper half of a * b, for signed lanes.
HWY_INLINE hn::Vec<Shorts> upper_half(hn::Vec<Shorts> a, hn::Vec<Shorts> b) {
  const SignedShorts d;
  return hn::BitCast(Shorts(), hn::MulHigh(hn::BitCast(d, a), hn::BitCast(d, b)));
}

// That of a * b + c * d.
HWY_INLINE hn::Vec<Shorts> upper_half(hn::Vec<Shorts> a, hn::Vec<Shorts> b, hn::Vec<Shorts> c,
                                      hn::Vec<Shorts> d) {
#if HWY_TARGET == HWY_AVX2
  const __m256i weights = _mm256_unpacklo_epi16(b.raw, d.raw);  // the same in every lane
  const __m256i first = _mm256_madd_epi16(_mm256_unpacklo_epi16(a.raw, c.raw), weights);
  const __m256i second = _mm256_madd_epi16(_mm256_unpackhi_epi16(a.raw, c.raw), weights);
  return {_mm256_packs_epi32(_mm256_srai_epi32(first, 16), _mm256_srai_epi32(second, 16))};
#elif HWY_TARGET != HWY_SVE
  const int16x8_t w = vreinterpretq_s16_u16(a.raw), x = vreinterpretq_s16_u16(b.raw),
                  y = vreinterpretq_s16_u16(c.raw), z = vreinterpretq_s16_u16(d.raw);
  const int32x4_t first =
      vmlal_s16(vmull_s16(vget_low_s16(w), vget_low_s16(x)), vget_low_s16(y), vget_low_s16(z));
  const int32x4_t second = vmlal_high_s16(vmull_high_s16(w, x), y, z);
  return hn::Vec<Shorts>{vuzp2q_u16(vreinterpretq_u16_s32(first), vreinterpretq_u16_s32(second))};
#else
  const auto lower = hn::Mul(a, b);
  const auto carry = hn::VecFromMask(Shorts(), hn::Lt(hn::Add(lower, hn::Mul(c, d)), lower));
  return hn::Sub(hn::Add(upper_half(a, b), upper_half(c, d)), carry);
#endif
}

// `Radius` is that of the pass, or -1 for any.
template <int Radius, bool Balanced>
HWY_INLINE hn::Vec<Shorts> box_mean(BoxPass pass, const std::uint16_t* const* taps,
                                    std::ptrdiff_t at) {
  const Shorts d;
  const int radius = Radius < 0 ? pass.radius : Radius;
  auto inner = hn::LoadU(d, taps[0] + at);
  for (int tap = 1; tap <= radius; ++tap) {
    inner = hn::Add(inner, hn::Add(hn::LoadU(d, taps[-tap] + at), hn::LoadU(d, taps[tap] + at)));
  }
  const auto far =
      hn::Add(hn::LoadU(d, taps[-radius - 1] + at), hn::LoadU(d, taps[radius + 1] + at));
  if constexpr (Balanced) {
    // One product is enough, as `is_balanced` explains.
    const auto excess = hn::Sub(inner, far);
    const auto lean = hn::Add(excess, Radius == 0 ? inner : hn::Sub(excess, far));
    const std::uint32_t weight = pass.inner / 2;
    const auto sum = hn::Add(hn::Mul(lean, high_part(weight)), upper_half(lean, shorts(weight)));
    return hn::And(hn::AverageRound(far, hn::ShiftRight<7>(sum)), shorts(255));
  } else {
    const auto low = upper_half(inner, shorts(pass.inner), far, shorts(pass.outer));
    const auto high =
        hn::Add(hn::Mul(inner, high_part(pass.inner)), hn::Mul(far, high_part(pass.outer)));
    return hn::ShiftRight<8>(hn::Add(hn::Add(high, shorts(128)), low));
  }
}

template <int Radius, bool Balanced>
void box_row(const BoxPass& shared, const std::uint16_t* const* taps, std::uint16_t* out,
             int count) {
  // Copies can stay in registers, since no store can alias them.
  const BoxPass pass = shared;
  const std::uint16_t* near[5];
  if constexpr (Radius >= 0) {
    for (int tap = -Radius - 1; tap <= Radius + 1; ++tap) near[2 + tap] = taps[tap];
    taps = near + 2;
  }
  const std::ptrdiff_t n = lanes(Shorts());
  for (std::ptrdiff_t at = 0; at < count; at += 2 * n) {
    const auto first = box_mean<Radius, Balanced>(pass, taps, at);
    const auto second = box_mean<Radius, Balanced>(pass, taps, at + n);
    hn::StoreU(first, Shorts(), out + at);
    hn::StoreU(second, Shorts(), out + at + n);
  }
}

inline void box(const BoxPass& pass, const std::uint16_t* const* taps, std::uint16_t* out,
                int count) {
  if (pass.radius > 1) return box_row<-1, false>(pass, taps, out, count);
  if (pass.radius == 0)
    return (pass.balanced ? box_row<0, true> : box_row<0, false>)(pass, taps, out, count);
  (pass.balanced ? box_row<1, true> : box_row<1, false>)(pass, taps, out, count);
}

// Here and in the other loops on a caller's row, the last step overlaps the one before.
inline void widen(const std::uint8_t* in, std::uint16_t* out, int count) {
  const hn::Rebind<std::uint8_t, Shorts> half;
  const std::ptrdiff_t n = lanes(half);
  if (count < 2 * n) return narrower::widen(in, out, count);
  for (std::ptrdiff_t next = 0; next < count; next += 2 * n) {
    const std::ptrdiff_t at = HWY_MIN(next, count - 2 * n);
    hn::StoreU(hn::PromoteTo(Shorts(), hn::LoadU(half, in + at)), Shorts(), out + at);
    hn::StoreU(hn::PromoteTo(Shorts(), hn::LoadU(half, in + at + n)), Shorts(), out + at + n);
  }
}

inline void narrow(const std::uint16_t* in, std::uint8_t* out, int count) {
  const std::ptrdiff_t n = lanes(Shorts());
  if (count < 2 * n) return narrower::narrow(in, out, count);
  for (std::ptrdiff_t next = 0; next < count; next += 2 * n) {
    const std::ptrdiff_t at = HWY_MIN(next, count - 2 * n);
    const auto first = hn::BitCast(Bytes(), hn::LoadU(Shorts(), in + at));
    const auto second = hn::BitCast(Bytes(), hn::LoadU(Shorts(), in + at + n));
    hn::StoreU(hn::ConcatEven(Bytes(), second, first), Bytes(), out + at);
  }
}
