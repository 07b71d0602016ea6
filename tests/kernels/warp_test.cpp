// Warps against digests from the real Pillow, which tests/pillow/record_warp.py took.
#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>

#include "lanefeed/kernels.hpp"
#include "lanefeed/kernels/detail/warp/windowed.hpp"
#include "support/bytes.hpp"
#include "support/each_isa.hpp"
#include "support/guarded.hpp"
#include "support/pictures.hpp"

namespace lf = lanefeed;
using lf::detail::WarpGeometry;
using support::Guard;
using support::GuardedRows;

namespace {

using View = lf::ImageView<std::uint8_t>;

// As `picture` in record_warp.py.
void draw_picture(std::uint32_t number, View image) {
  const std::uint32_t kind = number % 8;
  const std::uint32_t width = image.width();
  const std::uint32_t height = image.height();
  const std::uint32_t channels = image.channels();
  for (std::uint32_t y = 0; y < height; ++y) {
    for (std::uint32_t i = 0; i < width * channels; ++i) {
      const std::uint32_t x = i / channels;
      const std::uint32_t c = i % channels;
      const std::uint32_t place = kind == 6 ? y / 7 * 1000 + x / 9 : y * width + x;
      const std::uint32_t mixed = (place * 3 + c + number) * 0x9e3779b1;
      const std::uint32_t noise = (mixed ^ mixed >> 15) * 0x85ebca77 >> 24;
      const std::uint32_t level = number + c * 85;
      const std::uint32_t values[] = {level,
                                      noise / 128 * 255,
                                      level + noise / 128,
                                      level + (x * (c + 1) + y * (number / 8 % 4)) / 2,
                                      level + (noise < 8 ? 1 : 0),
                                      x < width / 3 && y > height / 2 ? noise : 255,
                                      noise,
                                      noise};
      image.row(static_cast<int>(y))[i] = static_cast<std::uint8_t>(values[kind]);
    }
  }
}

struct Case {
  WarpGeometry geometry = {};
  int channels = 0;
  std::uint32_t picture = 0;
  lf::Fill fill;
  std::uint32_t digest = 0;
};

Case parse(const std::string& line) {
  Case c;
  WarpGeometry& g = c.geometry;
  lf::Perspective& m = g.matrix;
  std::istringstream fields(line);
  int number = 0;
  fields >> number >> c.channels >> c.picture >> g.source.width >> g.source.height >>
      g.output.width >> g.output.height;
  g.filter = static_cast<lf::Filter>(number);
  for (int i = 0; i < 3 && fields >> number; ++i)
    c.fill.levels[i] = static_cast<std::uint8_t>(number);
  fields >> c.digest;
  int count = 0;
  for (double* value : {&m.a, &m.b, &m.c, &m.d, &m.e, &m.f, &m.g, &m.h}) {
    std::string word;
    if (!(fields >> word)) break;
    *value = std::strtod(word.c_str(), nullptr);
    ++count;
  }
  REQUIRE((count == 6 || count == 8));
  g.perspective = count == 8;
  return c;
}

void warp(const Case& c, support::ConstView source, View destination) {
  const WarpGeometry& g = c.geometry;
  const lf::Perspective& m = g.matrix;
  if (g.perspective) return lf::warp_perspective(source, destination, m, g.filter, c.fill);
  lf::warp_affine(source, destination, {m.a, m.b, m.c, m.d, m.e, m.f}, g.filter, c.fill);
}

// Misaligned, padded or bottom-up, and next to pages that fault.
struct Placed {
  Placed(lf::Size size, int channels, lf::Rng& rng, Guard guard)
      : rows(static_cast<std::size_t>(size.width) * channels, size.height, guard,
             rng.below(2) * 13),
        view(rows.image(channels, rng.below(4) == 0)) {}
  Placed(lf::Size size, int channels, lf::Rng& rng)
      : Placed(size, channels, rng, static_cast<Guard>(rng.below(size.height <= 24 ? 4 : 2))) {}

  GuardedRows rows;
  View view;
};

}  // namespace

TEST_CASE("warps have the bytes of the real Pillow, in any window, and stay inside their views") {
  const char* many = std::getenv("LANEFEED_WARP_CASES");
  std::ifstream file(many != nullptr ? many : LANEFEED_TEST_SOURCE_DIR "/kernels/warp_digests.txt");
  lf::Rng rng(1);
  lf::detail::Buffer<std::uint8_t> scratch;
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    CAPTURE(line);
    Case c = parse(line);
    WarpGeometry& g = c.geometry;
    const Placed source(g.source, c.channels, rng);
    const Placed destination(g.output, c.channels, rng);
    draw_picture(c.picture, source.view);
    lf::Image whole(g.output, c.channels);
    warp(c, source.view, whole);
    const auto bytes = static_cast<std::size_t>(whole.view().row_bytes()) * g.output.height;
    CHECK(support::crc32({whole.data(), bytes}) == c.digest);

    g.window = support::random_window(g.output, rng);
    const lf::Rect held = lf::detail::warp_source_window(g);
    const Placed source_window(held.size(), c.channels, rng);
    const Placed window(g.window.size(), c.channels, rng);
    support::copy_pixels(lf::crop(source.view, held), source_window.view);
    support::on_each_isa([&] {
      warp(c, source.view, destination.view);
      CHECK(support::same_pixels(destination.view, whole));
      CHECK(destination.rows.wipe());
      lf::detail::warp(g, source_window.view, c.fill, scratch, window.view);
      CHECK(support::same_pixels(window.view, support::part_of(whole, g.window)));
      CHECK(window.rows.wipe());
    });
  }
  CHECK(count >= 800);
  if (many != nullptr) MESSAGE(count, " cases");
}

TEST_CASE("a small window of a warp reads a small part of the source") {
  const WarpGeometry geometry = {
      {500, 400}, {500, 400},         {100, 100, 10, 10}, {0.8, 0.6, 0, -0.6, 0.8, 200},
      false,      lf::Filter::bicubic};
  const lf::Rect held = lf::detail::warp_source_window(geometry);
  CHECK(held.width <= 22);
  CHECK(held.height <= 22);
}

TEST_CASE("a warp refuses bad arguments, and names the cause") {
  const lf::Image source = support::make_picture({5, 4});
  lf::Image destination({3, 3}, 3);
  const auto refuses = [](const char* cause, const auto& call) {
    CHECK_THROWS_WITH_AS(call(), doctest::Contains(cause), lf::ArgumentError);
  };
  for (const double bad :
       {std::numeric_limits<double>::quiet_NaN(), -std::numeric_limits<double>::infinity()}) {
    refuses("coefficient a", [&] { lf::warp_affine(source, destination, {bad}); });
    refuses("coefficient f", [&] { lf::warp_affine(source, destination, {1, 0, 0, 0, 1, bad}); });
    refuses("coefficient h", [&] {
      lf::warp_perspective(source, destination, {1, 0, 0, 0, 1, 0, 0, bad});
    });
  }
  for (const lf::Filter filter : {lf::Filter::box, lf::Filter::hamming, lf::Filter::lanczos})
    refuses("nearest, bilinear or bicubic",
            [&] { lf::warp_affine(source, destination, {}, filter); });
  lf::Image grey({3, 3}, 1);
  lf::Image four({3, 3}, 4);
  refuses("3 channels into 1", [&] { lf::warp_affine(source, grey, {}); });
  refuses("4 channels into 4", [&] {
    lf::warp_perspective(support::make_picture({2, 2}, 4), four, {});
  });
  refuses("the source of the warp", [&] { lf::warp_affine({}, destination, {}); });
  refuses("the output of the warp", [&] { lf::warp_affine(source, {}, {}); });
}
