// Smooths and blends in one pass. Included once for each target.
//
// A vector of bytes is read as 16-bit lanes, each an even byte plus 256 times an odd one. The loop
// adds up the whole lanes and their odd bytes, and takes the sum of the even ones from those two.

// Half of the lanes, each as the float 2^23 + value. `truncated` puts the halves together again.
template <int Half>
HWY_INLINE hn::Vec<Floats> raised(hn::Vec<Shorts> values) {
  const auto exponent = shorts(0x4b00);
#if HWY_TARGET == HWY_SVE
  if (Half == 1) values = hn::BitCast(Shorts(), hn::ShiftRight<16>(hn::BitCast(Words(), values)));
  return hn::BitCast(Floats(), hn::OddEven(exponent, values));
#else
  return hn::BitCast(Floats(), Half == 0 ? hn::InterleaveLower(Shorts(), values, exponent)
                                         : hn::InterleaveUpper(Shorts(), values, exponent));
#endif
}

// Clamps to a byte.
HWY_INLINE hn::Vec<Shorts> truncated(hn::Vec<Floats> first, hn::Vec<Floats> second) {
#if HWY_TARGET == HWY_AVX2
  const hn::Vec<Shorts> both{
      _mm256_packus_epi32(_mm256_cvttps_epi32(first.raw), _mm256_cvttps_epi32(second.raw))};
#elif HWY_TARGET == HWY_SVE
  const svbool_t all = svptrue_b32();
  const auto both =
      svtrn1_u16(hn::BitCast(Shorts(), svmin_n_u32_x(all, svcvt_u32_f32_x(all, first), 255)),
                 hn::BitCast(Shorts(), svmin_n_u32_x(all, svcvt_u32_f32_x(all, second), 255)));
#else
  // No value reaches 2^16, and the conversion makes a negative one 0.
  const hn::Vec<Shorts> both{vuzp1q_u16(vreinterpretq_u16_u32(vcvtq_u32_f32(first.raw)),
                                        vreinterpretq_u16_u32(vcvtq_u32_f32(second.raw)))};
#endif
  return hn::Min(both, shorts(255));
}

// The sum is a multiply-add by a hidden 1, so that no compiler can fuse the product into it.
template <int Half>
HWY_INLINE hn::Vec<Floats> blended(hn::Vec<Shorts> smooth, hn::Vec<Shorts> sharp,
                                   hn::Vec<Floats> factor, hn::Vec<Floats> one) {
  const auto base = raised<Half>(smooth);
  return hn::MulAdd(hn::Sub(base, hn::Set(Floats(), 0x1p23F)), one,
                    hn::Mul(factor, hn::Sub(raised<Half>(sharp), base)));
}

// From the sum of nine pixels, and the one in their middle.
HWY_INLINE hn::Vec<Shorts> sharpened(hn::Vec<Shorts> nine, hn::Vec<Shorts> middle,
                                     hn::Vec<Floats> factor, hn::Vec<Floats> one) {
  // 5042 / 2^16 is near enough to 1/13 for any sum below 6553.
  const auto smooth =
      hn::MulHigh(hn::Add(hn::Add(nine, shorts(6)), hn::ShiftLeft<2>(middle)), shorts(5042));
  return truncated(blended<0>(smooth, middle, factor, one),
                   blended<1>(smooth, middle, factor, one));
}

HWY_INLINE hn::Vec<Shorts> byte_pairs(const std::uint8_t* at) {
  return hn::BitCast(Shorts(), hn::LoadU(Bytes(), at));
}

// Each vector walks down a band of rows, and keeps the sums of the last two.
inline void sharpen(const SharpenJob& shared) {
  const SharpenJob job = shared;
  const int n = lanes(Bytes());
  if (job.count < n) return narrower::sharpen(job);
  // Beyond these, any difference saturates.
  const auto factor = hn::Set(Floats(), HWY_MAX(HWY_MIN(job.factor, 255.0F), -255.0F));
  const auto one = hn::Set(Floats(), unfused(1.0F));
  constexpr int band = 32;
  for (int top = 0; top < job.rows; top += band) {
    const int rows = HWY_MIN(band, job.rows - top);
    for (int next = 0; next < job.count; next += n) {
      const int at = HWY_MIN(next, job.count - n);
      auto middle = shorts(0), whole1 = middle, whole2 = middle, odd1 = middle, odd2 = middle;
      for (int y = -2; y < rows; ++y) {
        const std::uint8_t* in = job.in[top + y + 1] + at;
        const auto left = byte_pairs(in - job.channels), below = byte_pairs(in),
                   right = byte_pairs(in + job.channels);
        const auto whole = hn::Add(hn::Add(left, below), right);
        const auto odd = hn::Add(hn::Add(hn::ShiftRight<8>(left), hn::ShiftRight<8>(below)),
                                 hn::ShiftRight<8>(right));
        if (HWY_LIKELY(y >= 0)) {
          const auto odd_nine = hn::Add(odd2, odd);
          const auto even_nine = hn::Sub(hn::Add(whole2, whole), hn::ShiftLeft<8>(odd_nine));
          const auto evens = sharpened(even_nine, hn::And(middle, shorts(255)), factor, one);
          const auto odds = sharpened(odd_nine, hn::ShiftRight<8>(middle), factor, one);
          hn::StoreU(hn::BitCast(Bytes(), hn::Or(evens, hn::ShiftLeft<8>(odds))), Bytes(),
                     job.out[top + y] + at);
        }
        whole2 = hn::Add(whole1, whole);
        odd2 = hn::Add(odd1, odd);
        whole1 = whole;
        odd1 = odd;
        middle = below;
      }
    }
  }
}
