// A tile's places in 32-bit fixed point, which has twice the lanes of doubles. An affine one takes
// one addition, and a perspective one divides no doubles. Included once for AVX2 and NEON.
//
// A place counts from the staged corner, in units of 2^-23. It is rounded to a unit twice at most.
// No term of the doubles, Pillow's or these, is over 2^20, so they add under 1/16 of a unit. A
// fraction is thus off by 1/16 more than that of `find_places`, for which the filters' tolerances
// have room. The taps change at whole numbers, and the source ends at halves. A row with a place
// under two units from either is left to `find_places`.

template <int Taps>
class QuickPlaces {
 public:
  HWY_INLINE QuickPlaces(const WarpJob& job, const WarpTile& tile)
      : perspective_(job.perspective),
        usable_(!tile.exact_in_floats && (projects || !job.perspective)) {
    if (!usable_) return;
    const Perspective& m = job.matrix;
    const Rect part = tile.part;
    const double g = perspective_ ? m.g : 0, h = perspective_ ? m.h : 0;
    const double denominator = g * (part.x + 0.5) + h * (part.y + 0.5) + 1;
    // The most that a sum can reach on its way.
    const auto bulk = [&](double per_column, double per_row, double constant) {
      return (std::fabs(per_column) * (part.x + side) + std::fabs(per_row) * (part.y + side) +
              std::fabs(constant)) /
             std::fabs(denominator);
    };
    planes_[2] = {1, g / denominator, h / denominator};
    const double least_denominator = 1 - planes_[2].rise();
    usable_ = least_denominator >= 0.5;
    const Point first = source_place(job, part.x, part.y);
    const auto set = [&](int axis, double at_first, double a, double b, double c, int corner,
                         int size) {
      const double origin = corner + (Taps - 1) / 2.0;
      const Plane plane = {at_first - origin, (a - origin * g) / denominator,
                           (b - origin * h) / denominator};
      usable_ = usable_ && std::fabs(plane.start) + plane.rise() < reach * least_denominator &&
                bulk(a, b, c) + (std::fabs(origin) + reach) * bulk(g, h, 1) < 0x1p20;
      planes_[axis] = plane;
      low_[axis] = in_units(-origin);
      high_[axis] = in_units(size - origin);
    };
    set(0, first.x, m.a, m.b, m.c, tile.staged.x, job.source.width);
    set(1, first.y, m.d, m.e, m.f, tile.staged.y, job.source.height);
    if (!usable_ || perspective_) return;
    for (int axis = 0; axis < 2; ++axis) {
      set_terms(0, planes_[axis].across, columns_[axis]);
      set_terms(planes_[axis].start, planes_[axis].down, rows_[axis]);
    }
  }

  // Does what `find_places` does, or else returns false.
  HWY_INLINE bool find(int row, Places& places) {
    if (!usable_) return false;
    const bool inside = places.all_inside;
    const bool sure =
        projects && perspective_
            ? (inside ? find<true, true>(row, places) : find<true, false>(row, places))
            : (inside ? find<false, true>(row, places) : find<false, false>(row, places));
    // Then the matrix is likely to have round numbers, and no row will do.
    if (!sure && row == 0) usable_ = false;
    return sure;
  }

 private:
  using IntVec = hn::Vec<Ints>;

  // x86 divides doubles about as fast as `project` avoids it.
  static constexpr bool projects = HWY_TARGET != HWY_AVX2;
  static constexpr int side = WarpTile::side;
  static constexpr int bits = 23;
  static constexpr double unit = 1 << bits;
  static constexpr double reach = 250;  // of a place, so that it fits
  // Adding this rounds to a unit, and leaves the units in the low word.
  static constexpr double zero = 0x1.8p52 / unit;

  // A numerator or the denominator, over the tile.
  struct Plane {
    double rise() const { return (std::fabs(across) + std::fabs(down)) * side; }
    HWY_INLINE DoubleVec at(DoubleVec columns, int row) const {
      return hn::MulAdd(columns, hn::Set(Doubles(), across),
                        hn::Set(Doubles(), start + down * row));
    }

    double start;
    double across;
    double down;
  };

  static std::int32_t in_units(double edge) {
    return static_cast<std::int32_t>(HWY_MIN(HWY_MAX(edge, -reach - 1), reach + 1) * unit);
  }

  static HWY_INLINE IntVec low_words(const DoubleVec* halves) {
    return hn::ConcatEven(Ints(), hn::BitCast(Ints(), halves[1]), hn::BitCast(Ints(), halves[0]));
  }

  static HWY_INLINE void set_terms(double start, double slope, std::int32_t* terms) {
    const Doubles d;
    DoubleVec steps = hn::Iota(d, 0);
    for (int i = 0; i < side; i += lanes) {
      DoubleVec halves[2];
#pragma GCC unroll 2
      for (int half = 0; half < 2; ++half, steps = hn::Add(steps, hn::Set(d, 0.5 * lanes)))
        halves[half] = hn::Add(Plane{start, slope, 0}.at(steps, 0), hn::Set(d, zero));
      hn::Store(low_words(halves), Ints(), terms + i);
    }
  }

  // Of the next `lanes` columns. One step of Newton's squares the error of the floats' reciprocal.
  static HWY_INLINE void project(const Plane* planes, int row, DoubleVec& columns, IntVec& x,
                                 IntVec& y) {
    const Doubles d;
    const hn::Half<Floats> half_floats;
    DoubleVec at[2], z[2], xs[2], ys[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half, columns = hn::Add(columns, hn::Set(d, 0.5 * lanes))) {
      at[half] = columns;
      z[half] = planes[2].at(columns, row);
    }
    const FloatVec rough = reciprocal(
        hn::Combine(Floats(), hn::DemoteTo(half_floats, z[1]), hn::DemoteTo(half_floats, z[0])));
    const DoubleVec guesses[] = {hn::PromoteTo(d, hn::LowerHalf(half_floats, rough)),
                                 hn::PromoteTo(d, hn::UpperHalf(half_floats, rough))};
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const DoubleVec inverse =
          hn::Mul(guesses[half], hn::NegMulAdd(z[half], guesses[half], hn::Set(d, 2)));
      xs[half] = hn::MulAdd(planes[0].at(at[half], row), inverse, hn::Set(d, zero));
      ys[half] = hn::MulAdd(planes[1].at(at[half], row), inverse, hn::Set(d, zero));
    }
    x = low_words(xs);
    y = low_words(ys);
  }

  template <bool Projects, bool AllInside>
  HWY_INLINE bool find(int row, Places& places) const {
    const Ints d;
    const Words w;
    const hn::ScalableTag<std::uint16_t> u16;
    const Plane planes[] = {planes_[0], planes_[1], planes_[2]};
    DoubleVec columns = hn::Iota(Doubles(), 0);
    const IntVec row_x = hn::Set(d, Projects ? 0 : rows_[0][row]);
    const IntVec row_y = hn::Set(d, Projects ? 0 : rows_[1][row]);
    const auto left = hn::Set(d, low_[0]), right = hn::Set(d, high_[0]);
    const auto top = hn::Set(d, low_[1]), bottom = hn::Set(d, high_[1]);
    const WordVec fill = hn::Set(w, places.fill), fraction = hn::Set(w, (1U << bits) - 1);
    // Only a place's low 16 bits are watched. With 1 added, those near an edge are under 3.
    const auto one = hn::Set(u16, 1);
    auto nearest = hn::Set(u16, 0xffff);
    const int count = places.size.width;
    for (int i = 0; i < count; i += lanes) {
      IntVec x, y;
      if constexpr (Projects) {
        project(planes, row, columns, x, y);
      } else {
        x = hn::Add(hn::Load(d, columns_[0] + i), row_x);
        y = hn::Add(hn::Load(d, columns_[1] + i), row_y);
      }
      nearest = hn::Min(
          nearest, hn::Min(hn::Add(hn::BitCast(u16, x), one), hn::Add(hn::BitCast(u16, y), one)));
      auto index = hn::Add(hn::Mul(hn::ShiftRight<bits>(y), hn::Set(d, stage_pitch)),
                           hn::ShiftLeft<2>(hn::ShiftRight<bits>(x)));
      if constexpr (!AllInside) {
        const auto outside = hn::Or(hn::Or(hn::Lt(x, left), hn::Gt(x, right)),
                                    hn::Or(hn::Lt(y, top), hn::Gt(y, bottom)));
        index = hn::Or(index, hn::VecFromMask(d, outside));
      }
      hn::Store(hn::Min(hn::BitCast(w, index), fill), w, places.first_tap + i);
      store_weights<Taps>(hn::And(hn::BitCast(w, x), fraction), places.across, i);
      store_weights<Taps>(hn::And(hn::BitCast(w, y), fraction), places.down, i);
    }
    const auto lows = hn::And(hn::BitCast(d, nearest), hn::Set(d, 0xffff));
    return hn::AllFalse(d, hn::Lt(lows, hn::Set(d, 3)));
  }

  // For x and for y, in an affine tile.
  alignas(64) std::int32_t columns_[2][side];
  std::int32_t rows_[2][side];
  // Of x, y and the denominator, which is scaled to be 1 at the tile's first pixel.
  Plane planes_[3] = {};
  std::int32_t low_[2] = {};  // the source's edges
  std::int32_t high_[2] = {};
  bool perspective_;
  bool usable_;
};
