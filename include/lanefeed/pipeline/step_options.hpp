// The types of the options that several steps share.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/kernels/fill.hpp"
#include "lanefeed/pipeline/step.hpp"

namespace lanefeed {

/// The numbers from `low` to `high`.
struct Range {
  double low = 0;
  double high = 0;
};

/// What lies beyond an image's edge. For the row `a b c`, two pixels to its left are:
enum class PaddingMode {
  constant,   ///< the fill
  edge,       ///< `a a`
  reflect,    ///< `c b`
  symmetric,  ///< `b a`
};

/// Whose result to give, where torchvision's `transforms` and `transforms.v2` differ.
enum class Torchvision { v1, v2 };

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// The pixels added on each side. None may be negative.
struct Padding {
  Padding(int all = 0) : Padding(all, all) {}
  Padding(int horizontal, int vertical) : Padding(horizontal, vertical, horizontal, vertical) {}
  Padding(int on_left, int on_top, int on_right, int on_bottom)
      : left(on_left), top(on_top), right(on_right), bottom(on_bottom) {}

  int left;
  int top;
  int right;
  int bottom;
};

/// An option that torchvision takes as a number or as a list: write `0.4`, `{0.6, 1.4}` or `{}`.
/// Each step says what it makes of one number, of more, and of none.
class Numbers {
 public:
  Numbers() = default;
  Numbers(double number) : numbers_(1, number) {}
  Numbers(Range range) : numbers_{range.low, range.high} {}
  Numbers(std::initializer_list<double> numbers) : numbers_(numbers) {}
  Numbers(const std::vector<double>& numbers) : Numbers(Span<const double>(numbers)) {}
  explicit Numbers(Span<const double> numbers) : numbers_(numbers.begin(), numbers.end()) {}

  std::size_t size() const { return numbers_.size(); }
  bool empty() const { return numbers_.empty(); }
  const double* begin() const { return numbers_.data(); }
  const double* end() const { return begin() + size(); }
  /// Unchecked.
  double operator[](std::size_t i) const { return numbers_[i]; }

 private:
  detail::Vector<double> numbers_;
};

namespace detail {

// The names of an enumeration's values, in their order, for signatures and for Python.
inline Span<const char* const> option_names(StepTag /*tag*/, Torchvision /*value*/) {
  static constexpr const char* names[] = {"v1", "v2"};
  return {names, 2};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
