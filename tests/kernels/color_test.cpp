// The colour kernels against digests from the real Pillow, which tests/pillow/record_color.py took.
#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>

#include "lanefeed/kernels.hpp"
#include "support/bytes.hpp"
#include "support/each_isa.hpp"
#include "support/guarded.hpp"
#include "support/pictures.hpp"

namespace lf = lanefeed;
using support::Guard;
using support::GuardedRows;

namespace {

using In = lf::ImageView<const std::uint8_t>;
using Out = lf::ImageView<std::uint8_t>;

constexpr std::uint32_t slices = 256;
const char* const changes[] = {"table",        "invert",   "posterize",  "solarize",
                               "autocontrast", "equalize", "grey",       "blend",
                               "brightness",   "contrast", "saturation", "hue"};

std::uint32_t noise(std::uint32_t index) {
  const std::uint32_t mixed = index * 0x9e3779b1;
  return (mixed ^ mixed >> 15) * 0x85ebca77 >> 24;
}

// As `picture` in record_color.py.
lf::Image picture(std::uint32_t number, lf::Size size, int channels) {
  lf::Image image(size, channels);
  for (int c = 0; c < channels; ++c) {
    const std::uint32_t limit = noise(number + 3 + c);
    const std::uint32_t spans[] = {256, 1, limit % 4 + 1, limit + 1};
    const std::uint32_t span = spans[number % 4];
    const std::uint32_t low = noise(number + c) * (257 - span) / 256;
    std::uint32_t pixel = 0;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x, ++pixel) {
        const std::uint32_t cube[] = {number, pixel / 256, pixel % 256};
        image.view().row(y)[x * channels + c] = static_cast<std::uint8_t>(
            number < slices ? cube[c] : low + noise(number + pixel * channels + c) * span / 256);
      }
    }
  }
  return image;
}

// `first` is where a blend starts.
void change(const std::string& name, double argument, In first, In in, Out out) {
  if (name == "table") {
    const auto seed = static_cast<std::uint32_t>(argument);
    lf::Table table;
    for (std::uint32_t i = 0; i < 768; ++i) {
      table.levels[i / 256][i % 256] =
          static_cast<std::uint8_t>(noise(seed + (seed % 2 == 1 ? i % 256 : i)));
    }
    return lf::apply_table(in, out, table);
  }
  if (name == "invert") return lf::invert(in, out);
  if (name == "posterize") return lf::posterize(in, out, static_cast<int>(argument));
  if (name == "solarize") return lf::solarize(in, out, argument);
  if (name == "autocontrast") return lf::autocontrast(in, out);
  if (name == "equalize") return lf::equalize(in, out);
  if (name == "grey") return lf::to_grayscale(in, out);
  if (name == "blend") return lf::blend(first, in, out, argument);
  if (name == "brightness") return lf::adjust_brightness(in, out, argument);
  if (name == "contrast") return lf::adjust_contrast(in, out, argument);
  if (name == "saturation") return lf::adjust_saturation(in, out, argument);
  REQUIRE(name == "hue");
  lf::adjust_hue(in, out, argument);
}

std::uint32_t digest(In image) {
  std::uint32_t crc = 0;
  for (int y = 0; y < image.height(); ++y)
    crc = support::crc32({image.row(y), static_cast<std::size_t>(image.width()) * image.channels()},
                         crc);
  return crc;
}

std::uint32_t digest(const lf::Histogram& histogram) {
  return support::crc32({reinterpret_cast<const std::uint8_t*>(histogram.counts),
                         sizeof histogram.counts[0] * histogram.channels});
}

// An image next to pages that fault, with or without padding, and sometimes bottom-up.
struct Placed {
  GuardedRows rows;
  Out view;

  Placed(lf::Size size, int channels, lf::Rng& rng)
      : rows(static_cast<std::size_t>(size.width) * channels, size.height,
             static_cast<Guard>(rng.below(size.height <= 4 ? 4 : 2)),
             rng.below(3) == 0 ? rng.below(37) : 0),
        view(rows.image(channels, rng.below(6) == 0)) {}
};

// Apart, and then in place on each image that the kernel reads, unless it is a slice of the cube.
void check_change(const std::string& name, double argument, In source, std::uint32_t expected,
                  lf::Rng& rng) {
  const int channels = source.channels();
  const Placed in(source.size(), channels, rng);
  const Placed first(source.size(), channels, rng);
  const Placed out(source.size(), name == "grey" ? static_cast<int>(argument) : channels, rng);
  const lf::Image start =
      picture(slices, name == "blend" ? source.size() : lf::Size{1, 1}, channels);
  lf::Image wanted(source.size(), out.view.channels());
  change(name, argument, start, source, wanted);
  REQUIRE(digest(wanted) == expected);
  const auto check_into = [&](const Placed& target) {
    support::copy_pixels(source, in.view);
    support::copy_pixels(start, first.view);
    change(name, argument, first.view, in.view, target.view);
    CHECK(support::same_pixels(target.view, wanted));
    if (&target != &in) CHECK(support::same_pixels(in.view, source));
    CHECK(target.rows.wipe());
  };
  support::on_each_isa([&] {
    check_into(out);
    if (out.view.channels() == channels && source.height() < 256) check_into(in);
    if (name == "blend") check_into(first);
  });
}

}  // namespace

TEST_CASE("the kernels give Pillow's colours, and stay inside their views") {
  const char* many = std::getenv("LANEFEED_COLOR_CASES");
  std::ifstream file(many != nullptr ? many
                                     : LANEFEED_TEST_SOURCE_DIR "/kernels/color_digests.txt");
  lf::Rng rng(1);
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    CAPTURE(line);
    std::string name;
    double argument = 0;
    lf::Size size;
    int channels = 0;
    std::uint32_t number = 0;
    std::uint32_t expected = 0;
    std::istringstream fields(line);
    fields >> name >> argument >> size.width >> size.height >> channels >> number >> expected;
    REQUIRE(!fields.fail());

    const lf::Image source = picture(number, size, channels);
    if (name == "histogram") {
      const Placed in(size, channels, rng);
      support::copy_pixels(source, in.view);
      CHECK(digest(lf::histogram(in.view)) == expected);
    } else {
      check_change(name, argument, source, expected, rng);
    }
  }
  CHECK(count >= 520);
  if (many != nullptr) MESSAGE(count, " cases");
}

// A line in whole numbers stands in for the floats, and must do so for every pair of bytes.
TEST_CASE("a blend of any two bytes is the one in float32") {
  lf::Image first({256, 256}, 1), second({256, 256}, 1), wanted({256, 256}, 1), got({256, 256}, 1);
  for (const float alpha : {0.F, 1.F, 0.1F, 0.5F, 0.7F, 0.9F, 1.1F, 1.27F, 1.5F, 1.F / 3, 1.372813F,
                            0.612345F, 254.F / 255, -0.3F, -1e-9F, 99.5F, -100.F, 255.F}) {
    CAPTURE(alpha);
    for (int a = 0; a < 256; ++a) {
      for (int b = 0; b < 256; ++b) {
        const volatile float product = alpha * static_cast<float>(b - a);
        const float sum = static_cast<float>(a) + product;
        first.view().row(a)[b] = static_cast<std::uint8_t>(a);
        second.view().row(a)[b] = static_cast<std::uint8_t>(b);
        wanted.view().row(a)[b] = static_cast<std::uint8_t>(sum < 0 ? 0 : sum > 255 ? 255 : sum);
      }
    }
    support::on_each_isa([&] {
      lf::blend(first, second, got, alpha);
      CHECK(support::same_pixels(got, wanted));
    });
  }
}

TEST_CASE("at every short width, grey in one channel changes as it does in three") {
  for (int width = 1; width <= 65; ++width) {
    const lf::Size size = {width, 300 / width + 1};
    const lf::Image grey = picture(slices + 3 + 4 * width, size, 1);
    lf::Image rgb(size, 3), wanted(size, 3), got(size, 3), changed(size, 1);
    lf::to_grayscale(grey, rgb);
    for (const std::string name : changes) {
      INFO(name, " at width ", width);
      const double argument = name == "hue" ? 0.2 : name == "solarize" ? 100 : 1.7;
      change(name, argument, grey, grey, changed);
      lf::to_grayscale(changed, wanted);
      support::on_each_isa([&] {
        change(name, argument, rgb, rgb, got);
        CHECK(support::same_pixels(got, wanted));
      });
    }
  }
}

TEST_CASE("the colour kernels refuse other shapes") {
  lf::Image rgb = picture(slices, {4, 2}, 3), grey({4, 2}, 1), rgba({4, 2}, 4), wide({5, 2}, 3);
  const In closer(rgb.view().data(), {2, 2}, 3, 6), further(rgb.view().data(), {2, 2}, 3, 12);
  for (const std::string name : changes) {
    CAPTURE(name);
    CHECK_THROWS_WITH_AS(change(name, 0, rgba, rgba, rgba), doctest::Contains("1 or 3 channels"),
                         lf::ArgumentError);
    CHECK_THROWS_WITH_AS(change(name, 0, rgb, rgb, wide), doctest::Contains("into 5x2"),
                         lf::ArgumentError);
    CHECK_THROWS_WITH_AS(change(name, 0, {}, {}, {}), doctest::Contains("empty"),
                         lf::ArgumentError);
    CHECK_THROWS_WITH_AS(change(name, 0, further, closer, Out(rgb.view().data(), {2, 2}, 3, 12)),
                         doctest::Contains("in place"), lf::ArgumentError);
    if (name != "grey") CHECK_THROWS_AS(change(name, 0, rgb, rgb, grey), lf::ArgumentError);
  }
  CHECK_THROWS_AS(lf::blend(wide, rgb, rgb, 0.5), lf::ArgumentError);
  CHECK_THROWS_AS(lf::to_grayscale(rgb, Out(rgb.view().data(), {4, 2}, 1)), lf::ArgumentError);
  CHECK_THROWS_AS(lf::histogram(rgba), lf::ArgumentError);
}

TEST_CASE("the colour kernels refuse bad numbers, even where grey would ignore them") {
  using Limits = std::numeric_limits<double>;
  lf::Image grey = picture(slices, {4, 2}, 1);
  for (const std::string name :
       {"solarize", "blend", "brightness", "contrast", "saturation", "hue"}) {
    CAPTURE(name);
    for (const double bad : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
      CHECK_THROWS_WITH_AS(change(name, bad, grey, grey, grey), doctest::Contains("finite"),
                           lf::ArgumentError);
    }
  }
  for (const int bits : {-1, 9})
    CHECK_THROWS_AS(lf::posterize(grey, grey, bits), lf::ArgumentError);
  for (const double turn : {-0.501, 0.501})
    CHECK_THROWS_AS(lf::adjust_hue(grey, grey, turn), lf::ArgumentError);
}
