// A program written against the released <lanefeed/kernels.hpp>. It uses every public name, which
// tests/headers/public_names.py checks. Add to it, and change nothing in it: a line that stops
// compiling or passing here has broken somebody's program too.
#include <doctest/doctest.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefeed/kernels.hpp>

namespace lf = lanefeed;

namespace {

using Bytes = std::vector<std::uint8_t>;
using View = lf::ImageView<const std::uint8_t>;

Bytes bytes_of(const lf::Image& image) {
  return {image.data(), image.row(image.height() - 1) + image.width() * image.channels()};
}

}  // namespace

static_assert(LANEFEED_VERSION_MAJOR * 10000 + LANEFEED_VERSION_MINOR * 100 +
                  LANEFEED_VERSION_PATCH >=
              100);
static_assert(std::is_base_of_v<std::runtime_error, lf::Error>);
static_assert(std::is_base_of_v<lf::Error, lf::ArgumentError>);
static_assert(std::is_base_of_v<lf::Error, lf::DataError>);
static_assert(std::is_base_of_v<lf::Error, lf::TimeoutError>);
static_assert(lf::max_side >= 1 << 24);
static_assert(lf::dtype_of<std::uint8_t>() == lf::DType::uint8);
static_assert(lf::dtype_of<float>() == lf::DType::float32);
static_assert(lf::dtype_of<lf::Float16>() == lf::DType::float16);
static_assert(lf::element_bytes(lf::DType::bfloat16) == 2);

TEST_CASE("geometry keeps the order of its members") {
  const lf::Size size{1, 2};
  const lf::Rect rect{3, 4, 1, 2};
  const lf::Box box{1, 2, 3, 4};
  const lf::Point point{5, 6};
  CHECK((size.width == 1 && size.height == 2 && rect.x == 3 && rect.y == 4));
  CHECK((rect.size() == size && size != lf::Size{} && rect == rect && rect != lf::Rect{}));
  CHECK((box.left == 1 && box.top == 2 && box.right == 3 && box.bottom == 4));
  CHECK((point.x == 5 && point.y == 6));
}

TEST_CASE("spans view containers") {
  const Bytes vector = {7, 8};
  const lf::Bytes bytes = vector;
  CHECK((bytes.data() == vector.data() && bytes.size() == 2 && bytes[1] == 8));
  CHECK(Bytes(bytes.begin(), bytes.end()) == vector);
  CHECK(lf::Span<const std::uint8_t>(vector.data(), 0).empty());
  const std::string text = "a\xff";
  CHECK((lf::as_bytes(text).size() == 2 && lf::as_bytes(text)[1] == 255));
  static_assert(!std::is_convertible_v<lf::BatchView<float>, lf::Span<float>>);
}

TEST_CASE("images and views") {
  lf::Image image;
  CHECK(image.empty());
  image.reshape({4, 2}, 3);
  CHECK((image.size() == lf::Size{4, 2} && image.channels() == 3 && image.capacity_bytes() >= 24));
  const lf::ImageView<std::uint8_t> view = image.view();
  const View part = lf::crop(image, {1, 1, 2, 1});
  CHECK((part.data() == view.row(1) + 3 && part.width() == 2 && part.height() == 1));
  CHECK((part.row_bytes() == 12 && part.channels() == 3 && !part.empty() && View().empty()));
  CHECK(View(view.row(1), {4, 2}, 3, -12).row(1) == view.data());
  CHECK_THROWS_AS(lf::crop(part, {0, 0, 3, 1}), lf::ArgumentError);
}

TEST_CASE("a generator's draws") {
  lf::Rng rng(1, 2, 3);
  lf::Rng same = rng;
  CHECK(rng.bits() == same.bits());
  CHECK(rng.stream(1).bits() != lf::Rng(1).bits());
  CHECK((rng.uniform() < 1 && rng.uniform(5, 6) >= 5 && rng.below(3) < 3));
}

// The expected bytes are Pillow's.
TEST_CASE("resize") {
  const Bytes row = {0, 40, 200, 255};
  const View source(row.data(), {4, 1}, 1);
  lf::Image half({2, 1}, 1);
  const auto halved = [&](lf::Filter filter) {
    lf::Resizer(filter, lf::Pillow::v12)(source, half);
    return bytes_of(half);
  };
  CHECK(halved(lf::Filter::nearest) == Bytes{40, 255});
  CHECK(halved(lf::Filter::box) == Bytes{20, 228});
  CHECK(halved(lf::Filter::bilinear) == Bytes{46, 201});
  CHECK(halved(lf::Filter::hamming) == Bytes{27, 220});
  CHECK(halved(lf::Filter::bicubic) == Bytes{33, 213});
  CHECK(halved(lf::Filter::lanczos) == Bytes{29, 217});

  std::vector<lf::Resizer> resizers(2, lf::Resizer());
  resizers[1](source, lf::Box{0.5F, 0, 4, 1}, half);
  CHECK(bytes_of(half) == Bytes{61, 221});

  lf::ResizeGeometry geometry;
  geometry.source = {4, 1};
  geometry.box = {0.5F, 0, 4, 1};
  geometry.output = {2, 1};
  geometry.window = {1, 0, 1, 1};
  lf::Image right({1, 1}, 1);
  lf::Resizer general(lf::Filter::bilinear, lf::Pillow::v13);
  general(geometry, lf::crop(source, general.source_window(geometry)), right);
  CHECK(bytes_of(right)[0] == bytes_of(half)[1]);
}

TEST_CASE("flip") {
  const Bytes square = {1, 2, 3, 4};
  const auto flipped = [&](lf::Flip direction) {
    lf::Image image({2, 2}, 1);
    lf::flip({square.data(), {2, 2}, 1}, image, direction);
    return bytes_of(image);
  };
  CHECK(flipped(lf::Flip::none) == square);
  CHECK(flipped(lf::Flip::horizontal) == Bytes{2, 1, 4, 3});
  CHECK(flipped(lf::Flip::vertical) == Bytes{3, 4, 1, 2});
  CHECK(flipped(lf::Flip::both) == Bytes{4, 3, 2, 1});
}

TEST_CASE("collate") {
  const Bytes pixels = {0, 51, 255, 4, 5, 6};
  const View image(pixels.data(), {2, 1}, 3);
  const std::vector<View> images = {image, image};

  std::vector<float> floats(12);
  const lf::BatchView<float> batch(floats.data(), 2, {2, 1}, 3);
  CHECK((batch.data() == floats.data() && batch.size() == 2 && batch.channels() == 3));
  CHECK((batch.image_size() == lf::Size{2, 1} && batch.elements_per_image() == 6));
  lf::collate(images, batch);
  CHECK(batch[1](1, 0, 0) == 0.2F);
  lf::collate(images, batch, lf::Normalize({1}, {2}, lf::Scaling::none), {lf::Flip::horizontal});
  CHECK(batch[1](2, 0, 1) == 127);

  const lf::Normalize imagenet = lf::Normalize::imagenet(lf::Scaling::multiply);
  CHECK((imagenet.mean(0) == 0.485F && imagenet.std(2) == 0.225F && imagenet.channels() == 3));
  CHECK((imagenet.scaling() == lf::Scaling::multiply &&
         lf::Normalize().scaling() == lf::Scaling::divide));

  lf::Float16 halves[6];
  lf::collate(image, lf::TensorView<lf::Float16, lf::Layout::nhwc>(halves, {2, 1}, 3));
  CHECK(halves[2].bits == 0x3c00);

  lf::BFloat16 padded[12];
  const lf::AnyTensorView slot(padded, lf::DType::bfloat16, lf::Layout::nchw, {2, 1}, 3,
                               lf::Strides{4, 8});
  CHECK((slot.data() == padded && slot.dtype() == lf::DType::bfloat16 && slot.channels() == 3));
  CHECK((slot.layout() == lf::Layout::nchw && slot.size() == lf::Size{2, 1}));
  CHECK((slot.strides().row_bytes == 4 && slot.strides().plane_bytes == 8));
  lf::collate(image, slot, lf::Normalize());
  CHECK(padded[8].bits == 0x3f80);

  lf::CollateOptions options;
  CHECK((options.flip == lf::Flip::none && options.channel_order == lf::ChannelOrder::rgb));
  options.channel_order = lf::ChannelOrder::bgr;
  lf::Image swapped({2, 1}, 3);
  lf::collate(image, swapped, options);
  CHECK(bytes_of(swapped) == Bytes{255, 51, 0, 6, 5, 4});
  lf::collate(lf::crop(image, {1, 0, 1, 1}), lf::crop(swapped, {0, 0, 1, 1}));
  CHECK(bytes_of(swapped) == Bytes{4, 5, 6, 6, 5, 4});

  std::vector<lf::Image> owners;
  owners.push_back(std::move(swapped));
  Bytes planes(6);
  lf::collate(owners, lf::BatchView<std::uint8_t>(planes.data(), 1, {2, 1}, 3));
  CHECK(planes == Bytes{4, 6, 5, 5, 6, 4});
}

TEST_CASE("instruction sets") {
  std::string names;
  for (const lf::Isa isa : {lf::Isa::portable, lf::Isa::avx2, lf::Isa::neon, lf::Isa::neon_dot,
                            lf::Isa::sve, lf::Isa::sve2}) {
    names.append(lf::isa_name(isa)).append(" ");
  }
  CHECK(names == "portable avx2 neon neon_dot sve sve2 ");
  const lf::Isa chosen = lf::active_isa();
  lf::set_isa(lf::available_isas()[0]);
  CHECK(lf::active_isa() == lf::Isa::portable);
  lf::set_isa(chosen);
}
