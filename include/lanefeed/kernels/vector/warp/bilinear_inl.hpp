// Warps a WarpTile with two taps. Included once for AVX2 and NEON.
//
// A staged pixel is a word: its channels, and then the top byte of the float 2^23. One shuffle
// makes a float of 2^23 plus a level, and differences of those are exact. Each lane holds a pixel,
// and finds how far its value is from its first tap.
//
// With e = 2^-24, a fraction is cut by up to 2 e, and a value changes by at most 255 for a pixel
// along each axis. Four roundings add 128 e each. That makes 1,532 e, within `line_tolerance`.

inline constexpr std::uint32_t exponent_byte = 0x4b000000;

HWY_INLINE std::uint8_t* staged_words(WarpTile& tile) {
  return reinterpret_cast<std::uint8_t*>(tile.stage);
}

HWY_INLINE void stage_words(const WarpJob& job, WarpTile& tile) {
  const Bytes u8;
  alignas(16) static constexpr std::uint32_t orders[2][4] = {
      {0x80808000, 0x80808001, 0x80808002, 0x80808003},
      {0x80020100, 0x80050403, 0x80080706, 0x800b0a09}};
  const WordVec order = hn::LoadDup128(Words(), orders[job.channels / 2]);
  const WordVec exponent = hn::Set(Words(), exponent_byte);
  const Size size = tile.staged.size();
  const std::ptrdiff_t block = std::ptrdiff_t{4} * job.channels;
  std::uint8_t* row = staged_words(tile);
  for (int y = 0; y < size.height; ++y, row += stage_pitch) {
    const std::uint8_t* in = tile.rows[y];
    for (std::ptrdiff_t x = 0; x < size.width; x += lanes, in += lanes / 4 * block) {
#if HWY_TARGET == HWY_AVX2
      const WordVec pixels{_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(in + block),
                                               reinterpret_cast<const __m128i*>(in))};
#else
      const WordVec pixels = hn::BitCast(Words(), hn::LoadU(u8, in));
#endif
      hn::StoreU(hn::BitCast(u8, hn::Or(hn::TableLookupBytesOr0(pixels, order), exponent)), u8,
                 row + 4 * x);
    }
  }
  std::uint32_t fill = exponent_byte;
  for (int c = 0; c < job.channels; ++c) fill |= std::uint32_t{job.fill.levels[c]} << 8 * c;
  hn::StoreU(hn::BitCast(u8, hn::Set(Words(), fill)), u8, row);
  hn::StoreU(hn::BitCast(u8, hn::Set(Words(), fill)), u8, row + stage_pitch);
}

// The words at each index, and those after them.
HWY_INLINE void gather_pairs(const std::uint8_t* row, const std::uint32_t* index, WordVec& left,
                             WordVec& right) {
#if HWY_TARGET == HWY_AVX2
  // A broadcast from memory is just a load, and any port can blend.
  __m256 pairs[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    long long pair = 0;
    std::memcpy(&pair, row + index[i], sizeof pair);
    pairs[i] = _mm256_castsi256_ps(_mm256_set1_epi64x(pair));
  }
  const __m256 first = _mm256_blend_ps(_mm256_blend_ps(pairs[0], pairs[1], 0xcc),
                                       _mm256_blend_ps(pairs[4], pairs[5], 0xcc), 0xf0);
  const __m256 second = _mm256_blend_ps(_mm256_blend_ps(pairs[2], pairs[3], 0xcc),
                                        _mm256_blend_ps(pairs[6], pairs[7], 0xcc), 0xf0);
  left.raw = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0x88));
  right.raw = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0xdd));
#else
  const uint32x4_t first =
      vreinterpretq_u32_u8(vcombine_u8(vld1_u8(row + index[0]), vld1_u8(row + index[1])));
  const uint32x4_t second =
      vreinterpretq_u32_u8(vcombine_u8(vld1_u8(row + index[2]), vld1_u8(row + index[3])));
  left.raw = vuzp1q_u32(first, second);
  right.raw = vuzp2q_u32(first, second);
#endif
}

HWY_INLINE FloatVec channel_of(WordVec pixels, std::uint32_t c) {
  // Negative indices give zeros.
  alignas(16) static constexpr std::uint32_t first[] = {0x03808000, 0x07808004, 0x0b808008,
                                                        0x0f80800c};
  const WordVec order = hn::Add(hn::LoadDup128(Words(), first), hn::Set(Words(), c));
  return hn::BitCast(Floats(), hn::TableLookupBytesOr0(pixels, order));
}

// `append_change` gathers a pixel's rounded changes in a word, `changed` adds them to its levels,
// and `gaps` subtracts two such words. NEON can insert a byte, so there no carry crosses channels.
#if HWY_TARGET == HWY_AVX2
HWY_INLINE WordVec append_change(WordVec changes, FloatVec value, bool /*first*/) {
  return append_rounded(changes, value);
}

HWY_INLINE ByteVec changed(WordVec pixels, WordVec changes) {
  return hn::BitCast(Bytes(),
                     hn::Add(pixels, hn::Sub(changes, hn::Set(Words(), rounder_bits * 0x010101))));
}

HWY_INLINE ByteVec gaps(WordVec high, WordVec low) {
  return hn::BitCast(Bytes(), hn::Sub(high, low));
}
#else
HWY_INLINE WordVec append_change(WordVec changes, FloatVec value, bool first) {
  const WordVec rounded = hn::BitCast(Words(), hn::Add(value, hn::Set(Floats(), rounder)));
  return first ? rounded : WordVec(vsliq_n_u32(rounded.raw, changes.raw, 8));
}

HWY_INLINE ByteVec changed(WordVec pixels, WordVec changes) {
  return hn::Add(hn::BitCast(Bytes(), pixels), hn::BitCast(Bytes(), changes));
}

HWY_INLINE ByteVec gaps(WordVec high, WordVec low) {
  return hn::Sub(hn::BitCast(Bytes(), high), hn::BitCast(Bytes(), low));
}
#endif

HWY_INLINE void bilinear_tile(const WarpJob& job, WarpTile& tile, Places& places) {
  const Floats f;
  const Words w;
  const Bytes u8;
  // Exact values are multiples of 2^-14, and need only be kept off a tie.
  const FloatVec bias = hn::Set(f, (tile.exact_in_floats ? 0x1p-15F : line_tolerance) - 0.5F);
  const FloatVec range = hn::Set(f, tile.exact_in_floats ? 0 : 2 * line_tolerance);
  const std::uint8_t* stage = staged_words(tile);
  const std::ptrdiff_t channels = job.channels;
  const ByteVec order = output_order(job.channels);
  QuickPlaces<2> quick(job, tile);
  for (int y = 0; y < places.size.height; ++y) {
    if (!quick.find(y, places)) find_places<2>(y, places);
    WordVec any = hn::Zero(Words());
    for (int i = 0; i < places.size.width; i += lanes) {
      WordVec a, b, c, d;
      gather_pairs(stage, places.first_tap + i, a, b);
      gather_pairs(stage + stage_pitch, places.first_tap + i, c, d);
      const FloatVec across = hn::Load(f, places.across[0] + i),
                     down = hn::Load(f, places.down[0] + i);
      WordVec high = hn::Zero(w), low = high;
#pragma GCC unroll 3
      for (int channel = 2; channel >= 0; --channel) {
        const FloatVec first = channel_of(a, channel), below = channel_of(c, channel);
        const FloatVec rise = hn::Sub(channel_of(b, channel), first);
        const FloatVec twist = hn::Sub(hn::Sub(channel_of(d, channel), below), rise);
        const FloatVec value = hn::MulAdd(down, hn::MulAdd(across, twist, hn::Sub(below, first)),
                                          hn::MulAdd(across, rise, bias));
        high = append_change(high, value, channel == 2);
        low = append_change(low, hn::Sub(value, range), channel == 2);
      }
      store_pixels(changed(a, high), order, channels, tile.result[y] + i * channels);
      const WordVec uneven = hn::Or(hn::Xor(a, b), hn::Or(hn::Xor(a, c), hn::Xor(a, d)));
      note_doubts(hn::Min(gaps(high, low), hn::BitCast(u8, uneven)), i, places, any);
    }
    for (std::uint64_t rest = doubtful_pixels(places, any); rest != 0; rest &= rest - 1) {
      const int i = __builtin_ctzll(rest);
      const Point place = source_place(job, tile.part.x + i, tile.part.y + y);
      const Point t = {past_centre(place.x), past_centre(place.y)};
      for (std::uint32_t doubts = places.doubts[i]; doubts != 0; doubts &= doubts - 1) {
        const int channel = __builtin_ctz(doubts) / 8;
        const std::uint8_t* taps = stage + places.first_tap[i] + channel;
        const double top[] = {1.0 * taps[0], 1.0 * taps[4]};
        const double bottom[] = {1.0 * taps[stage_pitch], 1.0 * taps[stage_pitch + 4]};
        const double column[] = {interpolate<2>(top, t.x), interpolate<2>(bottom, t.x)};
        tile.result[y][i * channels + channel] = truncate_to_level(interpolate<2>(column, t.y));
      }
    }
  }
}
