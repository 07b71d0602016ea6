// Turns bytes into normalized floats. Included once for each target.
//
// torch divides twice, which is slow. x * high + x * low, where high + low is the reciprocal to
// 48 bits, nearly always has the bits of the quotient. A channel has only 256 inputs, so
// `converts_exactly` tries them all, and the rare Conversion that fails is left to plain code.

using Floats = hn::ScalableTag<float>;

HWY_INLINE hn::Vec<Floats> times(hn::Vec<Floats> x, hn::Vec<Floats> high, hn::Vec<Floats> low) {
  return hn::MulAdd(x, high, hn::Mul(x, low));
}

inline bool converts_exactly(const Conversion& how, int channels) {
  const Floats d;
  const hn::RebindToUnsigned<Floats> bits;
  for (int first = 0; first < 256; first += static_cast<int>(hn::Lanes(d))) {
    const auto x = hn::Iota(d, static_cast<float>(first));
    const auto scaled = times(x, hn::Set(d, how.scale_high), hn::Set(d, how.scale_low));
    auto same = hn::RebindMask(
        bits, hn::Eq(scaled, hn::Mul(hn::Div(x, hn::Set(d, how.divisor)), hn::Set(d, how.factor))));
    for (int c = 0; c < channels; ++c) {
      const auto centered = hn::Sub(scaled, hn::Set(d, how.mean[c]));
      const auto product =
          times(centered, hn::Set(d, how.inverse_high[c]), hn::Set(d, how.inverse_low[c]));
      same =
          hn::And(same, hn::Eq(hn::BitCast(bits, product),
                               hn::BitCast(bits, hn::Div(centered, hn::Set(d, how.deviation[c])))));
    }
    if (!hn::AllTrue(bits, same)) return false;
  }
  return true;
}

// Lane i gets values[(first + i) % pattern].
HWY_INLINE hn::Vec<Floats> spread(const float* values, std::size_t first) {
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

template <DType To>
HWY_INLINE void convert_vector(const std::uint8_t* in, hn::Vec<Floats> scale_high,
                               hn::Vec<Floats> scale_low, hn::Vec<Floats> mean,
                               hn::Vec<Floats> high, hn::Vec<Floats> low, std::uint8_t* out) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const hn::Rebind<std::uint16_t, Floats> halves;
  const auto x =
      hn::ConvertTo(d, hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint8_t, Floats>(), in)));
  const auto value = times(hn::Sub(times(x, scale_high, scale_low), mean), high, low);
  if constexpr (To == DType::float32) {
    hn::StoreU(value, d, reinterpret_cast<float*>(out));
  } else if constexpr (To == DType::float16) {
    hn::StoreU(hn::BitCast(halves, hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), value)),
               halves, reinterpret_cast<std::uint16_t*>(out));
  } else {
    // Highway 1.0's own bfloat16 truncates.
    const hn::RebindToUnsigned<Floats> words;
    const auto bits = hn::BitCast(words, value);
    const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
    const auto rounded = hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(words, 0x7fff)), odd));
    hn::StoreU(hn::TruncateTo(halves, rounded), halves, reinterpret_cast<std::uint16_t*>(out));
  }
}

// Three vectors hold whole pixels of 1, 3 or 4 channels, so each keeps its own constants.
template <DType To>
void convert_rows(const ConvertJob job) {
  const Conversion& how = *job.conversion;
  const std::size_t n = hn::Lanes(Floats());
  constexpr std::size_t bytes = element_bytes(To);
  const auto scale_high = hn::Set(Floats(), how.scale_high);
  const auto scale_low = hn::Set(Floats(), how.scale_low);
  const auto mean0 = spread(how.mean, 0), mean1 = spread(how.mean, n),
             mean2 = spread(how.mean, 2 * n);
  const auto high0 = spread(how.inverse_high, 0), high1 = spread(how.inverse_high, n),
             high2 = spread(how.inverse_high, 2 * n);
  const auto low0 = spread(how.inverse_low, 0), low1 = spread(how.inverse_low, n),
             low2 = spread(how.inverse_low, 2 * n);
  const std::size_t count = job.count;
  const std::size_t last = count - 3 * n;
  for (int y = 0; y < job.rows; ++y) {
    for (std::size_t next = 0; next < count; next += 3 * n) {
      // The last step overlaps the one before.
      const std::size_t i = next < last ? next : last;
      const std::uint8_t* in = job.in[y] + i;
      std::uint8_t* out = job.out[y] + i * bytes;
      convert_vector<To>(in, scale_high, scale_low, mean0, high0, low0, out);
      convert_vector<To>(in + n, scale_high, scale_low, mean1, high1, low1, out + n * bytes);
      convert_vector<To>(in + 2 * n, scale_high, scale_low, mean2, high2, low2,
                         out + 2 * n * bytes);
    }
  }
}

inline void convert(const ConvertJob& job) {
  if (job.count < 3 * static_cast<int>(hn::Lanes(Floats()))) return narrower::convert(job);
  if (job.dtype == DType::float32) return convert_rows<DType::float32>(job);
  if (job.dtype == DType::float16) return convert_rows<DType::float16>(job);
  convert_rows<DType::bfloat16>(job);
}
