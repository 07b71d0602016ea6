// Tables, changes of bits, grey, and the sums and ranges of levels.

// AVX2 has a `look_up` of its own.
#if HWY_TARGET != HWY_AVX2
// In three vectors of pixels, each lane has each channel once. So choosing among them gathers a
// channel, out of order, and the same choice puts it back. `phase` is the lane's number modulo 3.
//   r0 g0 b0 r1 ..   b10 r11 g11 ..   g21 b21 r22 ..   <->   r0 r11 r22 r1 ..   g21 g0 g11 ..   ..
HWY_INLINE ByteVec chosen(ByteVec phase, int turn, ByteVec a, ByteVec b, ByteVec c) {
  const auto from_a = hn::Eq(phase, bytes_of(static_cast<std::uint8_t>(turn)));
  const auto from_b = hn::Eq(phase, bytes_of(static_cast<std::uint8_t>((turn + 1) % 3)));
  return hn::IfThenElse(from_a, a, hn::IfThenElse(from_b, b, c));
}

// With a table for each channel, a piece of the run at a time is split into planes.
inline void look_up(const ColorRun& given) {
  const ColorRun run = given;
  if (run.table_count == 1)
    return look_up_bytes(run.tables[0], run.in, run.out, run.pixels * run.channels);
  constexpr std::ptrdiff_t piece = 4 * max_color_step;
  alignas(64) std::uint8_t planes[3][piece];
  for (std::ptrdiff_t i = 0; i < lanes(); ++i) planes[0][i] = static_cast<std::uint8_t>(i % 3);
  const ByteVec phase = load(planes[0]);
  // Of the vectors that start with blue and with green.
  const std::ptrdiff_t second = lanes() % 3 == 2 ? lanes() : 2 * lanes();
  const std::ptrdiff_t third = 3 * lanes() - second;
  for (std::ptrdiff_t start = 0; start < run.pixels; start += piece) {
    const std::ptrdiff_t count = run.pixels - start < piece ? run.pixels - start : piece;
    for (std::ptrdiff_t x = 0; x < count; x += lanes()) {
      const std::uint8_t* in = run.in + 3 * (start + x);
      const ByteVec a = load(in), b = load(in + second), c = load(in + third);
      store(chosen(phase, 0, a, b, c), planes[0] + x);
      store(chosen(phase, 1, a, b, c), planes[1] + x);
      store(chosen(phase, 2, a, b, c), planes[2] + x);
    }
    for (int c = 0; c < 3; ++c) look_up_bytes(run.tables[c], planes[c], planes[c], count);
    for (std::ptrdiff_t x = 0; x < count; x += lanes()) {
      std::uint8_t* out = run.out + 3 * (start + x);
      const ByteVec a = load(planes[0] + x), b = load(planes[1] + x), c = load(planes[2] + x);
      store(chosen(phase, 0, a, b, c), out);
      store(chosen(phase, 1, a, b, c), out + second);
      store(chosen(phase, 2, a, b, c), out + third);
    }
  }
}
#endif

inline void change_bits(const ColorRun& given) {
  const ColorRun run = given;
  for (std::ptrdiff_t i = 0; i < run.pixels * run.channels; i += lanes()) {
    const ByteVec bytes = load(run.in + i);
    const ByteVec flip =
        hn::IfThenZeroElse(hn::Gt(bytes_of(run.bits.from), bytes), bytes_of(run.bits.flip));
    store(hn::And(hn::Xor(bytes, flip), bytes_of(run.bits.keep)), run.out + i);
  }
}

inline void to_grey(const ColorRun& given) {
  const ColorRun run = given;
  if (run.channels == 3 && run.out_channels == 3) {
    for (std::ptrdiff_t i = 0; i < 3 * run.pixels; i += 3 * lanes())
      store_grey(grey_of(run.in + i), run.out + i);
  } else if (run.channels == 3) {
    for (std::ptrdiff_t x = 0; x < run.pixels; x += lanes())
      store(grey_of(run.in + 3 * x), run.out + x);
  } else {
    for (std::ptrdiff_t x = 0; x < run.pixels; x += lanes())
      store_grey(load(run.in + x), run.out + 3 * x);
  }
}

inline std::uint64_t sum_grey(const ColorRun& run) {
  const hn::ScalableTag<std::uint64_t> d;
  auto sums = hn::Zero(d);
  if (run.channels == 3) {
    for (std::ptrdiff_t x = 0; x < run.pixels; x += lanes())
      sums = hn::Add(sums, hn::SumsOf8(grey_of(run.in + 3 * x)));
  } else {
    for (std::ptrdiff_t x = 0; x < run.pixels; x += lanes())
      sums = hn::Add(sums, hn::SumsOf8(load(run.in + x)));
  }
  return hn::GetLane(hn::SumOfLanes(d, sums));
}

// Three vectors hold whole pixels, so each lane of each keeps to one channel.
inline void widen_ranges(const ColorRun& run, LevelRanges& ranges) {
  if (run.pixels == 0) return;
  std::uint8_t extremes[6 * max_color_step];
  const std::ptrdiff_t turn = run.channels * lanes();
  for (std::ptrdiff_t start = 0; start < turn; start += lanes()) {
    ByteVec low = bytes_of(255), high = bytes_of(0);
    for (std::ptrdiff_t i = start; i < run.pixels * run.channels; i += turn) {
      low = hn::Min(low, load(run.in + i));
      high = hn::Max(high, load(run.in + i));
    }
    store(low, extremes + start);
    store(high, extremes + turn + start);
  }
  ColorRun rest = run;
  rest.in = extremes;
  rest.pixels = 2 * lanes();
  portable::color::widen_ranges(rest, ranges);
}
