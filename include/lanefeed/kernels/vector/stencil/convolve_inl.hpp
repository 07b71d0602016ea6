// One pass of torchvision's blur, with the operations of the plain loop in the same order. Included
// once for each target.

inline void to_floats(const std::uint8_t* in, float* out, int count) {
  const hn::Rebind<std::uint8_t, Floats> quarter;
  const hn::RebindToSigned<Floats> ints;
  const std::ptrdiff_t n = lanes(ints);
  if (count < 2 * n) return narrower::to_floats(in, out, count);
  for (std::ptrdiff_t next = 0; next < count; next += 2 * n) {
    const std::ptrdiff_t at = HWY_MIN(next, count - 2 * n);
    const auto first = hn::PromoteTo(ints, hn::LoadU(quarter, in + at));
    const auto second = hn::PromoteTo(ints, hn::LoadU(quarter, in + at + n));
    hn::StoreU(hn::ConvertTo(Floats(), first), Floats(), out + at);
    hn::StoreU(hn::ConvertTo(Floats(), second), Floats(), out + at + n);
  }
}

// Rounds two vectors into one.
HWY_INLINE hn::Vec<Shorts> rounded(hn::Vec<Floats> first, hn::Vec<Floats> second) {
#if HWY_TARGET == HWY_AVX2
  // This and the next packing stay within each half of a vector. One shuffle then mends the order.
  return {_mm256_packs_epi32(_mm256_cvtps_epi32(first.raw), _mm256_cvtps_epi32(second.raw))};
#else
  const auto rounder = hn::Set(Floats(), portable::stencil::rounder);
  return hn::ConcatEven(Shorts(), hn::BitCast(Shorts(), hn::Add(second, rounder)),
                        hn::BitCast(Shorts(), hn::Add(first, rounder)));
#endif
}

HWY_INLINE hn::Vec<Bytes> packed(hn::Vec<Shorts> first, hn::Vec<Shorts> second) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_permutevar8x32_epi32(_mm256_packus_epi16(first.raw, second.raw),
                                      _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
#else
  return hn::ConcatEven(Bytes(), hn::BitCast(Bytes(), second), hn::BitCast(Bytes(), first));
#endif
}

HWY_INLINE hn::Vec<Floats> both_taps(const float* before, const float* after, std::ptrdiff_t at) {
  return hn::Add(hn::LoadU(Floats(), before + at), hn::LoadU(Floats(), after + at));
}

template <class Out>
void convolve(const GaussianPass& shared, const float* const* taps, Out* out, int count) {
  constexpr bool bytes = sizeof(Out) == 1;
  const GaussianPass pass = shared;
  const Floats d;
  const std::ptrdiff_t n = lanes(d);
  if (bytes && count < 4 * n) return narrower::convolve(pass, taps, out, count);
  for (std::ptrdiff_t next = 0; next < count; next += 4 * n) {
    const std::ptrdiff_t at = bytes ? HWY_MIN(next, count - 4 * n) : next;
    const float* middle = taps[0] + at;
    // With no other tap the weight is 1, so it does no harm if a compiler fuses it with `rounded`.
    auto weight = hn::Set(d, pass.weights[0]);
    auto sum0 = hn::Mul(hn::LoadU(d, middle), weight);
    auto sum1 = hn::Mul(hn::LoadU(d, middle + n), weight);
    auto sum2 = hn::Mul(hn::LoadU(d, middle + 2 * n), weight);
    auto sum3 = hn::Mul(hn::LoadU(d, middle + 3 * n), weight);
    for (std::ptrdiff_t tap = 1; tap <= pass.radius; ++tap) {
      const float* before = taps[-tap] + at;
      const float* after = taps[tap] + at;
      weight = hn::Set(d, pass.weights[tap]);
      sum0 = hn::MulAdd(both_taps(before, after, 0), weight, sum0);
      sum1 = hn::MulAdd(both_taps(before, after, n), weight, sum1);
      sum2 = hn::MulAdd(both_taps(before, after, 2 * n), weight, sum2);
      sum3 = hn::MulAdd(both_taps(before, after, 3 * n), weight, sum3);
    }
    if constexpr (bytes) {
      hn::StoreU(packed(rounded(sum0, sum1), rounded(sum2, sum3)), Bytes(), out + at);
    } else {
      hn::StoreU(sum0, d, out + at);
      hn::StoreU(sum1, d, out + at + n);
      hn::StoreU(sum2, d, out + at + 2 * n);
      hn::StoreU(sum3, d, out + at + 3 * n);
    }
  }
}
