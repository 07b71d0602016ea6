// Warps a WarpTile with four taps. Included once for AVX2 and NEON.
//
// A staged pixel is four floats, so each 128-bit block of a vector holds the channels of one pixel.
// Four vectors make a group, whose bytes then pack in order:
//   AVX2   0 4   1 5   2 6   3 7   ->   0 1 2 3 4 5 6 7
//   NEON   0     1     2     3     ->   0 1 2 3
//
// With e = 2^-24, the four weights have magnitudes that add up to at most 1.5, slopes that add up
// to 3, and errors that add up to 2 e. Each fraction is cut by up to 2 e, which costs a value
// 2 * 2 e * (127.5 * 3 * 1.5) = 2,295 e. The first pass is off by 510 e for its weights and 672 e
// for its sums. The second multiplies those by 1.5, and adds 638 e and 832 e. With 256 e for the
// conversion to fixed point, that makes 5,794 e. The tolerance is in units of 256 e.
inline constexpr int bicubic_tolerance = 24;

// Staged levels are multiplied by this, which changes no rounding.
inline constexpr float stage_scale = 65536;

HWY_INLINE void stage_floats(const WarpJob& job, WarpTile& tile) {
  // Each level becomes the third byte of a word. Negative indices give zeros.
  alignas(32) std::uint32_t order[16];
  for (int i = 0; i < 16; ++i)
    order[i] =
        i % 4 < job.channels ? 0x80008080 | (i / 4 * job.channels + i % 4) << 16 : 0x80808080;
  WordVec orders[16 / lanes];
#pragma GCC unroll 4
  for (int k = 0; k < 16; k += lanes) orders[k / lanes] = hn::Load(Words(), order + k);
  const Size size = tile.staged.size();
  const std::ptrdiff_t step = std::ptrdiff_t{4} * job.channels;
  for (int y = 0; y < size.height; ++y) {
    const std::uint8_t* in = tile.rows[y];
    for (float *out = tile.stage[y], *end = out + std::ptrdiff_t{4} * size.width; out < end;
         out += 16, in += step) {
      const WordVec pixels = hn::BitCast(Words(), hn::LoadDup128(Bytes(), in));
#pragma GCC unroll 4
      for (int k = 0; k < 16; k += lanes) {
        const auto levels = hn::BitCast(Ints(), hn::TableLookupBytesOr0(pixels, orders[k / lanes]));
        hn::Store(hn::ConvertTo(Floats(), levels), Floats(), out + k);
      }
    }
  }
  // A quarter of a level higher, the fill is never doubtful.
  float fill[4] = {};
  for (int c = 0; c < job.channels; ++c)
    fill[c] = (static_cast<float>(job.fill.levels[c]) + 0.25F) * stage_scale;
  for (std::ptrdiff_t i = 0; i < 16; ++i)
    std::memcpy(tile.stage[size.height + i / 4] + i % 4 * 4, fill, sizeof fill);
}

// As many of a pixel's four columns of taps as a vector holds, each summed from top to bottom.
HWY_INLINE FloatVec sum_down(const float* taps, const Places& places, int i) {
  const Floats f;
  FloatVec sum = hn::Mul(hn::Set(f, places.down[0][i]), hn::LoadU(f, taps));
#pragma GCC unroll 3
  for (std::ptrdiff_t row = 1; row < 4; ++row)
    sum = hn::MulAdd(hn::Set(f, places.down[row][i]), hn::LoadU(f, taps + row * stage_pitch), sum);
  return sum;
}

// The `K`th vector of the group that starts with pixel `i`, plus `sum`.
template <int K>
HWY_INLINE FloatVec blend(const float* stage, const Places& places, int i, FloatVec sum) {
  const Floats f;
  FloatVec columns[4];
#pragma GCC unroll 4
  for (std::ptrdiff_t k = 0; k < 4; k += lanes / 4) {
    columns[k] = sum_down(stage + places.first_tap[i + K] + 4 * k, places, i + K);
#if HWY_TARGET == HWY_AVX2
    const FloatVec others =
        sum_down(stage + places.first_tap[i + K + 4] + 4 * k, places, i + K + 4);
    columns[k + 1] = hn::ConcatUpperUpper(f, others, columns[k]);
    columns[k] = hn::ConcatLowerLower(f, others, columns[k]);
#endif
  }
#pragma GCC unroll 4
  for (int k = 0; k < 4; ++k)
    sum = hn::MulAdd(hn::Broadcast<K>(hn::Load(f, places.across[k] + i)), columns[k], sum);
  return sum;
}

// Packs a group's whole levels into bytes, and their 16 bits of fraction too. Both saturate.
HWY_INLINE void pack_group(FloatVec a, FloatVec b, FloatVec c, FloatVec d, ByteVec& levels,
                           ByteVec& fractions) {
#if HWY_TARGET == HWY_AVX2
  const __m256i p = _mm256_cvttps_epi32(a.raw), q = _mm256_cvttps_epi32(b.raw);
  const __m256i r = _mm256_cvttps_epi32(c.raw), s = _mm256_cvttps_epi32(d.raw);
  const __m256i low = _mm256_set1_epi32(0xffff);
  levels.raw =
      _mm256_packus_epi16(_mm256_packs_epi32(_mm256_srai_epi32(p, 16), _mm256_srai_epi32(q, 16)),
                          _mm256_packs_epi32(_mm256_srai_epi32(r, 16), _mm256_srai_epi32(s, 16)));
  fractions.raw =
      _mm256_packus_epi16(_mm256_packs_epi32(_mm256_and_si256(p, low), _mm256_and_si256(q, low)),
                          _mm256_packs_epi32(_mm256_and_si256(r, low), _mm256_and_si256(s, low)));
#else
  const int16x8_t p = vreinterpretq_s16_s32(vcvtq_s32_f32(a.raw)),
                  q = vreinterpretq_s16_s32(vcvtq_s32_f32(b.raw));
  const int16x8_t r = vreinterpretq_s16_s32(vcvtq_s32_f32(c.raw)),
                  s = vreinterpretq_s16_s32(vcvtq_s32_f32(d.raw));
  levels.raw = vqmovun_high_s16(vqmovun_s16(vuzp2q_s16(p, q)), vuzp2q_s16(r, s));
  fractions.raw = vqmovn_high_u16(vqmovn_u16(vreinterpretq_u16_s16(vuzp1q_s16(p, q))),
                                  vreinterpretq_u16_s16(vuzp1q_s16(r, s)));
#endif
}

// Whether the taps of each channel that has a doubt are all equal.
HWY_INLINE bool is_flat(const float* taps, std::uint32_t doubts) {
  const Floats f;
  const FloatVec first = hn::LoadDup128(f, taps);
  FloatVec uneven = hn::Zero(f);
#pragma GCC unroll 16
  for (int i = 0; i < 64; i += lanes)
    uneven = hn::Or(uneven, hn::Xor(first, hn::LoadU(f, taps + i / 16 * stage_pitch + i % 16)));
  alignas(16) static constexpr std::uint32_t spread[] = {0, 0x01010101, 0x02020202, 0x03030303};
  const Words w;
  const WordVec channels = hn::TableLookupBytes(hn::Set(w, doubts), hn::LoadDup128(w, spread));
  return hn::AllTrue(w, hn::Eq(hn::Min(channels, hn::BitCast(w, uneven)), hn::Zero(w)));
}

// As `interpolate`, for a channel in each lane.
HWY_INLINE DoubleVec interpolate_channels(const DoubleVec* v, DoubleVec t) {
  const DoubleVec rise = hn::Sub(v[1], v[0]);
  const DoubleVec square = hn::Sub(hn::Sub(v[2], hn::Add(rise, rise)), v[3]);
  DoubleVec sum = hn::Add(hn::Sub(rise, v[2]), v[3]);
  sum = hn::Add(square, unfused_product(t, sum));
  sum = hn::Add(hn::Sub(v[2], v[0]), unfused_product(t, sum));
  return hn::Add(v[1], unfused_product(t, sum));
}

HWY_INLINE void redo_in_doubles(const float* taps, Point place, int channels, std::uint8_t* out) {
  const Doubles d;
  const DoubleVec across = hn::Set(d, past_centre(place.x)),
                  down = hn::Set(d, past_centre(place.y));
  double values[4] = {};
  for (int channel = 0; channel < channels; channel += lanes / 2) {
    DoubleVec column[4];
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < 4; ++i) {
      DoubleVec row[4];
#pragma GCC unroll 4
      for (std::ptrdiff_t k = 0; k < 4; ++k)
        row[k] = hn::PromoteTo(
            d, hn::LoadU(hn::Rebind<float, Doubles>(), taps + i * stage_pitch + k * 4 + channel));
      column[i] = interpolate_channels(row, across);
    }
    hn::StoreU(interpolate_channels(column, down), d, values + channel);
  }
  for (int channel = 0; channel < channels; ++channel)
    out[channel] = truncate_to_level(values[channel] / double{stage_scale});
}

HWY_INLINE void bicubic_tile(const WarpJob& job, WarpTile& tile, Places& places) {
  stage_floats(job, tile);
  const int tolerance = tile.exact_in_floats ? 0 : bicubic_tolerance;
  const FloatVec bias = hn::Set(Floats(), static_cast<float>(tolerance));
  const ByteVec range = hn::Set(Bytes(), static_cast<std::uint8_t>(2 * tolerance));
  const ByteVec order = output_order(job.channels);
  const std::ptrdiff_t channels = job.channels;
  const auto* stage = reinterpret_cast<const float*>(tile.stage);
  QuickPlaces<4> quick(job, tile);
  for (int y = 0; y < places.size.height; ++y) {
    if (!quick.find(y, places)) find_places<4>(y, places);
    WordVec any = hn::Zero(Words());
    for (int i = 0; i < places.size.width; i += lanes) {
      ByteVec levels, fractions;
      pack_group(blend<0>(stage, places, i, bias), blend<1>(stage, places, i, bias),
                 blend<2>(stage, places, i, bias), blend<3>(stage, places, i, bias), levels,
                 fractions);
      store_pixels(levels, order, channels, tile.result[y] + i * channels);
      // Level 0 has no lower one to be mistaken for.
      note_doubts(hn::Min(hn::SaturatedSub(range, fractions), levels), i, places, any);
    }
    for (std::uint64_t rest = doubtful_pixels(places, any); rest != 0; rest &= rest - 1) {
      const int i = __builtin_ctzll(rest);
      const float* taps = stage + places.first_tap[i];
      if (is_flat(taps, places.doubts[i])) continue;
      redo_in_doubles(taps, source_place(job, tile.part.x + i, tile.part.y + y), job.channels,
                      tile.result[y] + i * channels);
    }
  }
}
