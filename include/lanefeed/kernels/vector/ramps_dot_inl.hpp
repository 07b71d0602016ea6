// Finds the constants of normalize_dot_inl.hpp. Each guess is run on all 256 bytes before it is
// used, so the reasoning here only decides how often a quick formula is found.
//
// With ramp = unit * (seed + step * byte), and scaled = ramp * slope + intercept:
// - `ramp_linear` is `scaled` itself, for the 16-bit types. The intercept is large, and so coarse.
//   The search is for a seed with which it happens to be nearly exact.
// - `ramp_reciprocal` is (scaled - mean) * (high + low), as in formulas_inl.hpp. `scaled` has the
//   bits of byte / 255 if the step is one for which the slope's rounding does no harm.
// - `ramp_reused` saves the product with `low`. That is tiny and linear in the byte, so the ramp
//   itself can stand in for it, but for a constant, which is taken out of the mean. The search
//   succeeds for about four channels in five, ImageNet's three among them.

inline constexpr double least_seed = 0x1p23;
inline constexpr double most_seed = 0x1p24 - 255 * 255;

// The constants of one channel.
struct Guess {
  double unit;  // a power of two, of either sign
  double seed;  // a whole number
  int step;
  float slope;  // for a unit of 1
  float intercept;
  float mean;
  float high;
  float low;
};

struct EveryByte {
  constexpr EveryByte() {
    for (int i = 0; i < 256; ++i) bytes[i] = static_cast<std::uint8_t>(i);
  }
  std::uint8_t bytes[256] = {};
};

// The search for one channel's constants.
class RampSearch {
 public:
  RampSearch(const Conversion& how, int channel, DType dtype)
      : dtype_(dtype),
        scale_(double{how.factor} / how.divisor),
        mean_(how.mean[channel]),
        reciprocal_(1 / double{how.deviation[channel]}) {
    neon::exact_floats(how, channel, wanted_);
    if (dtype != DType::float32) neon::round_to_halves(wanted_, dtype, halves_);
  }

  bool find(Formula formula) {
    if (formula == Formula::ramp_linear) return find_linear();
    if (formula == Formula::ramp_reciprocal) return find_reciprocal();
    // The nearest float to the reciprocal, then those on either side.
    for (const int units : {0, 1, -1, 2, -2, 3, -3, 4, -4}) {
      if (find_reused(float_of(bits_of(static_cast<float>(reciprocal_)) + units))) return true;
    }
    return false;
  }

  // Those last tried, in every lane.
  const RampConstants& constants() const { return constants_; }

 private:
  static std::uint32_t bits_of(float value) { return same_bits<std::uint32_t>(value); }
  static float float_of(std::uint32_t bits) { return same_bits<float>(bits); }

  template <class To, class From>
  static To same_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
  }

  bool find_linear() {
    constexpr int step = 128;
    const auto slope = static_cast<float>(scale_ * reciprocal_ / step);
    const double offset = -mean_ / scale_ * step * slope;
    // As a part of the change from one byte to the next. With more, most guesses would fail.
    const double tolerance =
        __builtin_fabs(slope) * step * (dtype_ == DType::float16 ? 0x1p-15 : 0x1p-12);
    for (int i = 0, guesses = 0; i < 1024 && guesses < 8; ++i) {
      const double seed = least_seed + 4099 * i;
      const double exact = offset - seed * slope;
      const auto intercept = static_cast<float>(exact);
      if (!(__builtin_fabs(intercept - exact) <= tolerance)) continue;
      if (reproduces(Formula::ramp_linear, {1, seed, step, slope, intercept, 0, 0, 0})) return true;
      ++guesses;
    }
    return false;
  }

  // How far the slope for this step is too steep, in parts of 2^24. Bytes over 255 all round up,
  // from just over half a unit in the last place, so they allow from 0 to a half.
  double excess(int step) const {
    return (static_cast<float>(scale_ / step) * (step / scale_) - 1) * 0x1p24;
  }
  bool suits(int step) const { return excess(step) > -0x1p-16 && excess(step) < 0.5; }

  bool find_reciprocal() {
    int step = 1;
    while (step < 255 && !suits(step)) ++step;
    const auto slope = static_cast<float>(scale_ / step);
    const auto high = static_cast<float>(reciprocal_);
    return reproduces(Formula::ramp_reciprocal,
                      {1, least_seed, step, slope, static_cast<float>(-least_seed * slope), mean_,
                       high, static_cast<float>(reciprocal_ - high)});
  }

  bool find_reused(float high) {
    const double rise = (reciprocal_ - high) * scale_;
    if (!(__builtin_fabs(rise) > 0x1p-90 && __builtin_fabs(rise) < 1)) return false;
    // The sign and the exponent, so that the rise is from 128 to 256 units.
    const double unit = float_of(bits_of(static_cast<float>(rise)) & 0xff800000) * 0x1p-7;
    const double units = rise / unit;
    const int nearest = static_cast<int>(__builtin_round(units));
    for (const int step : {nearest, nearest + (units > nearest ? 1 : -1)}) {
      if (step < 256 && suits(step) && find_seed(high, unit, step)) return true;
    }
    return false;
  }

  // The mean may move by multiples of 2^-23, and `scaled` by those of 2^-24, without changing how
  // either rounds. Each move of the mean fixes the seed; it must leave `scaled` with such a move.
  bool find_seed(float high, double unit, int step) {
    const auto slope = static_cast<float>(scale_ / step);
    const double slack = excess(step);
    const double move = high / unit > 0 ? 0x1p-23 : -0x1p-23;
    const double seeds_per_move = high / unit * move;
    const double at_mean = step * (mean_ / scale_);
    const double first = __builtin_ceil((least_seed + at_mean) / seeds_per_move);
    for (int i = 0, guesses = 0; i < 128 && guesses < 2; ++i) {
      const double seed = __builtin_round((first + i) * seeds_per_move - at_mean);
      if (!(seed < most_seed)) break;
      const auto intercept = static_cast<float>(-seed * slope);
      const double error = (seed * slope + intercept) * 0x1p24;
      const double shift = __builtin_round(error);
      if (4 * (error - shift) <= -slack / 2 || 4 * (error - shift) >= 0.5 - slack) continue;
      const auto mean = static_cast<float>(mean_ + shift * 0x1p-24 + (first + i) * move);
      if (reproduces(Formula::ramp_reused, {unit, seed, step, slope, intercept, mean, high, 0}))
        return true;
      ++guesses;
    }
    return false;
  }

  // Runs the very loop that will use the constants.
  bool reproduces(Formula formula, const Guess& guess) {
    for (int lane = 0; lane < 4; ++lane) {
      constants_.starts.words[lane] = bits_of(static_cast<float>(guess.seed * guess.unit));
      constants_.starts.words[4 + lane] = bits_of(guess.intercept);
      constants_.step[lane] = guess.step;
      constants_.slope[lane] = static_cast<float>(guess.slope / guess.unit);
      constants_.mean[lane] = guess.mean;
      constants_.high[lane] = guess.high;
      constants_.low[lane] = guess.low;
    }
    static constexpr EveryByte every;
    std::uint8_t got[sizeof wanted_];
    convert_as<Walk::elements, false>(
        dtype_, formula,
        {{every.bytes, 0}, 1, 256, {&constants_, &constants_, &constants_}, {got, 0}, {}});
    if (dtype_ != DType::float32) return std::memcmp(got, halves_, sizeof halves_) == 0;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what must agree
    return std::memcmp(got, wanted_, sizeof wanted_) == 0;
  }

  DType dtype_;
  double scale_;
  float mean_;
  double reciprocal_;
  float wanted_[256];
  std::uint16_t halves_[256];  // the same, rounded to a 16-bit type
  RampConstants constants_;
};

// Fills `how.ramps` if every channel has this formula.
inline bool find_ramps(Conversion& how, DType dtype, Formula formula) {
  for (int c = 0; c < how.channels; ++c) {
    RampSearch search(how, c, dtype);
    if (!search.find(formula)) return false;
    const RampConstants& found = search.constants();
    for (int i = c; i < Conversion::pattern; i += how.channels) {
      RampConstants& to = how.ramps[i / 4];
      const int lane = i % 4;
      to.starts.words[lane] = found.starts.words[0];
      to.starts.words[4 + lane] = found.starts.words[4];
      to.step[lane] = found.step[0];
      to.slope[lane] = found.slope[0];
      to.mean[lane] = found.mean[0];
      to.high[lane] = found.high[0];
      to.low[lane] = found.low[0];
    }
  }
  how.formula = formula;
  return true;
}

inline void choose_formula(Conversion& how, DType dtype) {
  const bool found = dtype != DType::float32
                         ? find_ramps(how, dtype, Formula::ramp_linear)
                         : (how.divisor != 1 && find_ramps(how, dtype, Formula::ramp_reused)) ||
                               find_ramps(how, dtype, Formula::ramp_reciprocal);
  if (!found) neon::choose_formula(how, dtype);
}
