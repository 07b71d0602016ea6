// A program written against the blurs and sharpness of <lanefeed/kernels.hpp>. Add to it, and
// change nothing in it: a line that stops compiling or passing here has broken somebody's program
// too.
#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include <lanefeed/kernels.hpp>

namespace lf = lanefeed;

TEST_CASE("the blurs and sharpness give what Pillow and torchvision give for a bright dot") {
  using Bytes = std::vector<std::uint8_t>;
  const Bytes dot{10, 10, 10, 10, 140, 10, 10, 10, 10};
  Bytes result(9);
  const lf::ImageView<const std::uint8_t> in(dot.data(), {3, 3}, 1);
  const lf::ImageView<std::uint8_t> out(result.data(), {3, 3}, 1);

  lf::adjust_sharpness(in, out, 0.5);
  CHECK(result == Bytes{10, 10, 10, 10, 100, 10, 10, 10, 10});
  lf::pillow_gaussian_blur(in, out, 0.7);
  CHECK(result == Bytes{15, 26, 15, 26, 60, 26, 15, 26, 15});
  lf::pillow_gaussian_blur(in, out, 0.7, 0.0);
  CHECK(result == Bytes{10, 10, 10, 35, 91, 35, 10, 10, 10});
  lf::gaussian_blur(in, out, lf::Size{3, 3}, 1.0, 0.5);
  CHECK(result == Bytes{25, 23, 25, 66, 56, 66, 25, 23, 25});
  CHECK_THROWS_AS(lf::pillow_gaussian_blur(in, out, -1.0), lf::ArgumentError);
}
