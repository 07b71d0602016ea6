// The vector colour conversions split libjpeg's weights, so each is tried on all chroma values.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "lanefeed/codec/detail/jpeg/dispatch.hpp"
#include "support/each_isa.hpp"

namespace lf = lanefeed;

TEST_CASE("every pair of chroma values converts as in libjpeg") {
  // JFIF's weights, rounded as libjpeg rounds them.
  const auto fixed = [](double weight) { return static_cast<int>(std::lround(weight * 65536)); };
  const auto add = [](int y, int term) { return std::clamp(y + ((term + 32768) >> 16), 0, 255); };
  std::vector<std::uint8_t> y;
  std::vector<std::uint8_t> cb;
  std::vector<std::uint8_t> cr;
  std::vector<std::uint8_t> expected;
  const int weights[] = {fixed(1.402), fixed(0.34414), fixed(0.71414), fixed(1.772)};
  // No term is clamped away at both of these.
  for (const int luma : {0, 255}) {
    for (int blue = -128; blue < 128; ++blue) {
      for (int red = -128; red < 128; ++red) {
        y.push_back(static_cast<std::uint8_t>(luma));
        cb.push_back(static_cast<std::uint8_t>(blue + 128));
        cr.push_back(static_cast<std::uint8_t>(red + 128));
        for (const int term :
             {weights[0] * red, -weights[1] * blue - weights[2] * red, weights[3] * blue}) {
          expected.push_back(static_cast<std::uint8_t>(add(luma, term)));
        }
      }
    }
  }
  support::on_each_isa([&] {
    const lf::detail::jpeg::BlockKernels kernels = lf::detail::jpeg::active_block_kernels();
    const bool portable = kernels.colour == lf::detail::jpeg::portable::colour;
    CHECK(portable == (lf::active_isa() == lf::Isa::portable));
    std::vector<std::uint8_t> rgb(expected.size());
    kernels.colour({y.data(), cb.data(), cr.data(), static_cast<int>(y.size()), rgb.data()});
    CHECK((rgb == expected));
  });
}
