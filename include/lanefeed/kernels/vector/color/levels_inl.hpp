// Tables, changes of bits, grey, and the sums and ranges of levels.

// AVX2 has a `look_up` of its own.
#if HWY_TARGET != HWY_AVX2
// With a table for each channel, a piece of the run at a time is split into planes.
inline void look_up(const ColorRun& given) {
  const ColorRun run = given;
  if (run.table_count == 1)
    return look_up_bytes(run.tables[0], run.in, run.out, run.pixels * run.channels);
  constexpr std::ptrdiff_t piece = 4 * max_color_step;
  alignas(64) std::uint8_t planes[3][piece];
  for (std::ptrdiff_t start = 0; start < run.pixels; start += piece) {
    const std::ptrdiff_t count = run.pixels - start < piece ? run.pixels - start : piece;
    for (std::ptrdiff_t x = 0; x < count; x += lanes()) {
      ByteVec red, green, blue;
      load_rgb(run.in + 3 * (start + x), red, green, blue);
      store(red, planes[0] + x);
      store(green, planes[1] + x);
      store(blue, planes[2] + x);
    }
    for (int c = 0; c < 3; ++c) look_up_bytes(run.tables[c], planes[c], planes[c], count);
    for (std::ptrdiff_t x = 0; x < count; x += lanes()) {
      hn::StoreInterleaved3(load(planes[0] + x), load(planes[1] + x), load(planes[2] + x), Bytes(),
                            run.out + 3 * (start + x));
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

HWY_INLINE void widen(const std::uint8_t* in, ByteVec& low, ByteVec& high) {
  low = hn::Min(low, load(in));
  high = hn::Max(high, load(in));
}

// Three vectors hold whole pixels, so each lane of each keeps to one channel.
inline void widen_ranges(const ColorRun& run, LevelRanges& ranges) {
  if (run.pixels == 0) return;
  std::uint8_t extremes[6 * max_color_step];
  const std::ptrdiff_t turn = run.channels * lanes();
  // With one channel only the first counts, and it is stored last, over the others.
  const std::ptrdiff_t second = run.channels == 3 ? lanes() : 0, third = 2 * second;
  ByteVec low_a = bytes_of(255), low_b = low_a, low_c = low_a;
  ByteVec high_a = bytes_of(0), high_b = high_a, high_c = high_a;
  for (std::ptrdiff_t i = 0; i < run.pixels * run.channels; i += turn) {
    widen(run.in + i, low_a, high_a);
    if (second == 0) continue;
    widen(run.in + i + second, low_b, high_b);
    widen(run.in + i + third, low_c, high_c);
  }
  store(low_c, extremes + third);
  store(high_c, extremes + turn + third);
  store(low_b, extremes + second);
  store(high_b, extremes + turn + second);
  store(low_a, extremes);
  store(high_a, extremes + turn);
  ColorRun rest = run;
  rest.in = extremes;
  rest.pixels = 2 * lanes();
  portable::color::widen_ranges(rest, ranges);
}
