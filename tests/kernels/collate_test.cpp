// Collate, flip and crop, against element-by-element arithmetic.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "support/each_isa.hpp"
#include "support/guarded.hpp"
#include "support/outcome.hpp"
#include "support/pictures.hpp"

namespace lf = lanefeed;
using support::ConstView;
using support::Guard;
using support::GuardedRows;
using support::make_picture;

namespace {

// The nearest number with `digits` bits after the point and that least exponent, ties to even.
std::uint32_t short_float_bits(double value, int digits, int least_exponent) {
  const int exponent = std::max(std::ilogb(value), least_exponent);
  const double units = std::nearbyint(std::ldexp(std::abs(value), digits - exponent));
  const double infinity = std::ldexp(3 - 2 * least_exponent, digits);
  const double bits =
      std::isinf(value) ? infinity : std::ldexp(exponent - least_exponent, digits) + units;
  return (std::signbit(value) ? 0x8000 : 0) | static_cast<std::uint32_t>(std::min(bits, infinity));
}

std::uint32_t expected_bits(int byte, int channel, const lf::Normalize& normalize,
                            lf::DType dtype) {
  if (dtype == lf::DType::uint8) return byte;
  // Volatile, so that each step is rounded on its own.
  volatile auto value = static_cast<float>(byte);
  if (normalize.scaling() == lf::Scaling::divide) value = value / 255;
  if (normalize.scaling() == lf::Scaling::multiply) value = value * static_cast<float>(1.0 / 255);
  value = value - normalize.mean(channel);
  const float result = value / normalize.std(channel);
  if (dtype == lf::DType::float16) return short_float_bits(result, 10, -14);
  if (dtype == lf::DType::bfloat16) return short_float_bits(result, 7, -126);
  std::uint32_t bits = 0;
  std::memcpy(&bits, &result, sizeof bits);
  return bits;
}

int source_byte(ConstView image, int x, int y, int c, lf::CollateOptions options) {
  if (options.flip == lf::Flip::horizontal || options.flip == lf::Flip::both)
    x = image.width() - 1 - x;
  if (options.flip == lf::Flip::vertical || options.flip == lf::Flip::both)
    y = image.height() - 1 - y;
  if (options.channel_order == lf::ChannelOrder::bgr && c < 3) c = 2 - c;
  return image.row(y)[x * image.channels() + c % image.channels()];
}

void check_collate(ConstView image, int channels, lf::Layout layout, lf::DType dtype,
                   lf::CollateOptions options, const lf::Normalize& normalize, Guard guard) {
  INFO(image.width(), "x", image.height(), ", ", image.channels(), " to ", channels,
       " channels, layout ", static_cast<int>(layout), ", dtype ", static_cast<int>(dtype),
       ", flip ", static_cast<int>(options.flip));
  const bool planar = layout == lf::Layout::nchw;
  const std::size_t bytes = lf::element_bytes(dtype);
  const std::size_t row_bytes = bytes * image.width() * (planar ? 1 : channels);
  const int rows = image.height() * (planar ? channels : 1);
  std::vector<std::uint8_t> expected(row_bytes * rows);
  for (int c = 0; c < channels; ++c) {
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const std::uint32_t bits =
            expected_bits(source_byte(image, x, y, c, options), c, normalize, dtype);
        const int index = planar ? (c * image.height() + y) * image.width() + x
                                 : (y * image.width() + x) * channels + c;
        std::memcpy(&expected[index * bytes], &bits, bytes);
      }
    }
  }
  const GuardedRows in(static_cast<std::size_t>(image.width()) * image.channels(), image.height(),
                       guard);
  support::copy_pixels(image, in.image(image.channels()));
  const GuardedRows out(row_bytes, rows, guard);
  const lf::AnyTensorView slot(out.row(0), dtype, layout, image.size(), channels,
                               {out.stride(), out.stride() * image.height()});
  support::on_each_isa([&] {
    if (dtype == lf::DType::uint8) {
      lf::collate(in.image(image.channels()), slot, options);
    } else {
      lf::collate(in.image(image.channels()), slot, normalize, options);
    }
    CHECK(support::same_pixels(out.image(1), {expected.data(), out.image(1).size(), 1}));
    CHECK(out.wipe());
  });
}

constexpr int channel_pairs[][2] = {{1, 1}, {1, 3}, {3, 3}, {4, 3}, {4, 4}};

lf::Normalize normalize_for(int channels) {
  if (channels == 3) return lf::Normalize::imagenet();
  return channels == 1 ? lf::Normalize({0.45F}, {0.23F})
                       : lf::Normalize({0.1F, 0.2F, 0.3F, 0.4F}, {0.5F, 0.6F, 0.7F, 0.8F});
}

// The low four bits of `form` pick the layout, the flip and the channel order; the rest the type.
void check_form(int form, lf::Size size, const int (&channels)[2], Guard guard) {
  const lf::CollateOptions options = {static_cast<lf::Flip>(form >> 1 & 3),
                                      static_cast<lf::ChannelOrder>(form >> 3 & 1)};
  check_collate(make_picture(size, channels[0], form), channels[1],
                static_cast<lf::Layout>(form & 1), static_cast<lf::DType>(form >> 4), options,
                normalize_for(channels[1]), guard);
}

}  // namespace

TEST_CASE("every form of collate is exact, and stays inside its views") {
  for (const auto& channels : channel_pairs) {
    for (int form = 0; form < 64; ++form) {
      check_form(form, {131, 2}, channels, Guard::each_start);
      check_form(form, {99, 3}, channels, Guard::each_end);
    }
  }
}

TEST_CASE("collate takes every width, and images of many tiles") {
  lf::Rng rng(3);
  const auto form = [&] { return static_cast<int>(rng.below(64)); };
  for (const auto& channels : channel_pairs) {
    for (int width = 1; width <= 130; ++width)
      check_form(form(), {width, 2}, channels, static_cast<Guard>(width % 4));
    check_form(16 + 2, {8300, 1}, channels, Guard::after);
    check_form(32 + 3, {8300, 1}, channels, Guard::before);
    check_form(48 + 6, {70, 130}, channels, Guard::after);
  }
}

TEST_CASE("every byte normalizes exactly, whatever the constants") {
  lf::Image ramp({256, 1}, 1);
  for (int i = 0; i < 256; ++i) ramp.view().data()[i] = static_cast<std::uint8_t>(i);
  lf::Image colours({256, 1}, 3);
  for (int i = 0; i < 3 * 256; ++i) colours.view().data()[i] = static_cast<std::uint8_t>(i);
  std::vector<lf::Normalize> all = {
      lf::Normalize::imagenet(),
      lf::Normalize(),
      lf::Normalize(lf::Scaling::multiply),
      lf::Normalize(lf::Scaling::none),
      lf::Normalize::imagenet(lf::Scaling::multiply),
      lf::Normalize({0.5F}, {0.5F}),
      lf::Normalize({1}, {-2}),
      lf::Normalize({0.5F}, {1}, lf::Scaling::none),       // bfloat16 ties
      lf::Normalize({-2048}, {1}, lf::Scaling::none),      // float16 ties
      lf::Normalize({0, 0, 0.3F}, {1e-5F, 3e5F, 1e-40F}),  // overflow and subnormals
      lf::Normalize({0.2F}, {3e38F})};
  lf::Rng rng(4);
  const auto draw = [&] { return static_cast<float>(rng.uniform(0.01, 1)); };
  for (int i = 0; i < 20; ++i)
    all.push_back(
        {{draw(), draw(), draw()}, {draw(), draw(), draw()}, static_cast<lf::Scaling>(i % 3)});
  for (std::size_t i = 0; i < all.size(); ++i) {
    CAPTURE(i);
    for (const lf::DType dtype : {lf::DType::float32, lf::DType::float16, lf::DType::bfloat16}) {
      check_collate(ramp, 3, static_cast<lf::Layout>(i % 2), dtype, {}, all[i], Guard::after);
      check_collate(colours, 3, lf::Layout::nchw, dtype, {static_cast<lf::Flip>(i % 2)}, all[i],
                    Guard::after);
    }
  }
}

TEST_CASE("usual constants get a vector formula") {
  support::on_each_isa([] {
    if (lf::active_isa() == lf::Isa::portable) return;
    using lf::detail::Formula;
    const bool ramps = lf::active_isa() == lf::Isa::neon_dot;
    for (const bool divides : {true, false}) {
      lf::detail::Conversion how = {};
      how.channels = 3;
      how.divisor = divides ? 255 : 1;
      how.factor = divides ? 1 : 1.0F / 255;
      for (int c = 0; c < 3; ++c) {
        how.mean[c] = lf::Normalize::imagenet().mean(c);
        how.deviation[c] = lf::Normalize::imagenet().std(c);
      }
      for (const lf::DType dtype : {lf::DType::float32, lf::DType::float16, lf::DType::bfloat16}) {
        lf::detail::active_kernels().choose_formula(how, dtype);
        const Formula for_float32 = !ramps    ? Formula::reciprocal
                                    : divides ? Formula::ramp_reused
                                              : Formula::ramp_reciprocal;
        const Formula for_halves = ramps ? Formula::ramp_linear : Formula::linear;
        CHECK(how.formula == (dtype == lf::DType::float32 ? for_float32 : for_halves));
      }
    }
  });
}

TEST_CASE("a batch collates image by image, into typed views") {
  const lf::Image first = make_picture({5, 4}, 3, 1);
  const lf::Image second = make_picture({5, 4}, 1, 2);
  const std::vector<ConstView> images = {first, second};
  std::vector<float> floats(2 * 5 * 4 * 3);
  const lf::BatchView<float> batch(floats.data(), 2, {5, 4}, 3);
  lf::collate(images, batch);
  CHECK(batch[0](2, 3, 1) == static_cast<float>(first.view().row(3)[5]) / 255);
  CHECK(floats.back() == static_cast<float>(second.view().row(3)[4]) / 255);

  const lf::BatchView<float, lf::Layout::nhwc> interleaved(floats.data(), 2, {5, 4}, 3);
  lf::collate(images, interleaved, lf::Normalize(lf::Scaling::none), {lf::Flip::horizontal});
  CHECK(floats[1] == first.view().row(0)[13]);
  CHECK(interleaved[1](1, 2, 0) == second.view().row(2)[4]);
  CHECK_REFUSED(lf::collate(lf::Span(images.data(), 1), batch), "1 images into a batch of 2");
}

TEST_CASE("a bad collate or flip is refused, by name") {
  const lf::Image image = make_picture({5, 4});
  lf::Image other({4, 5}, 3);
  float floats[80];
  using Floats = lf::TensorView<float>;
  CHECK_REFUSED(lf::collate(image, Floats(floats, {4, 5}, 3)),
                "5x4 with 3 channels into a slot of 4x5");
  CHECK_REFUSED(lf::collate(image, Floats(floats, {5, 4}, 1)), "slot of 5x4 with 1");
  CHECK_REFUSED(lf::collate(make_picture({5, 4}, 4).view(), Floats(floats, {5, 4}, 4),
                            lf::Normalize::imagenet()),
                "for 3 channels");
  CHECK_REFUSED(lf::collate(image, lf::TensorView<std::uint8_t>(other.view().data(), {5, 4}, 3),
                            lf::Normalize()),
                "uint8");
  CHECK_REFUSED(lf::collate(ConstView(), Floats(floats, {5, 4}, 3)), "size 0x0");
  CHECK_REFUSED(lf::Normalize({0, 0}, {1, 1}), "2 values of mean");
  CHECK_REFUSED(lf::Normalize({0, 0, 0}, {1, 0, 1}), "std 0 for channel 1");
  CHECK_REFUSED(lf::Normalize({NAN}, {1}), "finite");
  CHECK_REFUSED(lf::flip(image, other, lf::Flip::both), "5x4 with 3 channels into 4x5");
}

TEST_CASE("flip mirrors, to another image or in place") {
  for (const lf::Size size : {lf::Size{1, 1}, {2, 3}, {33, 2}, {64, 1}, {131, 5}, {2101, 3}}) {
    for (int form = 0; form < 12; ++form) {
      const int channels = channel_pairs[1 + form / 4][0];
      const auto direction = static_cast<lf::Flip>(form % 4);
      const lf::Image image = make_picture(size, channels);
      lf::Image expected(size, channels);
      for (int y = 0; y < size.height; ++y) {
        for (int i = 0; i < size.width * channels; ++i) {
          expected.view().row(y)[i] = static_cast<std::uint8_t>(
              source_byte(image, i / channels, y, i % channels, {direction}));
        }
      }
      const GuardedRows out(static_cast<std::size_t>(size.width) * channels, size.height,
                            form % 2 == 0 ? Guard::each_start : Guard::each_end);
      const auto view = out.image(channels);
      support::on_each_isa([&] {
        lf::flip(image, view, direction);
        CHECK(support::same_pixels(view, expected));
        lf::flip(view, view, direction);
        CHECK(support::same_pixels(view, image));
        CHECK(out.wipe());
      });
    }
  }
}

TEST_CASE("a crop is a view, and never clamps") {
  lf::Image image({10, 8}, 3);
  const lf::ImageView<std::uint8_t> part = lf::crop(image, {2, 3, 8, 5});
  CHECK(part.data() == image.view().data() + 96);
  CHECK(part.size() == lf::Size{8, 5});
  CHECK(part.row_bytes() == 30);
  CHECK_REFUSED(lf::crop(image, {3, 3, 8, 5}), "crop of 8x5 at (3, 3) is outside its 10x8 image");
  CHECK_REFUSED(lf::crop(image, {-1, 0, 2, 2}), "at (-1, 0)");
  CHECK_REFUSED(lf::crop(image, {0x7fffffff, 0, 2, 2}), "outside");
  CHECK_REFUSED(lf::crop(image, {0, 0, 0, 2}), "crop has size 0x2");
}
