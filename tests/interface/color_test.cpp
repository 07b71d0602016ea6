// A program written against the released colour kernels. Add to it, and change nothing in it.
#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include <lanefeed/kernels.hpp>

namespace lf = lanefeed;

namespace {

using Bytes = std::vector<std::uint8_t>;

const Bytes pixels = {200, 100, 50, 10, 20, 130};
const lf::ImageView<const std::uint8_t> source(pixels.data(), {2, 1}, 3);

template <class Kernel, class... Arguments>
Bytes result_of(Kernel kernel, const Arguments&... arguments) {
  Bytes bytes(6);
  kernel(source, lf::ImageView<std::uint8_t>(bytes.data(), {2, 1}, 3), arguments...);
  return bytes;
}

}  // namespace

TEST_CASE("histograms and tables keep their members") {
  const lf::Histogram histogram = lf::histogram(source);
  const std::uint64_t count = histogram.counts[2][130];
  CHECK((histogram.channels == 3 && count == 1 && histogram.counts[0][130] == 0));
  lf::Table table = {};
  table.levels[1][20] = 7;
  CHECK(result_of(lf::apply_table, table) == Bytes{0, 0, 0, 0, 7, 0});
}

TEST_CASE("the colour kernels keep their bytes") {
  CHECK(result_of(lf::invert) == Bytes{55, 155, 205, 245, 235, 125});
  CHECK(result_of(lf::posterize, 2) == Bytes{192, 64, 0, 0, 0, 128});
  CHECK(result_of(lf::solarize, 100.5) == Bytes{55, 100, 50, 10, 20, 125});
  CHECK(result_of(lf::autocontrast) == Bytes{255, 255, 0, 0, 0, 255});
  CHECK(result_of(lf::equalize) == Bytes{200, 100, 50, 10, 20, 130});
  CHECK(result_of(lf::to_grayscale) == Bytes{124, 124, 124, 30, 30, 30});
  CHECK(result_of(lf::adjust_brightness, 1.5) == Bytes{255, 150, 75, 15, 30, 195});
  CHECK(result_of(lf::adjust_contrast, 0.5) == Bytes{138, 88, 63, 43, 48, 103});
  CHECK(result_of(lf::adjust_saturation, 1.5) == Bytes{238, 88, 13, 0, 15, 180});
  CHECK(result_of(lf::adjust_hue, -0.25) == Bytes{181, 50, 200, 10, 130, 61});

  Bytes bytes(6, 100);
  const lf::ImageView<std::uint8_t> image(bytes.data(), {2, 1}, 3);
  lf::blend(image, source, image, 0.25);
  CHECK(bytes == Bytes{125, 100, 87, 77, 80, 107});
}
