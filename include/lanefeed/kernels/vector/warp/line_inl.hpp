// Filters a WarpLine. Included once for each target.
//
// With e = 2^-24, rounding the weights costs a value at most 1.5 * 255 e, and each of its five sums
// at most 256 e. That is under 1,700 e, and the tolerance is 2,048 e.
inline constexpr float line_tolerance = 0x1p-13F;

// Adding this rounds to a whole number, and leaves that in the lowest bits.
inline constexpr float rounder = 0x1.8p23F;
inline constexpr std::uint32_t rounder_bits = 0x4b400000;

// Moves the bytes up, and adds `value`, rounded. The caller takes the rounders off in the end.
HWY_INLINE WordVec append_rounded(WordVec bytes, FloatVec value) {
  return hn::Add(hn::ShiftLeft<8>(bytes),
                 hn::BitCast(Words(), hn::Add(value, hn::Set(Floats(), rounder))));
}

// Adds byte `Byte` of each word, times its weight, to `sum`.
template <bool Same, int Byte>
HWY_INLINE FloatVec add_tap(const WarpLine& line, int tap, std::ptrdiff_t word, ByteVec bytes,
                            FloatVec sum) {
  const Floats f;
  WordVec words = hn::BitCast(Words(), bytes);
  if constexpr (Byte > 0) words = hn::ShiftRight<8 * Byte>(words);
  if constexpr (Byte < 3) words = hn::And(words, hn::Set(Words(), 255));
  const FloatVec weight =
      Same ? hn::Set(f, line.weights[tap][0][0]) : hn::LoadU(f, line.weights[tap][Byte] + word);
  return hn::MulAdd(weight, hn::ConvertTo(f, hn::BitCast(Ints(), words)), sum);
}

// Appends that byte's level to `high`, were its value at the top of the tolerance, and to `low`,
// were it `range` less. Then does the bytes below.
template <int Taps, bool Same, int Byte>
HWY_INLINE void filter_bytes(const WarpLine& line, std::ptrdiff_t word, ByteVec a, ByteVec b,
                             ByteVec c, ByteVec d, FloatVec range, WordVec& high, WordVec& low) {
  const Floats f;
  FloatVec value = hn::Set(f, line_tolerance - 0.5F);
  value = add_tap<Same, Byte>(line, 1, word, b, add_tap<Same, Byte>(line, 0, word, a, value));
  if constexpr (Taps == 4) {
    value = add_tap<Same, Byte>(line, 3, word, d, add_tap<Same, Byte>(line, 2, word, c, value));
    value = hn::Min(hn::Max(value, hn::Zero(f)), hn::Set(f, 255));
  }
  high = append_rounded(high, value);
  low = append_rounded(low, hn::Sub(value, range));
  if constexpr (Byte > 0)
    filter_bytes<Taps, Same, Byte - 1>(line, word, a, b, c, d, range, high, low);
}

template <int Taps, bool Same>
void filter_line(WarpLine& line) {
  const Bytes u8;
  const FloatVec range = hn::Set(Floats(), line.exact_in_floats ? 0 : 2 * line_tolerance);
  const WordVec rounders = hn::Set(Words(), rounder_bits * 0x01010101);
  const std::uint8_t* const taps[] = {line.taps[0], line.taps[1], line.taps[Taps - 2],
                                      line.taps[Taps - 1]};
  const std::ptrdiff_t end = line.end;
  std::uint8_t* result = line.result;
  std::uint8_t* doubtful = line.doubtful;
  for (std::ptrdiff_t i = line.begin; i < end; i += hn::Lanes(u8), result += hn::Lanes(u8)) {
    const ByteVec a = hn::LoadU(u8, taps[0] + i), b = hn::LoadU(u8, taps[1] + i);
    const ByteVec c = hn::LoadU(u8, taps[2] + i), d = hn::LoadU(u8, taps[3] + i);
    WordVec high = hn::Zero(Words()), low = high;
    filter_bytes<Taps, Same, 3>(line, i >> 2, a, b, c, d, range, high, low);
    const ByteVec levels = hn::BitCast(u8, hn::Sub(high, rounders));
    ByteVec uneven = hn::Xor(a, b);
    if constexpr (Taps == 4) uneven = hn::Or(uneven, hn::Or(hn::Xor(a, c), hn::Xor(a, d)));
    const ByteVec doubts = hn::Min(hn::BitCast(u8, hn::Sub(high, low)), uneven);
    hn::StoreU(levels, u8, result);
    doubtful += hn::StoreMaskBits(u8, hn::Not(hn::Eq(doubts, hn::Zero(u8))), doubtful);
  }
}

inline void line(int taps, WarpLine& job) {
  if (taps == 2) return job.same_weights ? filter_line<2, true>(job) : filter_line<2, false>(job);
  job.same_weights ? filter_line<4, true>(job) : filter_line<4, false>(job);
}
