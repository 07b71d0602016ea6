// The steps that augment. tests/python/ holds them against the real torchvision and timm.
#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

#include "lanefeed/kernels.hpp"
#include "lanefeed/pipeline/detail/trigonometry.hpp"
#include "pipeline/cases.hpp"
#include "support/bytes.hpp"
#include "support/each_isa.hpp"
#include "support/outcome.hpp"

namespace {

namespace lf = lanefeed;
using cases::noise;
using cases::Output;
using lf::Pipeline;
using support::ByteVector;

// As in tests/python/test_augment_bytes.py, which records their digests.
std::map<std::string, Pipeline> recorded() {
  return {
      {"colours",
       {lf::ColorJitter(0.4, 0.4, 0.4, 0.1), lf::RandomGrayscale(), lf::RandomInvert(),
        lf::RandomPosterize(5), lf::RandomHorizontalFlip(), lf::RandomAutocontrast(),
        lf::RandomSolarize(200), lf::RandomEqualize(), lf::RandomCrop(20)}},
      {"stencils", {lf::RandomAdjustSharpness(2), lf::PillowGaussianBlur(), lf::RandomCrop(20)}},
      {"warps",
       {lf::RandomRotation(30),
        lf::RandomAffine(10, {0.1, 0.2}, {0.8, 1.2}, 5, lf::Filter::bicubic),
        lf::RandomPerspective(), lf::RandomCrop(20)}},
      {"sizes",
       {lf::RandomResize(20, 40), lf::Pad(3), lf::RandomShortestSize({30, 33}), lf::Grayscale()}},
      {"torchvision",
       {lf::RandomChoice({lf::AutoAugment(), lf::RandAugment(), lf::TrivialAugmentWide()})}},
      {"timm",
       {lf::TimmAugment("rand-m9-mstd0.5-inc1"),
        lf::TimmRandAugment(
            {lf::TimmAugmentOp("TranslateX", 0.5, 0.2), lf::TimmAugmentOp("Color")}),
        lf::TimmAugment("3a")}},
      {"erasing",
       {lf::RandomOrder(
            {lf::RandomErasing(), lf::RandomApply({lf::Compose({lf::RandomInvert()})})}),
        lf::Normalize::imagenet(), lf::TimmRandomErasing(),
        lf::TimmRandomErasing(0.5, lf::ErasingMode::pixel), lf::RandomVerticalFlip()}},
  };
}

TEST_CASE("augmented samples have torchvision's and timm's bytes, from just the source window") {
  std::ifstream digests(LANEFEED_TEST_SOURCE_DIR "/pipeline/augment_digests.txt");
  const std::map<std::string, Pipeline> pipelines = recorded();
  const lf::Image image = noise({45, 37}, 3);
  lf::Workspace workspace;
  std::size_t count = 0;
  std::uint64_t fingerprint = 0;
  std::uint32_t expected = 0;
  for (std::string name; digests >> name >> std::hex >> fingerprint >> expected; ++count) {
    INFO(name);
    const Pipeline& pipeline = pipelines.at(name);
    CHECK(pipeline.fingerprint() == fingerprint);
    support::on_each_isa([&] {
      ByteVector all;
      for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const lf::Plan plan = pipeline.plan(image.size(), lf::Rng(seed));
        lf::Image window(plan.source_window().size(), 3);
        lf::flip(lf::crop(image, plan.source_window()), window, lf::Flip::none);
        const Output output(pipeline, plan.output_size(), pipeline.output_channels());
        plan.run(window, workspace, output.slot);
        all.insert(all.end(), output.bytes.begin(), output.bytes.end());
      }
      CHECK(support::crc32(all) == expected);
    });
  }
  CHECK(count == pipelines.size());
}

TEST_CASE("erasing writes the same numbers in every layout, rounded to every type") {
  const Pipeline pipeline{lf::Normalize(), lf::RandomErasing(1, {0.3, 0.3}, {1, 1}, {0.3, -2, 9}),
                          lf::RandomErasing(1, {0.3, 0.3}, {1, 1}, {}),
                          lf::RandomHorizontalFlip(1)};
  const lf::Image image = noise({10, 8}, 3);
  lf::Workspace workspace;
  std::vector<float> planes(240);
  std::vector<lf::BFloat16> pixels(240);
  const lf::TensorView<float> exact(planes.data(), image.size(), 3);
  const lf::TensorView<lf::BFloat16, lf::Layout::nhwc> rounded(pixels.data(), image.size(), 3);
  pipeline.run(image, lf::Rng(1), workspace, exact);
  pipeline.run(image, lf::Rng(1), workspace, rounded);
  for (int i = 0; i < 240; ++i) {
    const std::uint32_t bits = std::uint32_t{rounded(i / 80, i / 10 % 8, i % 10).bits} << 16;
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    CHECK(std::fabs(value - planes[i]) <= std::fabs(planes[i]) / 256);
  }
  CHECK(std::count(planes.begin(), planes.end(), 9.0F) > 0);
}

TEST_CASE("a plan lists its ops, and sums up each step where a Draw can") {
  const Pipeline pipeline{
      lf::Compose({lf::CenterCrop(8), lf::Resize(4), lf::RandomVerticalFlip(1)}),
      lf::RandomInvert(0), lf::RandomRotation({90, 90}), lf::ColorJitter({2, 2})};
  const lf::Plan plan = pipeline.plan({12, 10}, lf::Rng(0));
  std::string text;
  for (const lf::DrawnOp& op : plan.ops()) {
    text += " " + std::to_string(op.step) + std::string(op.name);
    for (std::size_t i = 0; i < op.value_count; ++i) {
      text += "," + std::to_string(static_cast<int>(op.values[i]));
    }
  }
  CHECK(text == " 0crop,2,1,8,8 0resize 0flip,0,1 2rotate,90,0 3brightness,2");
  REQUIRE(plan.draws().size() == 4);
  CHECK(plan.draws()[0].crop == lf::Rect{2, 1, 8, 8});
  CHECK(plan.draws()[0].flip == lf::Flip::vertical);
  CHECK(plan.draws()[2].crop == lf::Rect{0, 0, 4, 4});
  // (1, 0) after the resize, (1, 4) after the flip, and then a quarter turn anticlockwise.
  CHECK(plan.map(lf::Point{4, 1}).x == 4);
  CHECK(plan.map(lf::Point{4, 1}).y == 3);
}

TEST_CASE("only what an op reads is read") {
  const auto window = [](const lf::Step& step) {
    return Pipeline{step, lf::CenterCrop(10)}.plan({100, 100}, lf::Rng(0)).source_window();
  };
  CHECK(window(lf::RandomInvert(1)) == lf::Rect{45, 45, 10, 10});
  CHECK(window(lf::GaussianBlur({3, 7})) == lf::Rect{44, 42, 12, 16});
  CHECK(window(lf::RandomEqualize(1)) == lf::Rect{0, 0, 100, 100});
  CHECK(window(lf::RandomRotation(45)).width < 30);
}

TEST_CASE("steps within steps settle the size only where every draw agrees") {
  const auto size = [](const lf::Step& step) {
    return Pipeline{lf::CenterCrop(8), step}.output_size();
  };
  const lf::Size eight = {8, 8};
  CHECK(size(lf::RandomApply({lf::RandAugment()})) == eight);
  CHECK(size(lf::RandomOrder({lf::RandomInvert(), lf::RandomCrop(8, 2)})) == eight);
  CHECK(size(lf::RandomChoice({lf::Pad(1), lf::Resize(10)})) == lf::Size{10, 10});
  CHECK(!size(lf::RandomApply({lf::Pad(1)})));
  CHECK(!size(lf::RandomChoice({lf::Pad(1), lf::Resize(11)})));
  CHECK(!size(lf::RandomRotation(5, lf::Filter::nearest, true)));
}

TEST_CASE("a bad option is refused when the pipeline is made") {
  CHECK_REFUSED(Pipeline{lf::ColorJitter(std::nan(""))}, "ColorJitter has nan in brightness");
  CHECK_REFUSED(Pipeline{lf::ColorJitter(-0.1)}, "brightness from 1.1 to 0.9");
  CHECK_REFUSED(Pipeline{lf::ColorJitter(0, 0, 0, 0.6)}, "hue from -0.6 to 0.6");
  CHECK_REFUSED(Pipeline{lf::Grayscale(2)}, "must be 1 or 3");
  CHECK_REFUSED(Pipeline{lf::RandomPosterize(9)}, "bits 9");
  CHECK_REFUSED(Pipeline{lf::GaussianBlur(4)}, "must be odd");
  CHECK_REFUSED(Pipeline{lf::RandomRotation(5, lf::Filter::lanczos)}, "a warp takes nearest");
  CHECK_REFUSED(Pipeline{lf::RandomAffine(5, {}, {0, 1})}, "scale from 0 to 1");
  CHECK_REFUSED(Pipeline{lf::RandomAffine(5, {}, {}, {1, 2, 3})}, "give 1, 2 or 4");
  CHECK_REFUSED(Pipeline{lf::RandAugment(2, 31)}, "magnitude 31");
  CHECK_REFUSED(Pipeline{lf::RandomResize(9, 9)}, "max_size 9");
  CHECK_REFUSED(Pipeline{lf::RandomChoice(std::vector<lf::Step>())}, "at least one step");
  CHECK_REFUSED(Pipeline{lf::RandomChoice({lf::Pad(1)}, 0.0)}, "only zeros");
  CHECK_REFUSED(Pipeline{lf::RandomApply({lf::Normalize()})}, "cannot hold Normalize");
  CHECK_REFUSED(Pipeline{lf::TimmRandomErasing(1, lf::ErasingMode::rand)}, "must follow Normalize");
  CHECK_REFUSED((Pipeline{lf::Normalize(), lf::RandomInvert()}), "RandomInvert follows Normalize");
  CHECK_REFUSED((Pipeline{lf::Grayscale(), lf::TimmAugment("rand")}), "a colour as its fill");
  CHECK_REFUSED((Pipeline{lf::RandAugment(40), lf::RandAugment(40)}), "80 ops: the limit is 64");
  CHECK_REFUSED(Pipeline{lf::TimmAugmentOp("Spin")}, "no operation \"Spin\"");
  for (const char* config :
       {"", "augmix-m5", "rand-m", "rand-x3", "rand-m9.5", "rand-p1e3", "v0-m9"}) {
    CHECK_REFUSED(Pipeline{lf::TimmAugment(config)}, "TimmAugment cannot read");
  }
  lf::Step nested = lf::RandomInvert();
  const auto nest = [&] {
    for (;;) nested = lf::Compose({nested});
  };
  CHECK_REFUSED(nest(), "9 deep");
}

TEST_CASE("an image that only some draws could not take is always refused") {
  lf::Workspace workspace;
  lf::Image four({4, 4}, 4);
  lf::Image one({4, 4}, 1);
  CHECK_REFUSED(Pipeline{lf::RandomInvert(0)}.run(noise({4, 4}, 4), lf::Rng(0), workspace, four),
                "RandomInvert takes 1 or 3 channels");
  CHECK_REFUSED(
      Pipeline{lf::TimmAugment("rand-p0")}.run(noise({4, 4}, 1), lf::Rng(0), workspace, one),
      "TimmAugment has a colour as its fill");
  CHECK_REFUSED(Pipeline{lf::GaussianBlur(9)}.plan({4, 9}, lf::Rng(0)),
                "cannot reflect a 4x9 image");
}

// long double has 11 or 60 more bits, so rounding it misleads at most once in 2,000 times.
TEST_CASE("sines, tangents and arctangents are rounded to nearest") {
  lf::Rng rng(0);
  int different = 0;
  for (int i = 0; i < 1000; ++i) {
    const double x =
        i < 360 ? lf::detail::to_radians(i) : rng.uniform(-1, 1) * (i % 9 == 0 ? 1e4 : 7);
    const auto wide = static_cast<long double>(x);
    const lf::detail::Direction direction(x);
    const double pairs[][2] = {
        {direction.sin(), static_cast<double>(std::sin(wide))},
        {direction.cos(), static_cast<double>(std::cos(wide))},
        {direction.tan(), static_cast<double>(std::tan(wide))},
        {lf::detail::Direction::atan(x), static_cast<double>(std::atan(wide))}};
    for (const auto& pair : pairs) {
      CHECK(std::nextafter(pair[0], pair[1]) == pair[1]);
      different += pair[0] != pair[1] ? 1 : 0;
    }
  }
  CHECK(different <= 6);
}

}  // namespace
