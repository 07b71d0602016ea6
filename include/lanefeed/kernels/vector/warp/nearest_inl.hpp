// The loops of `nearest`. Included once for AVX2 and NEON.

inline void pick_rows(const PickRun* runs, int count, const PickedRows& given) {
  const hn::FixedTag<std::uint8_t, 16> d;
  const PickedRows rows = given;
  for (const PickRun* run = runs; run != runs + count; ++run) {
    const auto shuffle = hn::LoadU(d, run->shuffle);
    const std::ptrdiff_t from = run->from, to = run->to;
#pragma GCC unroll 4
    for (int y = 0; y < PickedRows::count; ++y) {
      hn::StoreU(hn::TableLookupBytesOr0(hn::LoadU(d, rows.in[y] + from), shuffle), d,
                 rows.out[y] + to);
    }
  }
}

// A perspective tile's places in float32, since dividing doubles is slow. They count from the
// staged corner, and the denominator is scaled to be 1 at the tile's first pixel.
//
// They are usable if the denominator's terms add up to 1/2 at most, and each numerator's to 256.
// With e = 2^-24, the denominator is then off by under 9 e of itself, a numerator by 5 e * 256, and
// a place by 36 e * 256. That is 4.5 units of 2^-13. Rounding to a unit, and the errors of the
// doubles, add one more. So a place that is 8 units from a whole number is in Pillow's pixel.
struct RoughPlaces {
  static constexpr int fraction_bits = 13;
  static constexpr std::uint32_t margin = 8;

  RoughPlaces(const WarpJob& job, const WarpTile& tile) : usable(job.perspective) {
    if (!usable) return;
    const Perspective& m = job.matrix;
    const Point first = source_place(job, tile.part.x, tile.part.y);
    const double denominator = m.g * (tile.part.x + 0.5) + m.h * (tile.part.y + 0.5) + 1;
    const auto set = [&](int k, double at_first, double per_column, double per_row, double most) {
      const double reach = (std::fabs(per_column) + std::fabs(per_row)) * WarpTile::side;
      usable = usable && std::fabs(at_first) + reach / std::fabs(denominator) <= most;
      if (!usable) return;
      const double unit = k == 2 ? 1 : 1 << fraction_bits;
      start[k] = static_cast<float>(at_first * unit);
      across[k] = static_cast<float>(per_column * unit / denominator);
      down[k] = static_cast<float>(per_row * unit / denominator);
    };
    const int left = tile.staged.x, top = tile.staged.y;
    set(0, first.x - left, m.a - left * m.g, m.b - left * m.h, 256);
    set(1, first.y - top, m.d - top * m.g, m.e - top * m.h, 256);
    set(2, 1, m.g, m.h, 1.5);
  }

  bool usable;
  // Of the two numerators and the denominator.
  float start[3] = {};
  float across[3] = {};
  float down[3] = {};
};

using TileTaps = std::uint32_t[WarpTile::side][WarpTile::side];

// Finds each pixel's index into the stage. Returns a bit for each row whose indices are all sure.
HWY_INLINE std::uint32_t find_rough_taps(const WarpJob& job, const WarpTile& tile,
                                         std::uint32_t fill_index, TileTaps& taps) {
  const RoughPlaces rough(job, tile);
  if (!rough.usable) return 0;
  constexpr int bits = RoughPlaces::fraction_bits;
  const Floats f;
  const Words w;
  const FloatVec across_x = hn::Set(f, rough.across[0]), across_y = hn::Set(f, rough.across[1]),
                 across_z = hn::Set(f, rough.across[2]);
  // Adding this leaves the units in a float's low bits, on top of its own.
  const FloatVec zero = hn::Set(f, 0x1.8p23F + RoughPlaces::margin);
  constexpr std::uint32_t whole_zero = 0x4b400000 >> bits;
  const WordVec beyond_margin = hn::Set(w, (1U << bits) - 2 * RoughPlaces::margin);
  const WordVec left = hn::Set(w, whole_zero - tile.staged.x);
  const WordVec top = hn::Set(w, whole_zero - tile.staged.y);
  const WordVec right = hn::Add(left, hn::Set(w, job.source.width - 1));
  const WordVec bottom = hn::Add(top, hn::Set(w, job.source.height - 1));
  const WordVec fill = hn::Set(w, fill_index);
  const FloatVec first_columns = hn::Iota(f, 0);
  const bool all_inside = tile.all_inside;
  const Size size = tile.part.size();
  std::uint32_t sure_rows = 0;
  for (int row = 0; row < size.height; ++row) {
    const auto in_row = [&](int k) {
      return rough.start[k] + rough.down[k] * static_cast<float>(row);
    };
    const FloatVec row_x = hn::Set(f, in_row(0)), row_y = hn::Set(f, in_row(1)),
                   row_z = hn::Set(f, in_row(2));
    WordVec sure = beyond_margin;
    FloatVec column = first_columns;
    for (int i = 0; i < size.width; i += lanes, column = hn::Add(column, hn::Set(f, lanes))) {
      const FloatVec inverse = reciprocal(hn::MulAdd(column, across_z, row_z));
      WordVec x = hn::BitCast(w, hn::MulAdd(hn::MulAdd(column, across_x, row_x), inverse, zero));
      WordVec y = hn::BitCast(w, hn::MulAdd(hn::MulAdd(column, across_y, row_y), inverse, zero));
      sure = hn::Min(sure, hn::Min(hn::And(x, beyond_margin), hn::And(y, beyond_margin)));
      x = hn::ShiftRight<bits>(x);
      y = hn::ShiftRight<bits>(y);
      WordVec index = hn::Add(hn::Mul(y, hn::Set(w, stage_pitch)), hn::ShiftLeft<2>(x));
      index = hn::Sub(index, hn::Set(w, whole_zero * (stage_pitch + 4)));
      if (!all_inside) {
        const WordVec gaps = hn::Or(hn::Or(hn::Sub(x, left), hn::Sub(right, x)),
                                    hn::Or(hn::Sub(y, top), hn::Sub(bottom, y)));
        index = hn::Or(index, hn::And(gaps, hn::Set(w, 1U << 31)));
      }
      hn::StoreU(hn::Min(index, fill), w, taps[row] + i);
    }
    sure_rows |= std::uint32_t{hn::AllFalse(w, hn::Eq(sure, hn::Zero(w)))} << row;
  }
  return sure_rows;
}

template <std::ptrdiff_t Channels>
HWY_INLINE void copy_taps(const std::uint8_t* stage, const std::uint32_t* taps, int count,
                          std::uint8_t* out) {
  for (int i = 0; i < count; i += lanes, taps += lanes, out += lanes * Channels) {
#pragma GCC unroll 8
    for (int k = 0; k < lanes; ++k) std::memcpy(out + k * Channels, stage + taps[k], 4);
  }
}

HWY_INLINE void nearest_tile(const WarpJob& job, WarpTile& tile, Places& places) {
  const std::uint8_t* stage = staged_words(tile);
  const std::ptrdiff_t channels = job.channels;
  const Size size = places.size;
  alignas(64) TileTaps rough_taps;
  const std::uint32_t sure_rows = find_rough_taps(job, tile, places.fill, rough_taps);
  for (int y = 0; y < size.height; ++y) {
    const bool sure = (sure_rows >> y & 1) != 0;
    if (!sure) find_places<1>(y, places);
    const std::uint32_t* taps = sure ? rough_taps[y] : places.first_tap;
    std::uint8_t* out = tile.result[y];
    channels == 3 ? copy_taps<3>(stage, taps, size.width, out)
                  : copy_taps<1>(stage, taps, size.width, out);
  }
}
