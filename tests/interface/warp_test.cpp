// A program written against the warps of <lanefeed/kernels.hpp>. Add to it, and change nothing in
// it: a line that stops compiling or passing here has broken somebody's program too.
#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include <lanefeed/kernels.hpp>

namespace lf = lanefeed;

namespace {

using Bytes = std::vector<std::uint8_t>;

const std::uint8_t levels[] = {0, 40, 200, 100, 20, 60};
const lf::ImageView<const std::uint8_t> source(levels, {3, 2}, 1);

}  // namespace

TEST_CASE("interface: warp_affine") {
  Bytes bytes(6);
  const lf::ImageView<std::uint8_t> destination(bytes.data(), {3, 2}, 1);
  lf::Affine matrix;
  CHECK(std::vector<double>{matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f} ==
        std::vector<double>{1, 0, 0, 0, 1, 0});
  matrix.c = 0.75;
  lf::warp_affine(source, destination, matrix);
  CHECK(bytes == Bytes{40, 200, 0, 20, 60, 0});
  lf::warp_affine(source, destination, matrix, lf::Filter::bilinear);
  CHECK(bytes == Bytes{30, 160, 0, 40, 50, 0});
  lf::warp_affine(source, destination, {1, 0, 0, 0, 1, 1}, lf::Filter::bicubic, lf::Fill(9));
  CHECK(bytes == Bytes{100, 20, 60, 9, 9, 9});
  CHECK_THROWS_AS(lf::warp_affine(source, destination, matrix, lf::Filter::box), lf::ArgumentError);
}

TEST_CASE("interface: warp_perspective") {
  Bytes bytes(6);
  const lf::ImageView<std::uint8_t> destination(bytes.data(), {3, 2}, 1);
  lf::Perspective matrix;
  CHECK(std::vector<double>{matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f, matrix.g,
                            matrix.h} == std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0});
  matrix.g = 0.25;
  lf::warp_perspective(source, destination, matrix);
  CHECK(bytes == Bytes{0, 40, 40, 100, 20, 40});
  lf::warp_perspective(source, destination, {1, 0, 1, 0, 1, 0, 0, 0}, lf::Filter::bilinear, 9);
  CHECK(bytes == Bytes{40, 200, 9, 20, 60, 9});
}
