// Turns bytes into normalized floats. Included once for each target.
//
// torch divides twice, which is slow. But a channel has only 256 inputs, so a cheaper formula can
// be tried on them all before it is used. `choose_formula` does that:
// - `reciprocal`: x + x / 255 is 256 times the first quotient. For the second, y * high + y * low,
//   where high + low is the reciprocal to 48 bits, nearly always has the same bits.
// - `linear`: one multiply-add is seldom the same in float32, but mostly is once rounded to 16
//   bits, if need be with its offset moved by a few units in the last place.

using Floats = hn::ScalableTag<float>;
using Halves = hn::Rebind<std::uint16_t, Floats>;
using Words = hn::RebindToUnsigned<Floats>;

template <Formula How>
HWY_INLINE hn::Vec<Floats> evaluate(hn::Vec<Floats> x, hn::Vec<Floats> gain, hn::Vec<Floats> offset,
                                    hn::Vec<Floats> high, hn::Vec<Floats> low) {
  if constexpr (How == Formula::linear) return hn::MulAdd(x, high, offset);
  const auto centered = hn::Sub(hn::MulAdd(x, gain, x), offset);
  return hn::MulAdd(centered, high, hn::Mul(centered, low));
}

HWY_INLINE hn::Vec<Halves> to_float16(hn::Vec<Floats> value) {
  return hn::BitCast(Halves(), hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), value));
}

// In the upper half of each lane. Highway 1.0's own truncates. `linear` also gambles on no ties.
template <Formula How>
HWY_INLINE hn::Vec<Words> to_bfloat16(hn::Vec<Floats> value) {
  const auto bits = hn::BitCast(Words(), value);
  if constexpr (How == Formula::linear) return hn::Add(bits, hn::Set(Words(), 0x8000));
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(Words(), 1));
  return hn::Add(hn::Add(bits, hn::Set(Words(), 0x7fff)), odd);
}

// Whether the formula gives each of `wanted`, as `dtype` stores it.
template <Formula How>
HWY_INLINE bool reproduces(const float* wanted, DType dtype, float gain, float offset, float high,
                           float low) {
  const Floats d;
  auto wrong = hn::Zero(Words());
  auto x = hn::Iota(d, 0);
  for (std::size_t i = 0; i < 256;
       i += hn::Lanes(d), x = hn::Add(x, hn::Set(d, static_cast<float>(hn::Lanes(d))))) {
    const auto want = hn::LoadU(d, wanted + i);
    const auto got =
        evaluate<How>(x, hn::Set(d, gain), hn::Set(d, offset), hn::Set(d, high), hn::Set(d, low));
    if (How == Formula::reciprocal) {
      wrong = hn::Or(wrong, hn::BitCast(Words(), hn::Xor(got, want)));
    } else if (dtype == DType::float16) {
      wrong = hn::Or(wrong, hn::PromoteTo(Words(), hn::Xor(to_float16(got), to_float16(want))));
    } else {
      wrong = hn::Or(wrong, hn::ShiftRight<16>(hn::Xor(to_bfloat16<How>(got),
                                                       to_bfloat16<Formula::divide>(want))));
    }
  }
  return hn::AllTrue(Words(), hn::Eq(wrong, hn::Zero(Words())));
}

inline void choose_formula(Conversion& how, int channels, DType dtype) {
  const Floats d;
  float wanted[4][256];
  for (int c = 0; c < channels; ++c) {
    for (std::size_t i = 0; i < 256; i += hn::Lanes(d)) {
      // The maximum changes nothing, but keeps the product from being fused with the difference.
      const auto scaled =
          hn::Mul(hn::Div(hn::Iota(d, static_cast<float>(i)), hn::Set(d, how.divisor)),
                  hn::Set(d, how.factor));
      const auto centered = hn::Sub(hn::Max(scaled, hn::Zero(d)), hn::Set(d, how.mean[c]));
      hn::StoreU(hn::Div(centered, hn::Set(d, how.deviation[c])), d, wanted[c] + i);
    }
  }
  const double scale = double{how.factor} / how.divisor;
  bool linear = dtype != DType::float32;
  for (int c = 0; linear && c < channels; ++c) {
    how.high[c] = static_cast<float>(scale / how.deviation[c]);
    linear = false;
    for (int attempt = 0; !linear && attempt < 9; ++attempt) {
      const int units = attempt % 2 == 0 ? attempt / 2 : -(attempt + 1) / 2;
      how.offset[c] = static_cast<float>(wanted[c][0] * (1 + units * 0x1p-24));
      linear = reproduces<Formula::linear>(wanted[c], dtype, 0, how.offset[c], how.high[c], 0);
    }
  }
  how.formula = linear ? Formula::linear : Formula::reciprocal;
  const float range = scale == 1 ? 1 : 256;
  how.gain = static_cast<float>(scale * range - 1);
  for (int c = 0; !linear && c < channels; ++c) {
    const double reciprocal = 1 / (double{how.deviation[c]} * range);
    how.offset[c] = how.mean[c] * range;
    how.high[c] = static_cast<float>(reciprocal);
    how.low[c] = static_cast<float>(reciprocal - how.high[c]);
    if (!reproduces<Formula::reciprocal>(wanted[c], dtype, how.gain, how.offset[c], how.high[c],
                                         how.low[c]))
      how.formula = Formula::divide;
  }
}

// The first or the second of a pair of vectors.
template <int Which>
HWY_INLINE hn::Vec<Floats> load_floats(const std::uint8_t* pair) {
  const hn::RebindToSigned<Floats> ints;
#if HWY_TARGET == HWY_AVX2
  // One load serves both, and no shuffle has to cross the halves. Negative indices give zeros.
  const auto bytes = hn::LoadDup128(hn::Repartition<std::uint8_t, Floats>(), pair);
  return hn::ConvertTo(Floats(), hn::TableLookupBytesOr0(bytes, hn::Iota(ints, 8 * Which - 256)));
#else
  return hn::ConvertTo(Floats(), hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint8_t, Floats>(),
                                                               pair + Which * hn::Lanes(ints))));
#endif
}

template <DType To, Formula How>
HWY_INLINE void store_pair(hn::Vec<Floats> a, hn::Vec<Floats> b, std::uint8_t* out) {
  const std::size_t n = hn::Lanes(Floats());
  auto* halves = reinterpret_cast<std::uint16_t*>(out);
  if constexpr (To == DType::float32) {
    hn::StoreU(a, Floats(), reinterpret_cast<float*>(out));
    hn::StoreU(b, Floats(), reinterpret_cast<float*>(out) + n);
  } else if constexpr (To == DType::float16) {
    hn::StoreU(to_float16(a), Halves(), halves);
    hn::StoreU(to_float16(b), Halves(), halves + n);
  } else {
    const hn::Repartition<std::uint16_t, Floats> both;
    hn::StoreU(hn::ConcatOdd(both, hn::BitCast(both, to_bfloat16<How>(b)),
                             hn::BitCast(both, to_bfloat16<How>(a))),
               both, halves);
  }
}

// Lane i gets values[(first + i) % pattern].
HWY_INLINE hn::Vec<Floats> repeated(const float* values, std::size_t first) {
  if constexpr (hn::MaxLanes(Floats()) <= 8) {
    return hn::LoadU(Floats(), values + first % Conversion::pattern);
  } else {
    float lanes[hn::MaxLanes(Floats())];
    for (std::size_t i = 0; i < hn::Lanes(Floats()); i += 4) {
      std::memcpy(lanes + i, values + (first + i) % Conversion::pattern, 4 * sizeof(float));
    }
    return hn::LoadU(Floats(), lanes);
  }
}

// Three vectors hold whole pixels of 1, 3 or 4 channels, so there are three sets of constants.
template <DType To, Formula How>
void convert_rows(const ConvertJob& job) {
  const Conversion& how = *job.conversion;
  const std::size_t n = hn::Lanes(Floats());
  constexpr std::size_t bytes = element_bytes(To);
  const auto gain = hn::Set(Floats(), how.gain);
  const auto offset0 = repeated(how.offset, 0), offset1 = repeated(how.offset, n),
             offset2 = repeated(how.offset, 2 * n);
  const auto high0 = repeated(how.high, 0), high1 = repeated(how.high, n),
             high2 = repeated(how.high, 2 * n);
  const auto low0 = repeated(how.low, 0), low1 = repeated(how.low, n),
             low2 = repeated(how.low, 2 * n);
  const std::size_t last = job.count - 6 * n;
  for (int y = 0; y < job.rows; ++y) {
    const std::uint8_t* in_row = job.in[y];
    std::uint8_t* out_row = job.out[y];
    const std::uint8_t* in = in_row;
    for (std::uint8_t* out = out_row;; in += 6 * n, out += 6 * n * bytes) {
      const bool final = in >= in_row + last;
      if (HWY_UNLIKELY(final)) {
        // It overlaps the step before.
        in = in_row + last;
        out = out_row + last * bytes;
      }
      store_pair<To, How>(evaluate<How>(load_floats<0>(in), gain, offset0, high0, low0),
                          evaluate<How>(load_floats<1>(in), gain, offset1, high1, low1), out);
      store_pair<To, How>(evaluate<How>(load_floats<0>(in + 2 * n), gain, offset2, high2, low2),
                          evaluate<How>(load_floats<1>(in + 2 * n), gain, offset0, high0, low0),
                          out + 2 * n * bytes);
      store_pair<To, How>(evaluate<How>(load_floats<0>(in + 4 * n), gain, offset1, high1, low1),
                          evaluate<How>(load_floats<1>(in + 4 * n), gain, offset2, high2, low2),
                          out + 4 * n * bytes);
      if (final) break;
    }
  }
}

template <DType To>
HWY_INLINE void convert_halves(const ConvertJob& job) {
  if (job.conversion->formula == Formula::linear) return convert_rows<To, Formula::linear>(job);
  convert_rows<To, Formula::reciprocal>(job);
}

inline void convert(const ConvertJob& job) {
  if (job.conversion->formula == Formula::divide ||
      job.count < 6 * static_cast<int>(hn::Lanes(Floats())))
    return narrower::convert(job);
  if (job.dtype == DType::float32) return convert_rows<DType::float32, Formula::reciprocal>(job);
  if (job.dtype == DType::float16) return convert_halves<DType::float16>(job);
  convert_halves<DType::bfloat16>(job);
}
