// What the filters of a WarpTile share: finding each pixel's taps and weights, a row at a time, and
// storing results. Included once for AVX2 and NEON.
//
// The places are Pillow's very doubles, so a pixel has Pillow's taps, and is inside if Pillow's is.

using Doubles = hn::ScalableTag<double>;
using DoubleVec = hn::Vec<Doubles>;

inline constexpr int lanes = HWY_LANES(float);
// A staged pixel is four elements, be they bytes or floats.
inline constexpr int stage_pitch = WarpTile::most_staged * 4;

// Adding this leaves 32.32 bits in a double, on top of its own.
inline constexpr double fixed_point_zero = 0x1.8p20;
inline constexpr std::uint32_t fixed_point_zero_whole = 0x41380000;

HWY_INLINE DoubleVec unfused_product(DoubleVec a, DoubleVec b) {
  DoubleVec product = hn::Mul(a, b);
#if HWY_TARGET == HWY_AVX2
  __asm__("" : "+x"(product.raw));
#else
  __asm__("" : "+w"(product.raw));
#endif
  return product;
}

// Of numbers near 1, and off by under 3 * 2^-24 of itself. Arm's cores divide slowly.
HWY_INLINE FloatVec reciprocal(FloatVec x) {
#if HWY_TARGET == HWY_AVX2
  return hn::Div(hn::Set(Floats(), 1), x);
#else
  float32x4_t guess = vrecpeq_f32(x.raw);
  guess = vmulq_f32(guess, vrecpsq_f32(x.raw, guess));
  return FloatVec(vmulq_f32(guess, vrecpsq_f32(x.raw, guess)));
#endif
}

struct Places {
  Places(const WarpJob& job, const WarpTile& tile, int taps)
      : shift{job.matrix.c, job.matrix.f},
        limit{1.0 * job.source.width, 1.0 * job.source.height},
        size(tile.part.size()),
        fill(tile.staged.height * stage_pitch),
        perspective(job.perspective),
        all_inside(tile.all_inside) {
    const std::uint32_t origin = fixed_point_zero_whole + (taps == 4 ? 1 : 0);
    corner = (origin + tile.staged.y) * stage_pitch + (origin + tile.staged.x) * 4;
    const Perspective& m = job.matrix;
    const double factors[] = {m.a, m.d, m.g, m.b, m.e, m.h};
    const Doubles d;
    for (int k = 0; k < 6; ++k) {
      DoubleVec centres = hn::Iota(d, (k < 3 ? tile.part.x : tile.part.y) + 0.5);
      for (int i = 0; i < WarpTile::side; i += lanes / 2) {
        hn::Store(unfused_product(hn::Set(d, factors[k]), centres), d, terms[k] + i);
        centres = hn::Add(centres, hn::Set(d, 0.5 * lanes));
      }
    }
  }

  // A bit for each.
  std::uint64_t columns() const { return (std::uint64_t{1} << size.width) - 1; }

  // What each column adds to the two numerators and the denominator, and then each row.
  alignas(64) double terms[6][WarpTile::side];
  // Of the pixels of one row.
  std::uint32_t first_tap[WarpTile::side];  // an index into the stage
  float across[4][WarpTile::side];          // the weights of four taps, or the second's of two
  float down[4][WarpTile::side];
  std::uint32_t doubts[WarpTile::side];  // a byte for each channel, zero if it is sure

  Point shift;
  Point limit;
  Size size;
  std::uint32_t corner = 0;
  std::uint32_t fill;  // the index of taps in the fill's colour, which is beyond all others
  bool perspective;
  bool all_inside;
};

// Rounds down. A sum rounds to the nearest, or the even one of two, so half of the last bit is
// taken off first.
template <int Taps>
HWY_INLINE WordVec to_fixed_point(DoubleVec place) {
  const Doubles d;
  const DoubleVec lowered = hn::Sub(place, hn::Set(d, (Taps == 1 ? 0 : 0.5) + 0x1p-33));
  return hn::BitCast(Words(), hn::Add(lowered, hn::Set(d, fixed_point_zero)));
}

// `fraction` has 23 bits.
template <int Taps>
HWY_INLINE void store_weights(WordVec fraction, float (*weights)[WarpTile::side], int i) {
  const Floats f;
  const FloatVec one = hn::Set(f, 1);
  const FloatVec t = hn::Sub(hn::Or(hn::BitCast(f, fraction), one), one);
  if constexpr (Taps == 2) hn::Store(t, f, weights[0] + i);
  if constexpr (Taps == 4) {
    const FloatVec s = hn::Sub(one, t);
    const FloatVec bend = hn::Mul(t, hn::Sub(t, one));
    hn::Store(hn::Mul(bend, s), f, weights[0] + i);
    hn::Store(hn::NegMulAdd(bend, s, s), f, weights[1] + i);
    hn::Store(hn::NegMulAdd(bend, t, t), f, weights[2] + i);
    hn::Store(hn::Mul(bend, t), f, weights[3] + i);
  }
}

template <int Taps>
HWY_INLINE void find_places(int row, Places& places) {
  const Doubles d;
  const Words w;
  const DoubleVec row_x = hn::Set(d, places.terms[3][row]), shift_x = hn::Set(d, places.shift.x);
  const DoubleVec row_y = hn::Set(d, places.terms[4][row]), shift_y = hn::Set(d, places.shift.y);
  const DoubleVec row_z = hn::Set(d, places.terms[5][row]);
  const DoubleVec width = hn::Set(d, places.limit.x), height = hn::Set(d, places.limit.y);
  const WordVec corner = hn::Set(w, places.corner), fill = hn::Set(w, places.fill);
  const bool perspective = places.perspective, all_inside = places.all_inside;
  const int count = places.size.width;
  for (int i = 0; i < count; i += lanes) {
    WordVec xs[2], ys[2], outside[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const int at = i + half * lanes / 2;
      DoubleVec x = hn::Add(hn::Add(hn::Load(d, places.terms[0] + at), row_x), shift_x);
      DoubleVec y = hn::Add(hn::Add(hn::Load(d, places.terms[1] + at), row_y), shift_y);
      if (perspective) {
        const DoubleVec z =
            hn::Add(hn::Add(hn::Load(d, places.terms[2] + at), row_z), hn::Set(d, 1));
        x = hn::Div(x, z);
        y = hn::Div(y, z);
      }
      xs[half] = to_fixed_point<Taps>(x);
      ys[half] = to_fixed_point<Taps>(y);
      outside[half] = hn::Zero(w);
      if (all_inside) continue;
      const auto beyond = hn::Or(hn::Ge(x, width), hn::Ge(y, height));
      outside[half] =
          hn::BitCast(w, hn::VecFromMask(d, hn::Or(hn::Lt(hn::Min(x, y), hn::Zero(d)), beyond)));
    }
    WordVec index = hn::Add(hn::Mul(hn::ConcatOdd(w, ys[1], ys[0]), hn::Set(w, stage_pitch)),
                            hn::ShiftLeft<2>(hn::ConcatOdd(w, xs[1], xs[0])));
    index = hn::Sub(index, corner);
    if (!all_inside) index = hn::Or(index, hn::ConcatOdd(w, outside[1], outside[0]));
    // This also keeps the lanes past the tile's last column on the stage.
    hn::Store(hn::Min(index, fill), w, places.first_tap + i);
    store_weights<Taps>(hn::ShiftRight<9>(hn::ConcatEven(w, xs[1], xs[0])), places.across, i);
    store_weights<Taps>(hn::ShiftRight<9>(hn::ConcatEven(w, ys[1], ys[0])), places.down, i);
  }
}

// Drops the unused bytes of each block's four pixels.
HWY_INLINE ByteVec output_order(int channels) {
  alignas(16) static constexpr std::uint8_t orders[2][16] = {
      {0, 4, 8, 12}, {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14}};
  return hn::LoadDup128(Bytes(), orders[channels / 2]);
}

HWY_INLINE void store_pixels(ByteVec levels, ByteVec order,
                             [[maybe_unused]] std::ptrdiff_t channels, std::uint8_t* out) {
  const ByteVec pixels = hn::TableLookupBytes(levels, order);
#if HWY_TARGET == HWY_AVX2
  const hn::Half<Bytes> half;
  hn::StoreU(hn::LowerHalf(half, pixels), half, out);
  hn::StoreU(hn::UpperHalf(half, pixels), half, out + 4 * channels);
#else
  hn::StoreU(pixels, Bytes(), out);
#endif
}

// For the pixels from `i` on. `any` gathers those of a row.
HWY_INLINE void note_doubts(ByteVec doubts, int i, Places& places, WordVec& any) {
  hn::Store(hn::BitCast(Words(), doubts), Words(), places.doubts + i);
  any = hn::Or(any, hn::BitCast(Words(), doubts));
}

// A bit for each pixel of the row that has a doubt.
HWY_INLINE std::uint64_t doubtful_pixels(const Places& places, WordVec any) {
  const Words w;
  if (hn::AllTrue(w, hn::Eq(any, hn::Zero(w)))) return 0;
  std::uint64_t bits = 0;
  for (int i = 0; i < places.size.width; i += lanes) {
    std::uint8_t sure[8];
    hn::StoreMaskBits(w, hn::Eq(hn::Load(w, places.doubts + i), hn::Zero(w)), sure);
    bits |= std::uint64_t{sure[0] ^ ((1U << lanes) - 1)} << i;
  }
  return bits & places.columns();
}
