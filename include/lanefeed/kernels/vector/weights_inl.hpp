// Filter weights, with a lane for each output. Included once for each fixed-width target.
//
// This takes short cuts that Axis::weigh does not: a reciprocal for the division, fused
// multiply-adds, and a series for the sines. They move a scaled weight by less than 1e-7, so they
// change its rounding only next to a half. A block with such a weight, about one in 50,000, is done
// again by Axis::weigh. The result is therefore Pillow's, not just close.

using Doubles = hn::ScalableTag<double>;
using Ints = hn::FixedTag<std::int32_t, weight_block>;

HWY_INLINE hn::Vec<Doubles> all(double value) { return hn::Set(Doubles(), value); }

// The coefficient of t^2n in the series of sin(t) / t.
constexpr double sinc_term(int n) { return n == 0 ? 1 : -sinc_term(n - 1) / (2 * n * (2 * n + 1)); }

// `Count` terms of that series, from the `First` on, where `square` is t^2. They are summed in
// pairs, so that few products wait for one another. Twelve give each filter's value to 1e-14.
template <int First, int Count>
HWY_INLINE hn::Vec<Doubles> sinc_terms(hn::Vec<Doubles> square) {
  constexpr double first = sinc_term(First);
  if constexpr (Count == 1) {
    return all(first);
  } else {
    constexpr int half = Count > 4 ? 4 : Count / 2;
    auto power = square;
    if constexpr (half > 1) power = hn::Mul(power, power);
    if constexpr (half > 2) power = hn::Mul(power, power);
    return hn::MulAdd(sinc_terms<First + half, Count - half>(square), power,
                      sinc_terms<First, half>(square));
  }
}

// Within the radius. Only box has taps outside it.
template <Filter F>
HWY_INLINE hn::Vec<Doubles> filter_values(hn::Vec<Doubles> x) {
  const auto one = all(1);
  const auto a = hn::Abs(x);
  if constexpr (F == Filter::box) {
    return hn::IfThenElseZero(hn::And(hn::Gt(x, all(-0.5)), hn::Le(x, all(0.5))), one);
  } else if constexpr (F == Filter::bilinear) {
    return hn::Sub(one, a);
  } else if constexpr (F == Filter::bicubic) {
    // Both cubics are (1 - a) times a quadratic.
    const auto near = hn::MulAdd(hn::Mul(a, a), all(-1.5), hn::Add(a, one));
    const auto from_end = hn::Sub(all(2), a);
    const auto far = hn::Mul(hn::Mul(from_end, from_end), all(0.5));
    return hn::Mul(hn::Sub(one, a), hn::IfThenElse(hn::Lt(a, one), near, far));
  } else if constexpr (F == Filter::hamming) {
    // With t = x pi, cos t = 1 - 2 sin^2 (t / 2).
    const auto square = hn::Mul(hn::Mul(x, x), all(pi * pi));
    const auto half = sinc_terms<0, 12>(hn::Mul(square, all(0.25)));
    const auto cosine = hn::MulAdd(hn::Mul(square, all(-0.5)), hn::Mul(half, half), one);
    return hn::Mul(sinc_terms<0, 12>(square), hn::MulAdd(all(0.46F), cosine, all(0.54F)));
  } else {
    // With t = x pi / 3, sin 3t = sin t (3 - 4 sin^2 t).
    const auto square = hn::Mul(hn::Mul(x, x), all(pi * pi / 9));
    const auto ratio = sinc_terms<0, 12>(square);
    const auto both = hn::Mul(ratio, ratio);
    return hn::Mul(both, hn::MulAdd(hn::Mul(square, all(-4.0 / 3)), both, one));
  }
}

inline constexpr int block_vectors = weight_block / static_cast<int>(hn::MaxLanes(Doubles()));
using BlockOfDoubles = hn::Vec<Doubles>[block_vectors];

// Of whole numbers.
HWY_INLINE hn::Vec<Ints> to_ints(const BlockOfDoubles& whole) {
#if LANEFEED_BUILD_AVX2
  return hn::DemoteTo(Ints(), whole[0]);
#else
  // The sum has the number in its low bits.
  return hn::ConcatEven(Ints(), hn::BitCast(Ints(), hn::Add(whole[1], all(0x1.8p52))),
                        hn::BitCast(Ints(), hn::Add(whole[0], all(0x1.8p52))));
#endif
}

// The taps of a block's outputs, in source pixels.
struct BlockTaps {
  // NOLINTNEXTLINE(modernize-use-equals-default): an implicit one would lack the target
  HWY_INLINE BlockTaps() {}

  BlockOfDoubles center;
  BlockOfDoubles first;  // the start of the line that holds `begin`
  BlockOfDoubles begin;
  BlockOfDoubles end;
};

// The bounds are steps, so these operations are exactly those of Axis::taps.
template <int Alignment>
HWY_INLINE void find_taps(const Axis& axis, int origin, int block, BlockTaps& taps) {
#pragma GCC unroll 2
  for (int v = 0; v < block_vectors; ++v) {
    const int output = axis.first + v * weight_block / block_vectors;
    const auto lanes = hn::Iota(Doubles(), output + 0.5);
    const auto middle = hn::Min(hn::Add(lanes, all(block)), all(axis.first + axis.count - 0.5));
    auto offset = hn::Mul(middle, all(axis.scale));
#if LANEFEED_BUILD_AVX2
    __asm__("" : "+x"(offset.raw));
#else
    __asm__("" : "+w"(offset.raw));
#endif
    const auto center = taps.center[v] = hn::Add(all(axis.start), offset);
    taps.begin[v] =
        hn::Max(hn::Trunc(hn::Add(hn::Sub(center, all(axis.support)), all(0.5))), all(0));
    taps.end[v] =
        hn::Min(hn::Trunc(hn::Add(hn::Add(center, all(axis.support)), all(0.5))), all(axis.size));
    const auto line = hn::Trunc(hn::Mul(hn::Sub(taps.begin[v], all(origin)), all(1.0 / Alignment)));
    taps.first[v] = Alignment > 1 ? hn::MulAdd(line, all(Alignment), all(origin)) : taps.begin[v];
  }
}

// Writes the filter's value at `count` taps from each output's first, and sets `scale` to what
// makes weights of them.
template <Filter F, int Alignment>
HWY_INLINE void sample_filter(const Axis& axis, const BlockTaps& taps, int count, double* values,
                              BlockOfDoubles& scale) {
  const auto squeeze = all(axis.squeeze);
  // Box has steps, so it counts taps, and gets its argument as Axis::weigh does. The others move
  // the argument itself, and have their limits half way between taps.
  constexpr bool exact = F == Filter::box;
  BlockOfDoubles at, from, to, sum;
#pragma GCC unroll 2
  for (int v = 0; v < block_vectors; ++v) {
    const auto center = taps.center[v];
    at[v] =
        exact ? taps.first[v] : hn::Mul(hn::Add(hn::Sub(taps.first[v], center), all(0.5)), squeeze);
    from[v] = exact ? taps.begin[v] : hn::Mul(hn::Sub(taps.begin[v], center), squeeze);
    to[v] = exact ? taps.end[v] : hn::Mul(hn::Sub(taps.end[v], center), squeeze);
    sum[v] = all(0);
  }
  for (int t = 0; t < count; ++t) {
#pragma GCC unroll 2
    for (int v = 0; v < block_vectors; ++v, values += hn::Lanes(Doubles())) {
      const auto x =
          exact ? hn::Mul(hn::Add(hn::Sub(at[v], taps.center[v]), all(0.5)), squeeze) : at[v];
      auto inside = hn::Lt(at[v], to[v]);
      if constexpr (Alignment > 1) inside = hn::And(inside, hn::Ge(at[v], from[v]));
      const auto value = hn::IfThenElseZero(inside, filter_values<F>(x));
      hn::StoreU(value, Doubles(), values);
      sum[v] = hn::Add(sum[v], value);
      at[v] = hn::Add(at[v], exact ? all(1) : squeeze);
    }
  }
#pragma GCC unroll 2
  for (int v = 0; v < block_vectors; ++v)
    scale[v] =
        hn::Div(all(1 << weight_bits), hn::IfThenElse(hn::Eq(sum[v], all(0)), all(1), sum[v]));
}

// Returns false if a weight is too near a half to trust.
HWY_INLINE bool round_weights(const double* values, int count, const BlockOfDoubles& scale,
                              std::int32_t* raw) {
  auto worst = all(0);
  for (std::ptrdiff_t t = 0; t < count; ++t) {
    BlockOfDoubles rounded;
#pragma GCC unroll 2
    for (int v = 0; v < block_vectors; ++v, values += hn::Lanes(Doubles())) {
      const auto scaled = hn::Mul(hn::LoadU(Doubles(), values), scale[v]);
      rounded[v] = hn::Round(scaled);
      worst = hn::Max(worst, hn::Abs(hn::Sub(scaled, rounded[v])));
    }
    hn::StoreU(to_ints(rounded), Ints(), raw + t * weight_block);
  }
  return hn::AllTrue(Doubles(), hn::Lt(worst, all(0.5 - 0x1p-21)));
}

// `Format::encode` turns a block's weights into what its filter loop reads. They start at a
// multiple of `Format::alignment` taps.
//
// Each step of a block waits for the one before, so each is done for a batch of blocks in turn.
template <Filter F, class Format>
void weigh_blocks(const Axis& whole_axis, int origin, const Weights& all_weights, double* scratch) {
  // Copies, which no store can change.
  const Axis axis = whole_axis;
  const Weights weights = all_weights;
  constexpr int mask = Format::alignment - 1;
  const int batch = weight_batch(weights.block_words) * weight_block;
  auto* const raws =
      reinterpret_cast<std::int32_t*>(scratch + batch / weight_block * weights.block_words);
  for (int first = 0; first < axis.count; first += batch) {
    const int blocks = divide_up(lesser(batch, axis.count - first), weight_block);
    BlockTaps taps[max_weight_batch];
    auto most = hn::Zero(Ints());
    for (int i = 0, block = first; i < blocks; ++i, block += weight_block) {
      find_taps<Format::alignment>(axis, origin, block, taps[i]);
      const auto begin = hn::Sub(to_ints(taps[i].begin), hn::Set(Ints(), origin));
      const auto end = hn::Sub(to_ints(taps[i].end), hn::Set(Ints(), origin));
      hn::StoreU(begin, Ints(), weights.begin + block);
      hn::StoreU(end, Ints(), weights.end + block);
      most = hn::Max(most, hn::Sub(end, hn::And(begin, hn::Set(Ints(), ~mask))));
    }
    const int count = hn::GetLane(hn::MaxOfLanes(Ints(), most));
    BlockOfDoubles scales[max_weight_batch];
    for (std::ptrdiff_t i = 0; i < blocks; ++i) {
      sample_filter<F, Format::alignment>(axis, taps[i], count, scratch + i * weights.block_words,
                                          scales[i]);
    }
    for (int i = 0, block = first; i < blocks; ++i, block += weight_block) {
      double* const values = scratch + i * weights.block_words;
      std::int32_t* const raw = raws + i * weights.block_words;
      if (HWY_LIKELY(round_weights(values, count, scales[i], raw))) continue;
      for (int j = 0; j < lesser(weight_block, axis.count - block); ++j) {
        whole_axis.weigh(block + j, values,
                         raw + (weights.begin[block + j] & mask) * weight_block + j, weight_block);
      }
    }
    for (std::ptrdiff_t i = 0, block = first; i < blocks; ++i, block += weight_block) {
      std::int32_t* const raw = raws + i * weights.block_words;
#pragma GCC unroll 3
      for (std::ptrdiff_t t = 0; t < 3; ++t)
        hn::StoreU(hn::Zero(Ints()), Ints(), raw + (count + t) * weight_block);
      Format::encode({raw, count, weights.begin + block,
                      weights.values + (block >> 2) * weights.block_words,
                      weights.bias + block * 4});
    }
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
