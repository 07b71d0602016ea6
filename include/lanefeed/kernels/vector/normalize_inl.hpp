// Turns rows of bytes into floats, by a formula of formulas_inl.hpp. Included once for each target.

// What the elements of a row are: interleaved channels, or one channel in either direction.
enum class Walk { interleaved, forwards, backwards };

// On AVX2, packing is cheapest if one vector has the even elements and the other the odd ones.
#if HWY_TARGET == HWY_AVX2
template <DType To, Walk W>
// NOLINTNEXTLINE(google-readability-casting): it takes the substituted arguments for casts
constexpr bool alternates = (To == DType::bfloat16) && (W != Walk::interleaved);
#else
template <DType To, Walk W>
constexpr bool alternates = false;
#endif

// The first or the second of a pair of vectors.
template <int Which, DType To, Walk W>
HWY_INLINE hn::Vec<Floats> load_floats(const std::uint8_t* pair) {
  const hn::RebindToSigned<Floats> ints;
#if HWY_TARGET == HWY_AVX2
  // One load serves both, and no shuffle has to cross the halves. Negative indices give zeros.
  constexpr int first = alternates<To, W> ? Which : 8 * Which;
  constexpr int at = (W == Walk::backwards ? 15 - first : first) - 256;
  constexpr int by = (alternates<To, W> ? 2 : 1) * (W == Walk::backwards ? -1 : 1);
  const hn::Vec<decltype(ints)> order{_mm256_setr_epi32(
      at, at + by, at + 2 * by, at + 3 * by, at + 4 * by, at + 5 * by, at + 6 * by, at + 7 * by)};
  return hn::ConvertTo(Floats(),
                       hn::TableLookupBytesOr0(
                           hn::LoadDup128(hn::Repartition<std::uint8_t, Floats>(), pair), order));
#else
  const std::uint8_t* from = pair + (W == Walk::backwards ? 1 - Which : Which) * hn::Lanes(ints);
  const auto values = hn::ConvertTo(
      Floats(), hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint8_t, Floats>(), from)));
  return W == Walk::backwards ? hn::Reverse(Floats(), values) : values;
#endif
}

template <DType To, Formula How, Walk W>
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
    const auto first = to_bfloat16<How>(a);
    const auto second = hn::BitCast(both, to_bfloat16<How>(b));
    if constexpr (alternates<To, W>) {
      hn::StoreU(hn::OddEven(second, hn::BitCast(both, hn::ShiftRight<16>(first))), both, halves);
    } else {
      hn::StoreU(hn::ConcatOdd(both, second, hn::BitCast(both, first)), both, halves);
    }
  }
}

// The constants for the `vector`th vector of a row.
template <Walk W>
HWY_INLINE hn::Vec<Floats> repeated(const float* values, std::size_t vector) {
  const std::size_t first = vector * hn::Lanes(Floats());
  if constexpr (W != Walk::interleaved) {
    return hn::Set(Floats(), *values);
  } else if constexpr (hn::MaxLanes(Floats()) <= 8) {
    return hn::LoadU(Floats(), values + first % Conversion::pattern);
  } else {
    float lanes[hn::MaxLanes(Floats())];
    for (std::size_t i = 0; i < hn::Lanes(Floats()); i += 4) {
      std::memcpy(lanes + i, values + (first + i) % Conversion::pattern, 4 * sizeof(float));
    }
    return hn::LoadU(Floats(), lanes);
  }
}

// A step is some pairs of vectors. Three vectors hold whole pixels of 3 or 4 channels, so
// interleaved rows have three sets of constants, and three pairs.
template <DType To, Formula How, Walk W>
void convert_rows(const ConvertJob& job) {
  const Conversion& how = *job.conversion;
  constexpr std::ptrdiff_t pairs = W == Walk::interleaved ? 3 : 2;
  const auto pair = static_cast<std::ptrdiff_t>(2 * hn::Lanes(Floats()));
  const std::ptrdiff_t in_pair = W == Walk::backwards ? -pair : pair;
  const std::ptrdiff_t out_pair = pair * static_cast<std::ptrdiff_t>(element_bytes(To));
  const auto gain = hn::Set(Floats(), how.gain);
  const auto offset0 = repeated<W>(how.offset, 0), offset1 = repeated<W>(how.offset, 1),
             offset2 = repeated<W>(how.offset, 2);
  const auto high0 = repeated<W>(how.high, 0), high1 = repeated<W>(how.high, 1),
             high2 = repeated<W>(how.high, 2);
  const auto low0 = repeated<W>(how.low, 0), low1 = repeated<W>(how.low, 1),
             low2 = repeated<W>(how.low, 2);
  const std::ptrdiff_t last = job.count - pairs * pair;
  for (int y = 0; y < job.rows; ++y) {
    const std::uint8_t* in = job.in[y] + (W == Walk::backwards ? job.count - pair : 0);
    const std::uint8_t* last_in = W == Walk::backwards ? in - last : in + last;
    std::uint8_t* out = job.out[y];
    std::uint8_t* last_out = out + last * element_bytes(To);
    for (;; in += pairs * in_pair, out += pairs * out_pair) {
      const bool final = out >= last_out;
      if (HWY_UNLIKELY(final)) {
        // It overlaps the step before.
        in = last_in;
        out = last_out;
      }
      store_pair<To, How, W>(evaluate<How>(load_floats<0, To, W>(in), gain, offset0, high0, low0),
                             evaluate<How>(load_floats<1, To, W>(in), gain, offset1, high1, low1),
                             out);
      store_pair<To, How, W>(
          evaluate<How>(load_floats<0, To, W>(in + in_pair), gain, offset2, high2, low2),
          evaluate<How>(load_floats<1, To, W>(in + in_pair), gain, offset0, high0, low0),
          out + out_pair);
      if constexpr (pairs > 2) {
        store_pair<To, How, W>(
            evaluate<How>(load_floats<0, To, W>(in + 2 * in_pair), gain, offset1, high1, low1),
            evaluate<How>(load_floats<1, To, W>(in + 2 * in_pair), gain, offset2, high2, low2),
            out + 2 * out_pair);
      }
      if (final) break;
    }
  }
}

template <DType To, Formula How>
HWY_INLINE void convert_with(const ConvertJob& job) {
  if (job.conversion->channels > 1) return convert_rows<To, How, Walk::interleaved>(job);
  if (job.mirror) return convert_rows<To, How, Walk::backwards>(job);
  convert_rows<To, How, Walk::forwards>(job);
}

template <DType To>
HWY_INLINE void convert_halves(const ConvertJob& job) {
  if (job.conversion->formula == Formula::linear) return convert_with<To, Formula::linear>(job);
  convert_with<To, Formula::reciprocal>(job);
}

inline void convert(const ConvertJob& job) {
  if (job.conversion->formula == Formula::divide ||
      job.count < 6 * static_cast<int>(hn::Lanes(Floats())))
    return narrower::convert(job);
  if (job.dtype == DType::float32) return convert_with<DType::float32, Formula::reciprocal>(job);
  if (job.dtype == DType::float16) return convert_halves<DType::float16>(job);
  convert_halves<DType::bfloat16>(job);
}
