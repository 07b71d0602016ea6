// Blends, in floats as Pillow does them, and along a line that gives the same bytes.

HWY_INLINE IntVec blended_quarter(ByteVec first, ByteVec second, int which, RealVec alpha) {
  const RealVec start = hn::ConvertTo(Reals(), quarter(first, which));
  const RealVec difference = hn::Sub(hn::ConvertTo(Reals(), quarter(second, which)), start);
  return truncated(hn::Add(start, unfused_product(alpha, difference)));
}

inline void blend_floats(const ColorRun& given) {
  const ColorRun run = given;
  const RealVec alpha = hn::Set(Reals(), run.alpha);
  const std::ptrdiff_t moves = run.first_is_flat ? 0 : -1;
  for (std::ptrdiff_t i = 0; i < run.pixels * run.channels; i += lanes()) {
    const ByteVec a = load(run.first + (i & moves)), b = load(run.in + i);
    store(from_quarters(blended_quarter(a, b, 0, alpha), blended_quarter(a, b, 1, alpha),
                        blended_quarter(a, b, 2, alpha), blended_quarter(a, b, 3, alpha)),
          run.out + i);
  }
}

HWY_INLINE void blend_along(const ColorRun run, BlendLine line) {
  const std::ptrdiff_t count = run.pixels * run.channels;
  if (run.first_is_flat) {
    const ByteVec first = load(run.first);
    for (std::ptrdiff_t i = 0; i < count; i += lanes())
      store(on_line(first, load(run.in + i), line), run.out + i);
  } else {
    for (std::ptrdiff_t i = 0; i < count; i += lanes())
      store(on_line(load(run.first + i), load(run.in + i), line), run.out + i);
  }
}

// Most lines go through zero, and most factors are nearer to 1 than to 0 or 2. The compiler drops
// the arithmetic that those do not need.
inline void blend_line(const ColorRun& run) {
  const BlendLine line = run.line;
  if (line.offset != 0 || line.constant != 0) return blend_along(run, line);
  if (line.whole != 1) return blend_along(run, {line.whole, line.fraction, 0, 0});
  blend_along(run, {1, line.fraction, 0, 0});
}

// Arm's loads and stores split and weave the channels, so the grey need not leave its register.
#if HWY_TARGET == HWY_AVX2
inline constexpr ColorLoop blend_line_from_grey = nullptr;
#else
HWY_INLINE void blend_along_from_grey(const ColorRun run, BlendLine line) {
  for (std::ptrdiff_t i = 0; i < 3 * run.pixels; i += 3 * lanes()) {
    ByteVec red, green, blue;
    load_rgb(run.in + i, red, green, blue);
    const ByteVec grey = grey_of(run.in + i);
    hn::StoreInterleaved3(on_line(grey, red, line), on_line(grey, green, line),
                          on_line(grey, blue, line), Bytes(), run.out + i);
  }
}

inline void blend_line_from_grey(const ColorRun& run) {
  const BlendLine line = run.line;
  if (line.offset != 0 || line.constant != 0 || line.whole != 1)
    return blend_along_from_grey(run, line);
  blend_along_from_grey(run, {1, line.fraction, 0, 0});
}
#endif

// Seeks the least offset that gives a line of this slope a height from `from` to `to` at zero.
inline bool place_line(int slope, int from, int to, BlendLine& line) {
  const int whole = (slope + 32768) >> 16;
  const int fraction = slope - whole * 65536;
  for (int offset = 0; from <= to && offset < 512; offset = (offset > 0 ? 0 : 1) - offset) {
    const int rest = to - offset * fraction;
    if ((rest & 65535) > to - from) continue;
    line = {static_cast<std::int16_t>(whole), static_cast<std::int16_t>(fraction),
            static_cast<std::int16_t>(offset), static_cast<std::int16_t>(rest >> 16)};
    return true;
  }
  return false;
}

// The blend adds the product `alpha * d`, rounded down, to the first byte. Only if the product is
// less than 2^-17 below a whole number can the rounding of the sum carry it up, for some first
// bytes and not for others: then no line fits. Otherwise each `d` bounds the line's height at zero,
// in 65536ths. Two fractions with
// denominators up to 255 are over 1/65536 apart, so one of the slopes next to alpha nearly always
// fits.
inline bool fit_line(float alpha, int least, int count, BlendLine& line) {
  if (alpha < -100 || alpha > 100) return false;
  const int below = static_cast<int>(alpha * 65536) - (alpha < 0 ? 1 : 0);
  bool found = false;
  for (int slope = below; slope <= below + 1; ++slope) {
    IntVec lowest = hn::Set(Ints(), INT32_MIN), highest = hn::Set(Ints(), INT32_MAX);
    for (int start = least; start < least + count; start += static_cast<int>(hn::Lanes(Ints()))) {
      const IntVec d =
          hn::Min(hn::Add(hn::Iota(Ints(), 0), hn::Set(Ints(), start)), hn::Set(Ints(), 255));
      const RealVec product = unfused_product(hn::Set(Reals(), alpha), hn::ConvertTo(Reals(), d));
      const IntVec down = truncated(hn::Floor(product));
      const IntVec up = truncated(hn::Floor(hn::Add(product, hn::Set(Reals(), 0x1p-17F))));
      const IntVec rise = hn::Mul(d, hn::Set(Ints(), slope));
      lowest = hn::Max(lowest, hn::Sub(hn::ShiftLeft<16>(up), rise));
      highest = hn::Min(highest, hn::Sub(hn::ShiftLeft<16>(down), rise));
    }
    const int from = hn::GetLane(hn::MaxOfLanes(Ints(), lowest));
    const int to = hn::GetLane(hn::MinOfLanes(Ints(), highest)) + 65535;
    if (place_line(slope, from, to, line)) found = true;
    if (found && line.offset == 0) break;
  }
  return found;
}
