// Resizes against digests from the real Pillow, which tests/pillow/record.py took.
#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "lanefeed/kernels.hpp"
#include "support/bytes.hpp"
#include "support/each_isa.hpp"
#include "support/guarded.hpp"
#include "support/pictures.hpp"
#include "support/reference_resize.hpp"

namespace lf = lanefeed;
using support::Guard;
using support::GuardedRows;

namespace {

// As `picture` in record.py.
void draw_picture(std::uint32_t kind, lf::ImageView<std::uint8_t> image) {
  std::uint32_t index = kind;
  for (int y = 0; y < image.height(); ++y) {
    std::uint8_t* row = image.row(y);
    for (int i = 0; i < image.width() * image.channels(); ++i) {
      std::uint32_t mixed = index++ * 0x9e3779b1;
      mixed = (mixed ^ mixed >> 15) * 0x85ebca77;
      const std::uint32_t white = kind < 2    ? kind
                                  : kind == 2 ? (y + i / image.channels()) % 2
                                              : mixed >> 31;
      row[i] = static_cast<std::uint8_t>(kind > 3 ? mixed >> 24 : white * 255);
    }
  }
}

std::uint32_t digest(lf::ImageView<const std::uint8_t> image) {
  lf::Image dense(image.size(), image.channels());
  support::copy_pixels(image, dense);
  return support::crc32(
      {dense.view().data(), static_cast<std::size_t>(dense.view().row_bytes()) * image.height()});
}

}  // namespace

TEST_CASE("resizes have the bytes of the real Pillow, and stay inside their views") {
  const char* many = std::getenv("LANEFEED_RESIZE_CASES");
  std::ifstream file(many != nullptr ? many
                                     : LANEFEED_TEST_SOURCE_DIR "/kernels/pillow_digests.txt");
  lf::Rng rng(1);
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    CAPTURE(line);
    int version = 0;
    int number = 0;
    int channels = 0;
    std::uint32_t kind = 0;
    std::uint32_t expected = 0;
    lf::Size from;
    lf::Size to;
    lf::Box box;
    std::istringstream fields(line);
    fields >> version >> number >> channels >> kind >> from.width >> from.height >> to.width >>
        to.height >> box.left >> box.top >> box.right >> box.bottom >> expected;
    REQUIRE(!fields.fail());

    const auto place = [&](lf::Size size) {
      const auto guard = static_cast<Guard>(rng.below(size.height <= 48 ? 4 : 2));
      return GuardedRows(static_cast<std::size_t>(size.width) * channels, size.height, guard,
                         rng.below(2) == 0 ? 0 : count % 37);
    };
    const GuardedRows in = place(from);
    const GuardedRows out = place(to);
    const auto source = in.image(channels, count % 5 == 0);
    const auto destination = out.image(channels, count % 7 == 0);
    draw_picture(kind, source);

    const auto filter = static_cast<lf::Filter>(number);
    const auto pillow = static_cast<lf::Pillow>(version);
    const lf::Image plain = reference::resize(source, box, to, filter, pillow);
    REQUIRE(digest(plain) == expected);
    support::on_each_isa([&] {
      lf::Resizer(filter, pillow)(source, box, destination);
      CHECK(support::same_pixels(destination, plain));
      CHECK(out.wipe());
    });
  }
  CHECK(count >= 400);
  if (many != nullptr) MESSAGE(count, " cases");
}
