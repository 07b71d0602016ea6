#include <doctest/doctest.h>

#include <set>
#include <utility>
#include <vector>

#include "lanefeed/core/image.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "support/outcome.hpp"

namespace lf = lanefeed;

static_assert(std::is_convertible_v<std::vector<std::uint8_t>&, lf::Bytes>);
static_assert(!std::is_convertible_v<const std::vector<int>&, lf::Span<int>>);
static_assert(!std::is_convertible_v<lf::ImageView<std::uint8_t>, lf::Bytes>);
static_assert(
    !std::is_convertible_v<lf::ImageView<const std::uint8_t>, lf::ImageView<std::uint8_t>>);

TEST_CASE("a view steps by its stride, in either direction") {
  float pixels[24] = {};
  CHECK(lf::ImageView<float>(pixels, {2, 3}, 3).row(2) == pixels + 12);
  CHECK(lf::ImageView<float>(pixels + 16, {2, 3}, 3, -32).row(2) == pixels);
}

TEST_CASE("a bad view is refused, by name") {
  using View = lf::ImageView<float>;
  float pixels[24] = {};
  CHECK_REFUSED(View(pixels, {0, 3}, 3), "size 0x3");
  CHECK_REFUSED(View(pixels, {lf::max_side + 1, 1}, 3), "from 1 to 16777216");
  CHECK_REFUSED(View(pixels, {2, 3}, 2), "2 channels");
  CHECK_REFUSED(View(nullptr, {2, 3}, 3), "null pointer");
  CHECK_REFUSED(View(pixels, {2, 3}, 3, 20), "row stride is 20 bytes");
  CHECK_REFUSED(View(pixels, {2, 3}, 3, 26), "multiple of 4");
  CHECK_REFUSED(lf::TensorView<float>(pixels, {2, 3}, 3, {8, 0}), "plane stride");
  CHECK_REFUSED(lf::BatchView<float>(pixels, 2, {2, 2}, 3)[2], "image 2 is outside a batch of 2");
}

TEST_CASE("an image keeps its memory when it shrinks, and hands it on when it moves") {
  lf::Image image({40, 30}, 3);
  const std::uint8_t* memory = image.view().data();
  image.reshape({10, 10}, 4);
  CHECK(image.view().data() == memory);
  CHECK(image.view().row_bytes() == 40);
  const lf::Image moved = std::exchange(image, {});
  CHECK(moved.view().data() == memory);
  CHECK(image.view().empty());
}

TEST_CASE("the generator's draws are fixed") {
  // From SplitMix64 as published, keyed as rng.hpp says, in Python's integers.
  lf::Rng rng(1, 2, 3);
  CHECK(rng.bits() == 0x12588d809dce88a7U);
  CHECK(rng.stream(4).bits() == 0xee8c8bf7eed13d53U);
  CHECK(rng.bits() == 0xdd034ea7d44e8739U);
}

TEST_CASE("neighbouring keys and streams draw differently, and evenly") {
  std::set<std::uint64_t> seen;
  int counts[7] = {};
  double sum = 0;
  for (std::uint64_t i = 0; i < 4096; ++i) {
    lf::Rng rng = lf::Rng(i & 7, i >> 3 & 7, i >> 6 & 7).stream(i >> 9);
    seen.insert(rng.bits());
    ++counts[rng.below(7)];
    sum += rng.uniform(2, 4);
  }
  CHECK(seen.size() == 4096);
  // Four standard deviations.
  for (const int count : counts) CHECK(std::abs(count - 585) < 90);
  CHECK(std::abs(sum / 4096 - 3) < 0.036);
  CHECK_REFUSED(lf::Rng(0).below(0), "below 0");
}

TEST_CASE(
    "a thread that asks is told of new memory, but not of images that it makes over and over") {
  static std::vector<std::size_t> told;
  lf::detail::threads_buffers = {[](void*, std::size_t bytes) { told.push_back(bytes); }};
  lf::Image scratch({80, 10}, 1);
  for (int sample = 0; sample < 5; ++sample) {
    const lf::Image first({160, 10}, 1);
    const lf::Image second({80, 10}, 1);
  }
  scratch.reshape({800, 10}, 1);
  lf::detail::threads_buffers = {};
  // A buffer takes an eighth more than it needs.
  CHECK(told == std::vector<std::size_t>{900, 1800, 900, 9000});
}
