// Filter weights, with a lane for each output. Included once for each fixed-width target.
//
// This takes short cuts that Axis::weigh does not: a reciprocal for the division, fused
// multiply-adds, SLEEF's sine, and one sine for Lanczos's two. They move a scaled weight by less
// than 1e-7, so they change its rounding only next to a half. A block with such a weight, about
// one in 50,000, is done again by Axis::weigh. The result is therefore Pillow's, not just close.

using Doubles = hn::ScalableTag<double>;
using Ints = hn::FixedTag<std::int32_t, weight_block>;

// Declared here, since <sleef.h> hides the wide variants from a file built without -mavx.
#define LANEFEED_QUOTE_AS_IS(text) #text
#define LANEFEED_QUOTE(text) LANEFEED_QUOTE_AS_IS(text)
#if LANEFEED_BUILD_AVX2
__m256d sleef_sin(__m256d x) __asm__(LANEFEED_QUOTE(__USER_LABEL_PREFIX__) "Sleef_sind4_u35avx2");
#else
float64x2_t sleef_sin(float64x2_t x) __asm__(
    LANEFEED_QUOTE(__USER_LABEL_PREFIX__) "Sleef_sind2_u35advsimd");
#endif
#undef LANEFEED_QUOTE
#undef LANEFEED_QUOTE_AS_IS

HWY_INLINE hn::Vec<Doubles> sine(hn::Vec<Doubles> x) { return hn::Vec<Doubles>{sleef_sin(x.raw)}; }

HWY_INLINE hn::Vec<Doubles> all(double value) { return hn::Set(Doubles(), value); }

template <Filter F>
HWY_INLINE hn::Vec<Doubles> filter_values(hn::Vec<Doubles> x) {
  const auto one = all(1);
  const auto a = hn::Abs(x);
  if constexpr (F == Filter::box) {
    return hn::IfThenElseZero(hn::And(hn::Gt(x, all(-0.5)), hn::Le(x, all(0.5))), one);
  } else if constexpr (F == Filter::bilinear) {
    return hn::Max(hn::Sub(one, a), all(0));
  } else if constexpr (F == Filter::bicubic) {
    const auto near = hn::MulAdd(hn::Mul(hn::MulAdd(all(1.5), a, all(-2.5)), a), a, one);
    const auto far =
        hn::MulAdd(hn::MulAdd(hn::MulAdd(all(-0.5), a, all(2.5)), a, all(-4)), a, all(2));
    return hn::IfThenElse(hn::Lt(a, one), near, hn::IfThenElseZero(hn::Lt(a, all(2)), far));
  } else {
    // Outside the radius, the sine of the clamped angle is 0. At 0 itself, divide by something
    // else.
    const auto centered = hn::Eq(a, all(0));
    const auto angle = hn::IfThenElse(
        centered, one, hn::Min(hn::Mul(a, all(F == Filter::hamming ? pi : pi / 3)), all(pi)));
    const auto s = sine(angle);
    if constexpr (F == Filter::hamming) {
      const auto window = hn::MulAdd(all(0.46F), sine(hn::Sub(all(pi / 2), angle)), all(0.54F));
      return hn::IfThenElse(centered, one, hn::Mul(hn::Div(s, angle), window));
    } else {
      // sin 3t = sin t (3 - 4 sin^2 t)
      const auto ratio = hn::Div(s, angle);
      const auto third = hn::MulAdd(hn::Mul(s, s), all(-4.0 / 3), one);
      return hn::IfThenElse(centered, one, hn::Mul(hn::Mul(ratio, ratio), third));
    }
  }
}

// Weighs the outputs of one vector, whose `begin` and `end` are set, for `taps` taps from the start
// of each one's first line. Returns false if a weight is too near a half to trust.
template <Filter F>
HWY_INLINE bool weigh_lanes(const Axis& axis, hn::Vec<Doubles> center, hn::Vec<Doubles> first,
                            hn::Vec<Doubles> begin, hn::Vec<Doubles> end, int taps, double* scratch,
                            std::int32_t* raw) {
  const Doubles d;
  const hn::Rebind<std::int32_t, Doubles> di;
  const auto squeeze = all(axis.squeeze);
  auto sum = all(0);
  auto tap = first;
  for (std::ptrdiff_t t = 0; t < taps; ++t, tap = hn::Add(tap, all(1))) {
    const auto x = hn::Mul(hn::Add(hn::Sub(tap, center), all(0.5)), squeeze);
    const auto value =
        hn::IfThenElseZero(hn::And(hn::Ge(tap, begin), hn::Lt(tap, end)), filter_values<F>(x));
    hn::StoreU(value, d, scratch + t * weight_block);
    sum = hn::Add(sum, value);
  }
  const auto scale =
      hn::Div(all(1 << weight_bits), hn::IfThenElse(hn::Eq(sum, all(0)), all(1), sum));
  auto worst = all(0);
  for (std::ptrdiff_t t = 0; t < taps; ++t) {
    const auto scaled = hn::Mul(hn::LoadU(d, scratch + t * weight_block), scale);
    const auto rounded = hn::Round(scaled);
    worst = hn::Max(worst, hn::Abs(hn::Sub(scaled, rounded)));
    hn::StoreU(hn::DemoteTo(di, rounded), di, raw + t * weight_block);
  }
  return hn::AllTrue(d, hn::Lt(worst, all(0.5 - 0x1p-21)));
}

// `Format::encode` turns a block's weights, stored by tap and then by output, into what its
// filter loop reads. They start and end at a multiple of `Format::alignment` taps.
template <Filter F, class Format>
void weigh_blocks(const Axis& axis, int origin, const Weights& weights, double* scratch) {
  const Doubles d;
  const hn::Rebind<std::int32_t, Doubles> di;
  constexpr int lanes = static_cast<int>(hn::MaxLanes(Doubles()));
  constexpr int mask = Format::alignment - 1;
  auto* raw = reinterpret_cast<std::int32_t*>(scratch + weights.block_words);
  for (int block = 0; block < axis.count; block += weight_block) {
    hn::Vec<Doubles> center[weight_block / lanes];
    hn::Vec<Doubles> begin[weight_block / lanes];
    hn::Vec<Doubles> end[weight_block / lanes];
    for (int v = 0; v < weight_block / lanes; ++v) {
      const int output = block + v * lanes;
      // The bounds are steps, so these operations are exactly those of Axis::taps.
      const auto index = hn::Min(hn::Add(hn::Iota(d, 0), all(output)), all(axis.count - 1));
      auto offset = hn::Mul(hn::Add(index, all(axis.first + 0.5)), all(axis.scale));
#if LANEFEED_BUILD_AVX2
      __asm__("" : "+x"(offset.raw));
#else
      __asm__("" : "+w"(offset.raw));
#endif
      center[v] = hn::Add(all(axis.start), offset);
      begin[v] =
          hn::Max(hn::Trunc(hn::Add(hn::Sub(center[v], all(axis.support)), all(0.5))), all(0));
      end[v] = hn::Min(hn::Trunc(hn::Add(hn::Add(center[v], all(axis.support)), all(0.5))),
                       all(axis.size));
      hn::StoreU(hn::DemoteTo(di, hn::Sub(begin[v], all(origin))), di, weights.begin + output);
      hn::StoreU(hn::DemoteTo(di, hn::Sub(end[v], all(origin))), di, weights.end + output);
    }
    int taps = 0;
    for (int output = block; output < block + weight_block; ++output) {
      taps = greater(taps, weights.end[output] - (weights.begin[output] & ~mask));
    }
    bool trusted = true;
    for (int v = 0; v < weight_block / lanes; ++v) {
      const auto aligned =
          hn::And(hn::LoadU(di, weights.begin + block + v * lanes), hn::Set(di, ~mask));
      const auto first = hn::Add(hn::PromoteTo(d, aligned), all(origin));
      trusted &=
          weigh_lanes<F>(axis, center[v], first, begin[v], end[v], taps, scratch, raw + v * lanes);
    }
    for (; (taps & mask) != 0; ++taps)
      hn::StoreU(hn::Zero(Ints()), Ints(), raw + std::ptrdiff_t{taps} * weight_block);
    for (int i = 0; !trusted && i < lesser(weight_block, axis.count - block); ++i) {
      axis.weigh(block + i, scratch, raw + (weights.begin[block + i] & mask) * weight_block + i,
                 weight_block);
    }
    Format::encode(raw, taps, weights.values + block / weight_block * weights.block_words,
                   weights.bias + std::ptrdiff_t{block} * 4);
  }
}

template <class Format>
void weigh(const Axis& axis, int origin, const Weights& weights, double* scratch) {
  switch (axis.filter) {
    case Filter::bilinear:
      return weigh_blocks<Filter::bilinear, Format>(axis, origin, weights, scratch);
    case Filter::hamming:
      return weigh_blocks<Filter::hamming, Format>(axis, origin, weights, scratch);
    case Filter::bicubic:
      return weigh_blocks<Filter::bicubic, Format>(axis, origin, weights, scratch);
    case Filter::lanczos:
      return weigh_blocks<Filter::lanczos, Format>(axis, origin, weights, scratch);
    default:
      return weigh_blocks<Filter::box, Format>(axis, origin, weights, scratch);
  }
}
