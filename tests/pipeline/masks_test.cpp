// Masks, boxes and a fourth channel. tests/python/test_masks.py holds them against torchvision.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "lanefeed/kernels.hpp"
#include "lanefeed/pipeline/pipeline.hpp"
#include "support/each_isa.hpp"
#include "support/outcome.hpp"
#include "support/pictures.hpp"
#include "support/png.hpp"

namespace lf = lanefeed;
using support::make_picture;
using support::same_pixels;

namespace {

template <class Mask>
lf::Image follow(const lf::Plan& plan, const Mask& mask) {
  lf::Workspace workspace;
  lf::Image result(plan.output_size(), 1);
  plan.run_mask(mask, workspace, result);
  return result;
}

lf::Image run(const lf::Pipeline& pipeline, support::ConstView image, lf::Rng rng, int channels) {
  lf::Workspace workspace;
  lf::Image result(pipeline.plan(image.size(), rng).output_size(), channels);
  pipeline.run(image, rng, workspace, result);
  return result;
}

std::vector<lf::Step> moves(lf::Filter filter, lf::Fill fill) {
  lf::RandomAffine affine(20.0);
  affine.interpolation = filter;
  affine.fill = fill;
  lf::RandomResize resize(12, 50);
  resize.interpolation = filter;
  return {lf::RandomHorizontalFlip(),
          resize,
          lf::PadIfSmaller(30, fill),
          lf::RandomApply({affine, lf::RandomPerspective(0.5, 0.5, filter, fill)}),
          lf::RandomCrop(24, 3, false, fill),
          lf::RandomVerticalFlip()};
}

void upside_down(lf::ImageView<std::uint8_t> image, lf::Rng /*rng*/) {
  lf::flip(image, image, lf::Flip::vertical);
}

}  // namespace

TEST_CASE("a mask with Pillow's nearest is the image of steps that only move pixels") {
  std::vector<lf::Step> steps = moves(lf::Filter::bicubic, {1, 2, 3});
  steps.insert(steps.begin() + 2, lf::ColorJitter(0.4, 0.4));
  steps.insert(steps.end(), {lf::Normalize::imagenet(), lf::RandomErasing(1)});
  lf::PipelineOptions options;
  options.mask_fill = 255;
  options.mask_nearest = lf::Nearest::pillow;
  const lf::Pipeline pipeline(steps, options);
  const lf::Pipeline plain(moves(lf::Filter::nearest, 255));
  const lf::Image ids = make_picture({41, 29}, 1);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const lf::Plan plan = pipeline.plan(ids.size(), lf::Rng(seed));
    CHECK(same_pixels(follow(plan, ids), run(plain, ids, lf::Rng(seed), 1)));
  }
}

TEST_CASE("torch's nearest takes the pixel under each output's corner, on every instruction set") {
  const lf::Image ids = make_picture({64, 6}, 1);
  for (const int width : {1, 16, 32, 128, 256}) {
    const lf::Plan plan = lf::Pipeline{lf::Resize(lf::Size{width, 3})}.plan(ids.size(), lf::Rng(0));
    lf::Image expected({width, 3}, 1);
    for (int y = 0; y < 3; ++y) {
      for (int x = 0; x < width; ++x) expected.row(y)[x] = ids.row(2 * y)[x * 64 / width];
    }
    support::on_each_isa([&] { CHECK(same_pixels(follow(plan, ids), expected)); });
  }
}

TEST_CASE("a window of a mask is that part of the whole") {
  const lf::Image ids = make_picture({41, 29}, 1);
  std::vector<lf::Step> steps = moves(lf::Filter::bilinear, 0);
  const lf::Pipeline whole(steps);
  steps.emplace_back(lf::RandomCrop(lf::Size{5, 2}));
  const lf::Pipeline part(steps);
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const lf::Plan plan = part.plan(ids.size(), lf::Rng(seed));
    const lf::Image all = follow(whole.plan(ids.size(), lf::Rng(seed)), ids);
    CHECK(same_pixels(follow(plan, ids), support::part_of(all, plan.draws()[6].crop)));
  }
}

TEST_CASE("a mask of another size, or with colours, is refused") {
  const lf::Plan plan = lf::Pipeline{lf::CenterCrop(4)}.plan({8, 6}, lf::Rng(0));
  const auto error = [&](const auto& mask) {
    return support::error_of([&] { follow(plan, mask); });
  };
  support::check_has(error(make_picture({8, 7}, 1)), "the mask: it is 8x7, but its image is 8x6");
  support::check_has(error(make_picture({6, 8}, 1)), "exif_orientation");
  support::check_has(error(make_picture({8, 6}, 3)), "3 channels");
  lf::Workspace workspace;
  lf::Image rgb({4, 4}, 3);
  CHECK_REFUSED(plan.run_mask(make_picture({8, 6}, 1), workspace, rgb), "one channel");
#ifdef LANEFEED_WITH_PNG
  support::PngOptions palette;
  palette.type = support::PngType::palette;
  const lf::Image ids = make_picture({8, 6}, 1);
  CHECK(same_pixels(follow(plan, support::encode_png(ids, palette)), follow(plan, ids)));
  support::check_has(error(support::encode_png(make_picture({8, 6}))),
                     "the mask: the PNG holds RGB");
#endif
}

TEST_CASE("a Lambda must say what it does with a mask") {
  const lf::Image ids = make_picture({8, 6}, 1);
  const lf::Lambda turn("turn", upside_down);
  const auto plan_of = [&](const lf::Step& step) {
    return lf::Pipeline{step}.plan(ids.size(), lf::Rng(0));
  };
  std::vector<lf::Box> boxes = {{1, 2, 3, 4}};
  CHECK_REFUSED(follow(plan_of(turn), ids), "Lambda(name=turn)");
  CHECK_REFUSED(follow(plan_of(lf::RandomApply({turn}, 0)), ids), "on_mask");
  CHECK_REFUSED(plan_of(turn).map_boxes(boxes), "Lambda");
  CHECK_REFUSED(plan_of(turn.on_mask(lf::OnMask::apply)).map_boxes(boxes), "Lambda");
  CHECK(same_pixels(follow(plan_of(turn.on_mask(lf::OnMask::skip)), ids), ids));
  CHECK(same_pixels(follow(plan_of(turn.on_mask(lf::OnMask::apply)), ids),
                    follow(plan_of(lf::RandomVerticalFlip(1)), ids)));
  const lf::Lambda shrink("shrink", lf::Size{2, 2}, [](auto, auto, lf::Rng) {});
  CHECK_REFUSED(lf::Step(shrink.on_mask(lf::OnMask::skip)), "cannot skip");
}

TEST_CASE("a box that is not two finite corners in order is refused, and no box changes") {
  const lf::Plan plan = lf::Pipeline{lf::CenterCrop(200)}.plan({500, 400}, lf::Rng(0));
  const float infinite = std::numeric_limits<float>::infinity();
  const float unknown = std::numeric_limits<float>::quiet_NaN();
  for (const lf::Box bad : {lf::Box{300, 20, 50, 40}, lf::Box{3, 200, 50, 40},
                            lf::Box{0, 0, infinite, 9}, lf::Box{0, unknown, 9, 9}}) {
    std::vector<lf::Box> boxes = {{160, 110, 160, 110}, bad};
    CHECK_REFUSED(plan.map_boxes(boxes), "box 1 is (");
    CHECK(boxes[0].left == 160);
    boxes.pop_back();
    plan.map_boxes(boxes);
    CHECK(boxes[0].left == 10);
  }
}

TEST_CASE("a pipeline that decodes ids does not blend or recolour them") {
  lf::PipelineOptions options;
  options.decode.color = lf::Color::index;
  const lf::Image ids = make_picture({8, 6}, 1);
  const auto through = [&](const lf::Step& step) {
    return run(lf::Pipeline({step}, options), ids, lf::Rng(0), 1);
  };
  CHECK(through(lf::Resize(3, lf::Filter::nearest)).size() == lf::Size{4, 3});
  CHECK_REFUSED(through(lf::Resize(3)), "Resize would change the ids");
  CHECK_REFUSED(through(lf::RandomInvert(1)), "RandomInvert would change the ids");
}

TEST_CASE("four channels into a slot of three are the image without its fourth") {
  const lf::Image rgba = make_picture({41, 29}, 4);
  lf::Image rgb(rgba.size(), 3);
  for (int y = 0; y < 29; ++y) {
    for (int x = 0; x < 41; ++x) std::copy_n(rgba.row(y) + 4 * x, 3, rgb.row(y) + 3 * x);
  }
  lf::PipelineOptions options;
  options.channel_order = lf::ChannelOrder::bgr;
  const std::vector<lf::Step> lists[] = {
      {},
      {lf::Resize(20), lf::Pad(40, 114)},
      moves(lf::Filter::bilinear, {1, 2, 3}),
      {lf::RandomHorizontalFlip(), lf::ColorJitter(0.4, 0.4, 0.4, 0.1), lf::Grayscale(3)},
      {lf::Pad(2), lf::Lambda("turn", upside_down), lf::PillowGaussianBlur()}};
  for (const std::vector<lf::Step>& steps : lists) {
    const lf::Pipeline pipeline(steps, options);
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      CHECK(
          same_pixels(run(pipeline, rgba, lf::Rng(seed), 3), run(pipeline, rgb, lf::Rng(seed), 3)));
    }
  }
}
