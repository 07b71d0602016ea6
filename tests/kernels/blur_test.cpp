// Sharpness and both blurs, against results that tests/pillow/record_blur.py took from the real
// Pillow and torchvision.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "lanefeed/kernels/detail/stencil/box_pass.hpp"
#include "lanefeed/kernels/detail/stencil/with_scratch.hpp"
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
using Kernel = std::function<void(In, Out)>;

const char* sweep() { return std::getenv("LANEFEED_BLUR_CASES"); }

std::size_t byte_count(In image) {
  return static_cast<std::size_t>(image.width()) * image.height() * image.channels();
}

std::uint32_t digest(const lf::Image& image) {
  return support::crc32({image.data(), byte_count(image)});
}

// As `picture` in record.py.
lf::Image picture(std::uint32_t kind, lf::Size size, int channels) {
  lf::Image image(size, channels);
  for (std::uint32_t i = 0; i < byte_count(image); ++i) {
    std::uint32_t mixed = (i + kind) * 0x9e3779b1;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca77;
    const std::uint32_t square = (i / channels / size.width + i / channels % size.width) % 2;
    const std::uint32_t white = kind < 2 ? kind : kind == 2 ? square : mixed >> 31;
    image.data()[i] = static_cast<std::uint8_t>(kind > 3 ? mixed >> 24 : white * 255);
  }
  return image;
}

lf::Image from_hex(const std::string& text, lf::Size size, int channels) {
  lf::Image image(size, channels);
  REQUIRE(text.size() == 2 * byte_count(image));
  const auto digit = [&](std::size_t at) { return text[at] - (text[at] < 'a' ? '0' : 'a' - 10); };
  for (std::size_t i = 0; i < byte_count(image); ++i) {
    image.data()[i] = static_cast<std::uint8_t>(digit(2 * i) * 16 + digit(2 * i + 1));
  }
  return image;
}

// Runs it on every instruction set, on rows that are misaligned, padded, bottom-up or next to pages
// that fault. Returns the bytes that all must agree on.
lf::Image run_everywhere(const Kernel& kernel, In image, lf::Rng& rng) {
  const auto place = [&] {
    const auto guard = static_cast<Guard>(rng.below(image.height() <= 12 ? 4 : 2));
    return GuardedRows(static_cast<std::size_t>(image.width()) * image.channels(), image.height(),
                       guard, rng.below(2) == 0 ? 0 : rng.below(37));
  };
  const GuardedRows in = place();
  const GuardedRows out = place();
  const Out source = in.image(image.channels(), rng.below(4) == 0);
  const Out destination = out.image(image.channels(), rng.below(4) == 0);
  support::copy_pixels(image, source);
  lf::Image plain(image.size(), image.channels());
  support::on_each_isa([&] {
    REQUIRE(lf::detail::active_stencil_kernels().isa == lf::active_isa());
    kernel(source, destination);
    if (lf::active_isa() == lf::Isa::portable) support::copy_pixels(destination, plain);
    CHECK(support::same_pixels(destination, plain));
    CHECK(out.wipe());
  });
  return plain;
}

// The share of bytes that differ. None may by more than one level.
double share_apart(const lf::Image& a, const lf::Image& b) {
  int most = 0;
  double apart = 0;
  for (std::size_t i = 0; i < byte_count(a); ++i) {
    most = std::max(most, std::abs(a.data()[i] - b.data()[i]));
    apart += a.data()[i] != b.data()[i] ? 1 : 0;
  }
  CHECK(most <= 1);
  return apart / static_cast<double>(byte_count(a));
}

std::vector<Kernel> one_of_each(lf::detail::Buffer<std::uint8_t>& scratch) {
  return {[&](In in, Out out) { lf::detail::adjust_sharpness(in, out, 1.7, scratch); },
          [&](In in, Out out) { lf::detail::pillow_gaussian_blur(in, out, 0.8, 1.9, scratch); },
          [&](In in, Out out) { lf::detail::pillow_gaussian_blur(in, out, 1.0, 2.6, scratch); },
          [&](In in, Out out) {
            const lf::Size kernel{std::min(9, 2 * in.width() - 1), 5};
            lf::detail::gaussian_blur(in, out, kernel, 1.6, 0.9, scratch);
          }};
}

}  // namespace

TEST_CASE("sharpness and the blurs match recorded results, and stay inside their views") {
  std::ifstream file(sweep() != nullptr ? sweep()
                                        : LANEFEED_TEST_SOURCE_DIR "/kernels/blur_results.txt");
  lf::Rng rng(1);
  int count = 0;
  int photos = 0;
  int versions_differ = 0;
  double worst_photo = 0;
  for (std::string line; std::getline(file, line); ++count) {
    INFO("case ", count, ": ", line.substr(0, 100));
    std::istringstream fields(line);
    std::string name;
    std::string kind;
    int channels = 0;
    lf::Size size;
    fields >> name >> channels >> size.width >> size.height >> kind;
    const bool photo = kind.size() > 9;
    const lf::Image image =
        photo ? from_hex(kind, size, channels) : picture(std::stoi(kind), size, channels);
    double x = 0;
    double y = 0;
    std::uint32_t expected = 0;
    if (name == "sharpness") {
      REQUIRE(!(fields >> x >> expected).fail());
      const Kernel kernel = [&](In in, Out out) { lf::adjust_sharpness(in, out, x); };
      CHECK(digest(run_everywhere(kernel, image, rng)) == expected);
    } else if (name == "pillow_blur") {
      REQUIRE(!(fields >> x >> y >> expected).fail());
      const Kernel kernel = [&](In in, Out out) { lf::pillow_gaussian_blur(in, out, x, y); };
      CHECK(digest(run_everywhere(kernel, image, rng)) == expected);
    } else {
      lf::Size taps;
      std::string v1;
      std::string v2;
      REQUIRE(!(fields >> taps.width >> taps.height >> x >> y >> v1 >> v2).fail());
      const Kernel kernel = [&](In in, Out out) { lf::gaussian_blur(in, out, taps, x, y); };
      const lf::Image ours = run_everywhere(kernel, image, rng);
      double share = share_apart(ours, from_hex(v1, size, channels));
      if (v2 != "same") share = std::max(share, share_apart(ours, from_hex(v2, size, channels)));
      // A regular pattern may put many sums on the same half.
      if (photo || std::stoi(kind) > 3)
        CHECK(share < 0.001 + (photo ? 0 : 4 / static_cast<double>(byte_count(ours))));
      if (photo) worst_photo = std::max(worst_photo, share);
      photos += photo ? 1 : 0;
      versions_differ += v2 != "same" ? 1 : 0;
    }
  }
  CHECK(count >= (sweep() != nullptr ? 100000 : 340));
  if (sweep() == nullptr) return;
  MESSAGE(count, " cases; torchvision's v1 and v2 differ in ", versions_differ, "; of ", photos,
          " photos, the worst has ", 100 * worst_photo, "% of its bytes one level off");
}

TEST_CASE("the stencils agree on every instruction set at each narrow width") {
  lf::Rng rng(2);
  lf::detail::Buffer<std::uint8_t> scratch;
  for (const Kernel& kernel : one_of_each(scratch)) {
    for (int width = 1; width < 132; ++width) {
      CAPTURE(width);
      run_everywhere(kernel, picture(width + 3, {width, 4}, 1), rng);
      if (width < 46) run_everywhere(kernel, picture(width + 3, {width, 3}, 3), rng);
    }
  }
}

TEST_CASE("torchvision's blur has the same bytes on every machine") {
  // The digest is from x86-64. So many bytes include some that the last bit of a sum decides.
  lf::Rng rng(3);
  const Kernel kernel = [](In in, Out out) { lf::gaussian_blur(in, out, {9, 7}, 1.3, 0.8); };
  CHECK(digest(run_everywhere(kernel, picture(4, {300, 200}, 3), rng)) == 4046290400);
}

TEST_CASE("a box pass gives Pillow's formula for every pair of sums") {
  lf::Rng rng(4);
  constexpr int outer_sums = 511;
  std::vector<std::uint16_t> rows[6];
  for (auto& row : rows) row.resize(outer_sums + lf::detail::stencil_slack);
  int balanced = 0;
  const int count = sweep() != nullptr ? 2000 : 6;
  for (int i = 0; i < count; ++i) {
    // 1 is a radius that is not balanced.
    const double deviation = i == 0 ? 1 : rng.uniform(0.1, 2.44);
    CAPTURE(deviation);
    lf::detail::BoxPass pass = lf::detail::box_pass(deviation);
    pass.balanced = lf::detail::is_balanced(pass.radius, pass.inner);
    balanced += pass.balanced ? 1 : 0;
    const int reach = pass.radius + 1;
    const std::uint16_t* taps[5];
    for (int tap = 0; tap < 5; ++tap) taps[tap] = rows[tap].data();
    for (int outer = 0; outer < outer_sums; ++outer) {
      rows[2 - reach][outer] = static_cast<std::uint16_t>(outer / 2);
      rows[2 + reach][outer] = static_cast<std::uint16_t>(outer - outer / 2);
    }
    support::on_each_isa([&] {
      const lf::detail::StencilKernels kernels = lf::detail::active_stencil_kernels();
      const int pixels = 2 * pass.radius + 1;
      std::uint32_t wrong = 0;
      for (int inner = 0; inner <= 255 * pixels; ++inner) {
        for (int k = 0; k < pixels; ++k) {
          std::fill_n(rows[2 - pass.radius + k].data(), outer_sums, (inner + k) / pixels);
        }
        kernels.box(pass, taps + 2, rows[5].data(), outer_sums);
        for (std::uint32_t outer = 0; outer < outer_sums; ++outer) {
          wrong |= rows[5][outer] ^ (inner * pass.inner + outer * pass.outer + (1 << 23)) >> 24;
        }
      }
      CHECK(wrong == 0);
    });
  }
  CHECK(balanced > count / 2);
  CHECK(balanced < count);
}

TEST_CASE("a window that is grown by the stencil's reach has the whole image's pixels") {
  lf::detail::Buffer<std::uint8_t> scratch;
  const std::vector<Kernel> kernels = one_of_each(scratch);
  const auto reach = lf::detail::pillow_blur_reach;
  const lf::Size reaches[] = {{1, 1}, {reach(0.8), reach(1.9)}, {reach(1), reach(2.6)}, {4, 2}};
  CHECK(reach(0) == 0);
  CHECK(reach(1) == 3);
  CHECK(reach(2) == 6);
  lf::Rng rng(5);
  const lf::Image image = picture(3, {300, 40}, 3);
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    lf::Image whole(image.size(), 3);
    kernels[k](image, whole);
    for (int i = 0; i < 20; ++i) {
      const lf::Rect wanted = support::random_window(image.size(), rng);
      const int left = std::max(wanted.x - reaches[k].width, 0);
      const int top = std::max(wanted.y - reaches[k].height, 0);
      const int right = std::min(wanted.x + wanted.width + reaches[k].width, image.width());
      const int bottom = std::min(wanted.y + wanted.height + reaches[k].height, image.height());
      lf::Image part({right - left, bottom - top}, 3);
      kernels[k](support::part_of(image, {left, top, right - left, bottom - top}), part);
      const lf::Rect middle{wanted.x - left, wanted.y - top, wanted.width, wanted.height};
      CHECK(support::same_pixels(support::part_of(part, middle), support::part_of(whole, wanted)));
    }
  }
}

TEST_CASE("the stencils need scratch for a few rows only") {
  lf::detail::Buffer<std::uint8_t> scratch;
  const lf::Image image = picture(4, {100, 2000}, 1);
  lf::Image result(image.size(), 1);
  for (const Kernel& kernel : one_of_each(scratch)) kernel(image, result);
  CHECK(scratch.bytes() < byte_count(image) / 4);
}

TEST_CASE("the stencils refuse bad arguments, and say why") {
  const auto refuses = [](const char* cause, const std::function<void()>& call) {
    CHECK_THROWS_WITH_AS(call(), doctest::Contains(cause), lf::ArgumentError);
  };
  lf::Image in = picture(4, {5, 4}, 3);
  lf::Image out({5, 4}, 3);
  lf::detail::Buffer<std::uint8_t> scratch;
  for (const Kernel& kernel : one_of_each(scratch)) {
    lf::Image wide({6, 4}, 3);
    lf::Image grey({5, 4}, 1);
    lf::Image four({5, 4}, 4);
    refuses("empty", [&] { kernel({}, out); });
    refuses("into 0x0", [&] { kernel(in, {}); });
    refuses("into 6x4", [&] { kernel(in, wide); });
    refuses("into 5x4 with 1", [&] { kernel(in, grey); });
    refuses("1 or 3", [&] { kernel(picture(4, {5, 4}, 4), four); });
    refuses("in place", [&] { kernel(in, in); });
  }
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double bad : {std::numeric_limits<double>::quiet_NaN(), infinity, -infinity}) {
    refuses("finite", [&] { lf::adjust_sharpness(in, out, bad); });
  }
  for (const double bad : {std::numeric_limits<double>::quiet_NaN(), infinity, -1e-9}) {
    refuses("from 0 to 65536", [&] { lf::pillow_gaussian_blur(in, out, bad, 1); });
    refuses("from 0 to 65536", [&] { lf::pillow_gaussian_blur(in, out, 1, bad); });
    refuses("from 0 to 65536", [&] { lf::detail::pillow_blur_reach(bad); });
    refuses("positive", [&] { lf::gaussian_blur(in, out, {3, 3}, bad, 1); });
    refuses("positive", [&] { lf::gaussian_blur(in, out, {3, 3}, 1, bad); });
  }
  refuses("from 0 to 65536", [&] { lf::pillow_gaussian_blur(in, out, 65537); });
  refuses("positive", [&] { lf::gaussian_blur(in, out, {3, 3}, 0, 1); });
  for (const lf::Size kernel : {lf::Size{2, 3}, {3, 0}, {-3, 3}}) {
    refuses("odd", [&] { lf::gaussian_blur(in, out, kernel, 1, 1); });
  }
  for (const lf::Size kernel : {lf::Size{11, 7}, {9, 9}, {std::numeric_limits<int>::max(), 1}}) {
    refuses("less than twice", [&] { lf::gaussian_blur(in, out, kernel, 1, 1); });
  }

  // The extremes that are allowed.
  lf::gaussian_blur(in, out, {9, 7}, 1e-320, 1e-320);
  CHECK(support::same_pixels(out, in));
  lf::gaussian_blur(picture(1, {5, 4}, 3), out, {9, 7}, 1e308, 1e308);
  CHECK(support::same_pixels(out, picture(1, {5, 4}, 3)));
}
