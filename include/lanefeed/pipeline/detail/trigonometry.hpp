// Sines, tangents and arctangents, rounded to the nearest double on every machine.
//
// Pillow and torchvision build their matrices with the C library's, which glibc nearly always
// rounds that way. An error in the last bit shows in a warp's bytes wherever a place falls on a
// pixel's edge, as it does at 45 degrees. So these work with pairs of doubles, and round once.
#pragma once

#include <cmath>

#include "lanefeed/core/detail/unfused.hpp"
#include "lanefeed/pipeline/detail/portable_math.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// `high + low`, where `high` is the nearest double to that sum.
struct Wide {
  double high = 0;
  double low = 0;
};

inline Wide exact_sum(double a, double b) {
  const double sum = a + b;
  const double part_of_b = sum - a;
  return {sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

inline Wide exact_product(double a, double b) {
  const double product = unfused(a * b);
  return {product, std::fma(a, b, -product)};
}

inline Wide negated(Wide a) { return {-a.high, -a.low}; }

inline Wide sum_of(Wide a, Wide b) {
  const Wide sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

inline Wide product_of(Wide a, Wide b) {
  const Wide product = exact_product(a.high, b.high);
  return exact_sum(product.high, product.low + (unfused(a.high * b.low) + unfused(a.low * b.high)));
}

inline Wide quotient_of(Wide a, Wide b) {
  const double first = a.high / b.high;
  return exact_sum(first, sum_of(a, product_of({-first}, b)).high / b.high);
}

inline constexpr double half_turn = 0x1.921fb54442d18p+1;  // pi

// As Python's math.radians and math.degrees.
inline double to_radians(double degrees) { return unfused(degrees * (half_turn / 180)); }
inline double to_degrees(double radians) { return unfused(radians * (180 / half_turn)); }

// The point of the unit circle at an angle of up to a million radians.
class Direction {
 public:
  explicit Direction(double radians) {
    const double quarters = std::nearbyint(radians * (2 / half_turn));
    Wide rest = {radians};
    for (const double part : {half_turn / 2, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}) {
      rest = sum_of(rest, exact_product(-quarters, part));
    }
    // Taylor's series of both at once. Each pair of terms has the other sign than the last.
    Wide term = sine_ = rest;
    for (int n = 2; std::fabs(term.high) > 0x1p-80 * std::fabs(rest.high); ++n) {
      term = quotient_of(product_of(term, rest), {n % 2 == 0 ? -1.0 * n : 1.0 * n});
      Wide& series = n % 2 == 0 ? cosine_ : sine_;
      series = sum_of(series, term);
    }
    for (int turns = static_cast<int>(quarters) & 3; turns > 0; --turns) {
      const Wide sine = cosine_;
      cosine_ = negated(sine_);
      sine_ = sine;
    }
  }

  double sin() const { return sine_.high; }
  double cos() const { return cosine_.high; }
  double tan() const { return quotient_of(sine_, cosine_).high; }

  // One step of Newton's method from SLEEF's, which is within a unit in the last place.
  static double atan(double slope) {
    const double guess = Sleef_cinz_atand1_u10purec(slope);
    const Direction at(guess);
    const double miss = sum_of(product_of({slope}, at.cosine_), negated(at.sine_)).high;
    return guess + unfused(miss * at.cos());
  }

 private:
  Wide sine_;
  Wide cosine_ = {1};
};

// As Python's round(value, 15), for a value from -1 to 1.
inline double to_15_places(double value) {
  const Wide scaled = exact_product(value, 1e15);
  double nearest = std::nearbyint(scaled.high);
  // What looks like a tie is none, if the product has more bits.
  const double rest = scaled.high - nearest;
  if (rest == 0.5 && scaled.low > 0) nearest += 1;
  if (rest == -0.5 && scaled.low < 0) nearest -= 1;
  return nearest / 1e15;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
