#include <doctest/doctest.h>

#include <cmath>
#include <cstring>

#include "lanefeed/kernels.hpp"
#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "support/each_isa.hpp"
#include "support/guarded.hpp"
#include "support/outcome.hpp"
#include "support/pictures.hpp"
#include "support/reference_resize.hpp"

namespace lf = lanefeed;
using support::Guard;
using support::GuardedRows;
using support::make_picture;
using support::same_pixels;

namespace {

lf::Box whole(lf::Size size) {
  return {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
}

void check_resize(lf::Size from, lf::Box box, lf::Size to, int channels, lf::Filter filter,
                  lf::Pillow pillow = lf::Pillow::v13) {
  INFO(from.width, "x", from.height, " to ", to.width, "x", to.height, "x", channels, ", filter ",
       static_cast<int>(filter));
  const Guard guard = from.height > 64 || to.height > 64 ? Guard::after : Guard::each_end;
  const GuardedRows in(static_cast<std::size_t>(from.width) * channels, from.height, guard);
  const GuardedRows out(static_cast<std::size_t>(to.width) * channels, to.height, guard);
  support::copy_pixels(make_picture(from, channels), in.image(channels));
  const lf::Image expected = reference::resize(in.image(channels), box, to, filter, pillow);
  support::on_each_isa([&] {
    lf::Resizer(filter, pillow)(in.image(channels), box, out.image(channels));
    CHECK(same_pixels(out.image(channels), expected));
    CHECK(out.wipe());
  });
}

// Hands out each strip in the same memory, as a decoder does, flush against a guard page.
class StripReader final : public lf::detail::RowReader {
 public:
  explicit StripReader(support::ConstView image)
      : image_(image),
        memory_(static_cast<std::size_t>(image.width()) * image.channels(), max_strip,
                Guard::after) {}

  support::ConstView read(int count) override {
    const auto strip =
        lf::crop(memory_.image(image_.channels()), {0, max_strip - count, image_.width(), count});
    support::copy_pixels(lf::crop(image_, {0, next, image_.width(), count}), strip);
    next += count;
    return strip;
  }

  int next = 0;

 private:
  support::ConstView image_;
  GuardedRows memory_;
};

}  // namespace

TEST_CASE("every row length up to two of the widest vectors resizes exactly") {
  for (const int channels : {1, 3, 4}) {
    for (int width = 1; width * channels <= 132; ++width) {
      const auto filter = static_cast<lf::Filter>(width % 6);
      check_resize({width, 17}, whole({width, 17}), {width + 1, 18}, channels, filter);
      check_resize({width + 1, 9}, whole({width + 1, 9}), {width, 4}, channels,
                   lf::Filter::bicubic);
    }
  }
}

TEST_CASE("images of many tiles and strips resize exactly, in either order") {
  for (const lf::Pillow pillow : {lf::Pillow::v12, lf::Pillow::v13}) {
    check_resize({2900, 40}, whole({2900, 40}), {247, 33}, 3, lf::Filter::bilinear, pillow);
    check_resize({150, 260}, whole({150, 260}), {140, 100}, 3, lf::Filter::lanczos, pillow);
    check_resize({2, 201}, whole({2, 201}), {5, 77}, 1, lf::Filter::bicubic, pillow);
  }
  check_resize({20000, 2}, whole({20000, 2}), {1, 1}, 1, lf::Filter::lanczos);
  check_resize({1, 20000}, whole({1, 20000}), {1, 2}, 4, lf::Filter::box);
}

TEST_CASE("every count of taps resizes exactly, wherever it starts in a line") {
  constexpr lf::Filter filters[] = {lf::Filter::bilinear, lf::Filter::box, lf::Filter::hamming,
                                    lf::Filter::bicubic};
  int count = 0;
  for (const int channels : {1, 3, 4}) {
    for (int from = 15; from <= 171; from += from < 75 ? 4 : 16) {
      // The taller source is filtered vertically first.
      const lf::Size size = {from, count % 3 == 0 ? 2 * from : 21};
      check_resize(size, whole(size), {19, 9}, channels, filters[count++ % 4]);
      check_resize({from, 5}, whole({from, 5}), {18, 5}, channels, lf::Filter::bilinear);
    }
  }
}

TEST_CASE("white stays white, with a weight of one and with thousands of small ones") {
  for (const lf::Size from : {lf::Size{7, 7}, {4090, 1}, {8190, 1}, {1, 4090}, {60000, 1}}) {
    lf::Image white(from, 3);
    for (int y = 0; y < from.height; ++y)
      std::memset(white.view().row(y), 255, std::size_t{3} * from.width);
    const lf::Size to = from.width == 7 ? lf::Size{21, 21} : lf::Size{1, 1};
    for (const lf::Filter filter : {lf::Filter::box, lf::Filter::bilinear}) {
      const lf::Image expected = reference::resize(white, to, filter, lf::Pillow::v13);
      lf::Image out(to, 3);
      support::on_each_isa([&] {
        lf::Resizer{filter}(white, out);
        CHECK(same_pixels(out, expected));
      });
    }
  }
}

TEST_CASE("a training crop's few taps are gathered, where the instruction set can") {
  const lf::Image image = make_picture({500, 8});
  lf::Image out({224, 4}, 3);
  support::on_each_isa([&] {
    if (lf::active_isa() != lf::Isa::neon_dot) return;
    for (const int width : {100, 448, 500}) {
      const lf::ResizeGeometry geometry = {{width, 8}, whole({width, 8}), {224, 4}, {0, 0, 224, 4}};
      lf::detail::ViewReader rows(lf::crop(image, {0, 0, width, 8}));
      lf::detail::ResizeScratch scratch;
      lf::detail::resize(geometry, lf::Filter::bilinear, lf::Pillow::v12, rows, scratch, out);
      CHECK(scratch.horizontal.lines.bytes() == 0);
    }
  });
}

TEST_CASE("a weight exactly between two values rounds away from zero") {
  const float left = 0.5F - 3 * 0x1p-23F;
  check_resize({70, 40}, {left, 0, left + 64, 40}, {64, 40}, 3, lf::Filter::bilinear);
}

TEST_CASE("nearest leaves black what its steps carry past the edge") {
  const lf::Box box = {std::nextafter(3.0F, 0.0F), 0, 3, 1};
  int outputs = 100000;
  while (outputs < 100100 &&
         !reference::weights(lf::Filter::nearest, 3, box.left, 3, outputs).back().values.empty())
    ++outputs;
  REQUIRE(outputs < 100100);
  check_resize({3, 1}, box, {outputs, 1}, 1, lf::Filter::nearest);
  check_resize({1, 3}, {0, box.left, 1, 3}, {1, outputs}, 1, lf::Filter::nearest);
}

TEST_CASE("a window, read in strips from its source window alone, has the bytes of the whole") {
  lf::Rng rng(2);
  const auto side = [&] { return 1 + static_cast<int>(rng.below(110)); };
  lf::detail::ResizeScratch scratch;
  for (int i = 0; i < 90; ++i) {
    CAPTURE(i);
    const lf::Image image = make_picture({side(), side()}, i % 4 == 0 ? 1 : 3, i);
    const lf::Size to = {i % 7 == 0 ? image.size().width : side(),
                         i % 5 == 0 ? image.size().height : side()};
    const auto filter = static_cast<lf::Filter>(i % 6);
    const lf::ResizeGeometry geometry = {image.size(), whole(image.size()), to,
                                         support::random_window(to, rng)};
    const lf::Image full = reference::resize(image, to, filter, lf::Pillow::v13);
    lf::Resizer resizer(filter);
    const support::ConstView source = lf::crop(image, resizer.source_window(geometry));
    support::on_each_isa([&] {
      lf::Image direct = make_picture(geometry.window.size(), image.channels());
      resizer(geometry, source, direct);
      CHECK(same_pixels(direct, lf::crop(full, geometry.window)));

      lf::Image streamed = make_picture(geometry.window.size(), image.channels());
      StripReader rows(source);
      lf::detail::resize(geometry, filter, lf::Pillow::v13, rows, scratch, streamed);
      CHECK(same_pixels(streamed, direct));
      CHECK(rows.next == source.height());
    });
  }
}

TEST_CASE("the source window is only what the filter reaches") {
  // Outputs 10 to 19 of a halving have their centres at 21 to 39, and a radius of 2.
  const lf::ResizeGeometry geometry = {{100, 50}, {0, 0, 100, 50}, {50, 50}, {10, 5, 10, 7}};
  CHECK(lf::Resizer(lf::Filter::bilinear).source_window(geometry) == lf::Rect{19, 5, 22, 7});
  CHECK(lf::Resizer(lf::Filter::nearest).source_window(geometry) == lf::Rect{21, 5, 19, 7});
}

TEST_CASE("a bad resize is refused, by name") {
  const lf::Image image = make_picture({20, 10});
  lf::Image out({4, 4}, 3);
  lf::Image grey({4, 4}, 1);
  lf::Resizer resize;
  CHECK_REFUSED(resize(lf::Image().view(), out), "source of the resize has size 0x0");
  CHECK_REFUSED(resize(image, lf::Image().view()), "output of the resize has size 0x0");
  CHECK_REFUSED(resize(image, grey), "3 channels into 1");
  CHECK_REFUSED(resize(image, lf::Box{0, 0, 20.5F, 10}, out),
                "(20.5, 10) is outside its 20x10 image");
  CHECK_REFUSED(resize(image, lf::Box{3, 0, 3, 10}, out), "empty");
  CHECK_REFUSED(resize(image, lf::Box{NAN, 0, 3, 10}, out), "nan");
  CHECK_REFUSED(resize({{20, 10}, {0, 0, 20, 10}, {4, 4}, {1, 0, 4, 4}}, image, out),
                "output window of 4x4 at (1, 0) is outside");
  CHECK_REFUSED(resize({{40, 10}, {0, 0, 40, 10}, {4, 4}, {0, 0, 4, 4}}, image, out),
                "source window is 40x10");
  CHECK_REFUSED(resize({{20, 10}, {0, 0, 20, 10}, {5, 4}, {0, 0, 5, 4}}, image, out),
                "destination is 4x4");
  CHECK_REFUSED(lf::Resizer(lf::Filter::box, static_cast<lf::Pillow>(11))(image, out), "Pillow 11");
}
