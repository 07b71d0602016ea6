// Pillow's Image.resize, written plainly from its description: whole images, one pass after the
// other. It shares no code with the library, and digests from the real Pillow keep it honest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "lanefeed/core/image.hpp"
#include "lanefeed/kernels/resize.hpp"

namespace reference {

// Rounds a product before it is added to anything, whatever the compiler would like to fuse.
inline double times(double a, double b) {
  const volatile double product = a * b;
  return product;
}

inline double sinc(double x) { return x == 0 ? 1 : std::sin(x * M_PI) / (x * M_PI); }

inline double kernel(lanefeed::Filter filter, double x) {
  using lanefeed::Filter;
  const double a = std::abs(x);
  if (filter == Filter::box) return x > -0.5 && x <= 0.5 ? 1 : 0;
  if (filter == Filter::lanczos) return x >= -3 && x < 3 ? times(sinc(x), sinc(x / 3)) : 0;
  if (filter == Filter::bicubic && a >= 1 && a < 2) return (times(times(a - 5, a) + 8, a) - 4) / -2;
  if (a >= 1) return 0;
  if (filter == Filter::bicubic) return times(times(times(1.5, a) - 2.5, a), a) + 1;
  if (filter == Filter::bilinear || a == 0) return 1 - a;
  return times(sinc(a), double{0.54F} + times(double{0.46F}, std::cos(a * M_PI)));
}

struct Weights {
  int first = 0;
  std::vector<int> values;
};

inline std::vector<Weights> weights(lanefeed::Filter filter, int size, float low, float high,
                                    int outputs) {
  using lanefeed::Filter;
  std::vector<Weights> all(outputs);
  const double scale = static_cast<double>(high - low) / outputs;
  const double stretch = std::max(scale, 1.0);
  const double radius = filter == Filter::box       ? 0.5
                        : filter == Filter::bicubic ? 2
                        : filter == Filter::lanczos ? 3
                                                    : 1;
  double walked = low + scale / 2;
  for (int i = 0; i < outputs; ++i) {
    if (filter == Filter::nearest) {
      if (walked < size) all[i] = {static_cast<int>(walked), {1 << 22}};
      walked += scale;
      continue;
    }
    const double center = low + times(i + 0.5, scale);
    // NOLINTBEGIN(bugprone-incorrect-roundings): Pillow rounds this way
    all[i].first = std::max(static_cast<int>(center - times(radius, stretch) + 0.5), 0);
    const int end = std::min(static_cast<int>(center + times(radius, stretch) + 0.5), size);
    // NOLINTEND(bugprone-incorrect-roundings)
    std::vector<double> raw;
    double sum = 0;
    for (int t = all[i].first; t < end; ++t) {
      raw.push_back(kernel(filter, times(t - center + 0.5, 1 / stretch)));
      sum += raw.back();
    }
    for (const double value : raw) {
      const double scaled = (sum == 0 ? value : value / sum) * (1 << 22);
      all[i].values.push_back(static_cast<int>(scaled + std::copysign(0.5, scaled)));
    }
  }
  return all;
}

inline lanefeed::Image pass(lanefeed::ImageView<const std::uint8_t> in,
                            const std::vector<Weights>& all, bool vertical) {
  const int outputs = static_cast<int>(all.size());
  const int channels = in.channels();
  lanefeed::Image out(
      vertical ? lanefeed::Size{in.width(), outputs} : lanefeed::Size{outputs, in.height()},
      channels);
  const lanefeed::ImageView<std::uint8_t> view = out.view();
  const std::ptrdiff_t step = vertical ? in.row_bytes() : channels;
  for (int y = 0; y < view.height(); ++y) {
    for (int x = 0; x < view.width(); ++x) {
      const Weights& taps = all[vertical ? y : x];
      const std::uint8_t* first =
          in.row(vertical ? taps.first : y) + std::ptrdiff_t{vertical ? x : taps.first} * channels;
      for (int c = 0; c < channels; ++c) {
        int sum = 1 << 21;
        std::ptrdiff_t offset = c;
        for (const int weight : taps.values) {
          sum += first[offset] * weight;
          offset += step;
        }
        view.row(y)[x * channels + c] = static_cast<std::uint8_t>(std::clamp(sum >> 22, 0, 255));
      }
    }
  }
  return out;
}

inline lanefeed::Image resize(lanefeed::ImageView<const std::uint8_t> in, lanefeed::Box box,
                              lanefeed::Size size, lanefeed::Filter filter,
                              lanefeed::Pillow pillow) {
  const auto across = weights(filter, in.width(), box.left, box.right, size.width);
  const auto down = weights(filter, in.height(), box.top, box.bottom, size.height);
  const int lost = in.height() - size.height;
  const bool tall = pillow == lanefeed::Pillow::v12 ? in.height() > 100 * in.width()
                                                    : lost > 2 * (in.width() - size.width);
  if (lost > 0 && tall) return pass(pass(in, down, true).view(), across, false);
  return pass(pass(in, across, false).view(), down, true);
}

inline lanefeed::Image resize(lanefeed::ImageView<const std::uint8_t> in, lanefeed::Size size,
                              lanefeed::Filter filter, lanefeed::Pillow pillow) {
  return resize(in, {0, 0, static_cast<float>(in.width()), static_cast<float>(in.height())}, size,
                filter, pillow);
}

}  // namespace reference
