// Formulas from a byte to its normalized float. Included once for each target.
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

struct DividedBytes {
  constexpr explicit DividedBytes(float divisor) {
    for (int i = 0; i < 256; ++i) values[i] = static_cast<float>(i) / divisor;
  }
  float values[256] = {};
};

// What torch makes of each of the 256 bytes.
inline void exact_floats(const Conversion& how, int channel, float* floats) {
  static constexpr DividedBytes whole(1);
  static constexpr DividedBytes fractions(255);
  const float* quotients = how.divisor == 1 ? whole.values : fractions.values;
  const Floats d;
  const auto factor = hn::Set(d, how.factor);
  const auto mean = hn::Set(d, how.mean[channel]);
  const auto deviation = hn::Set(d, how.deviation[channel]);
  for (std::size_t i = 0; i < 256; i += hn::Lanes(d)) {
    // The maximum changes nothing, but keeps the product from being fused with the difference.
    const auto scaled = hn::Max(hn::Mul(hn::LoadU(d, quotients + i), factor), hn::Zero(d));
    hn::StoreU(hn::Div(hn::Sub(scaled, mean), deviation), d, floats + i);
  }
}

// Of 256 floats.
inline void round_to_halves(const float* floats, DType dtype, std::uint16_t* halves) {
  for (std::size_t i = 0; i < 256; i += hn::Lanes(Floats())) {
    const auto value = hn::LoadU(Floats(), floats + i);
    const auto upper = hn::BitCast(hn::RebindToSigned<Floats>(),
                                   hn::ShiftRight<16>(to_bfloat16<Formula::divide>(value)));
    hn::StoreU(dtype == DType::float16 ? to_float16(value) : hn::DemoteTo(Halves(), upper),
               Halves(), halves + i);
  }
}

inline void choose_formula(Conversion& how, DType dtype) {
  const int channels = how.channels;
  float wanted[4][256];
  for (int c = 0; c < channels; ++c) exact_floats(how, c, wanted[c]);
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
