// A program written against the steps that augment. As with kernels_test.cpp, add to it and change
// nothing in it. tests/pipeline/augment_digests.txt holds their bytes and fingerprints.
#include <doctest/doctest.h>

#include <string>
#include <vector>

#include <lanefeed/lanefeed.hpp>

namespace lf = lanefeed;

namespace {

// The step runs, and keeps the size of a 40x20 image. Its members need only exist.
template <class... Members>
void check_step(const lf::Step& step, const Members&... /*members*/) {
  std::vector<std::uint8_t> pixels(std::size_t{40} * 20 * 3, 9);
  lf::Image result({40, 20}, 3);
  lf::Workspace workspace;
  const lf::Pipeline pipeline{step};
  INFO(pipeline.describe());
  CHECK_NOTHROW(pipeline.run({pixels.data(), {40, 20}, 3}, lf::Rng(0), workspace, result));
}

std::string described(const lf::Step& step) {
  return lf::Pipeline{lf::Normalize(), step}.describe();
}

}  // namespace

TEST_CASE("every step that augments") {
  const lf::Filter bilinear = lf::Filter::bilinear;
  const std::vector<lf::Step> steps = {lf::Step(lf::RandomInvert()), lf::TimmAugment("3a")};
  const lf::ColorJitter color_jitter(0.4, 0.4, 0.4, 0.1);
  check_step(color_jitter, color_jitter.brightness, color_jitter.contrast, color_jitter.saturation,
             color_jitter.hue);
  const lf::Grayscale grayscale(3);
  check_step(grayscale, grayscale.num_output_channels);
  const lf::RandomGrayscale random_grayscale(0.2);
  check_step(random_grayscale, random_grayscale.p);
  const lf::RandomInvert random_invert(0.2);
  check_step(random_invert, random_invert.p);
  const lf::RandomAutocontrast random_autocontrast(0.2);
  check_step(random_autocontrast, random_autocontrast.p);
  const lf::RandomEqualize random_equalize(0.2);
  check_step(random_equalize, random_equalize.p);
  const lf::RandomPosterize random_posterize(4, 0.2);
  check_step(random_posterize, random_posterize.bits, random_posterize.p);
  const lf::RandomSolarize random_solarize(128, 0.2);
  check_step(random_solarize, random_solarize.threshold, random_solarize.p);
  const lf::RandomAdjustSharpness random_adjust_sharpness(2, 0.2);
  check_step(random_adjust_sharpness, random_adjust_sharpness.sharpness_factor,
             random_adjust_sharpness.p);
  const lf::GaussianBlur gaussian_blur(3, {0.1, 2});
  check_step(gaussian_blur, gaussian_blur.kernel_size, gaussian_blur.sigma);
  const lf::PillowGaussianBlur pillow_gaussian_blur({0.1, 2}, 0.2);
  check_step(pillow_gaussian_blur, pillow_gaussian_blur.radius, pillow_gaussian_blur.p);
  const lf::RandomRotation random_rotation(30, bilinear, false, lf::Point{1, 2}, 7);
  check_step(random_rotation, random_rotation.degrees, random_rotation.interpolation,
             random_rotation.expand, random_rotation.center, random_rotation.fill);
  const lf::RandomAffine random_affine(30, {0.1, 0.2}, {0.8, 1.2}, 5, bilinear, 7, lf::Point{1, 2});
  check_step(random_affine, random_affine.degrees, random_affine.translate, random_affine.scale,
             random_affine.shear, random_affine.interpolation, random_affine.fill,
             random_affine.center, random_affine.version);
  const lf::RandomPerspective random_perspective(0.3, 0.2, bilinear, 7);
  check_step(random_perspective, random_perspective.distortion_scale, random_perspective.p,
             random_perspective.interpolation, random_perspective.fill);
  const lf::Pad pad(0, 7, lf::PaddingMode::edge);
  check_step(pad, pad.padding, pad.fill, pad.padding_mode);
  const lf::RandomResize random_resize(20, 21, bilinear);
  check_step(random_resize, random_resize.min_size, random_resize.max_size,
             random_resize.interpolation);
  const lf::RandomShortestSize random_shortest_size(20, 99, bilinear);
  check_step(random_shortest_size, random_shortest_size.min_size, random_shortest_size.max_size,
             random_shortest_size.interpolation);
  const lf::RandomErasing random_erasing(0.2, {0.1, 0.2}, {0.5, 2}, 7);
  check_step(random_erasing, random_erasing.p, random_erasing.scale, random_erasing.ratio,
             random_erasing.value);
  const lf::TimmRandomErasing timm_random_erasing(0.2, lf::ErasingMode::constant);
  check_step(timm_random_erasing, timm_random_erasing.probability, timm_random_erasing.min_area,
             timm_random_erasing.max_area, timm_random_erasing.min_aspect,
             timm_random_erasing.max_aspect, timm_random_erasing.mode,
             timm_random_erasing.min_count, timm_random_erasing.max_count);
  const lf::Compose compose(steps);
  check_step(compose, compose.transforms);
  const lf::RandomApply random_apply(steps, 0.2);
  check_step(random_apply, random_apply.transforms, random_apply.p);
  const lf::RandomChoice random_choice(steps, {1, 2});
  check_step(random_choice, random_choice.transforms, random_choice.p);
  const lf::RandomOrder random_order(steps);
  check_step(random_order, random_order.transforms);
  const lf::AutoAugment auto_augment(lf::AutoAugmentPolicy::imagenet, bilinear, 7);
  check_step(auto_augment, auto_augment.policy, auto_augment.interpolation, auto_augment.fill,
             auto_augment.version);
  const lf::RandAugment rand_augment(2, 9, 31, bilinear, 7);
  check_step(rand_augment, rand_augment.num_ops, rand_augment.magnitude,
             rand_augment.num_magnitude_bins, rand_augment.interpolation, rand_augment.fill,
             rand_augment.version);
  const lf::TrivialAugmentWide trivial_augment_wide(31, bilinear, 7);
  check_step(trivial_augment_wide, trivial_augment_wide.num_magnitude_bins,
             trivial_augment_wide.interpolation, trivial_augment_wide.fill,
             trivial_augment_wide.version);
  const lf::TimmAugment timm_augment("rand", bilinear);
  check_step(timm_augment, timm_augment.config, timm_augment.interpolation,
             timm_augment.interpolation_choices, timm_augment.fill, timm_augment.translate_pct);
  const lf::TimmAugmentOp timm_augment_op("Rotate", 0.2, 9);
  check_step(timm_augment_op, timm_augment_op.name, timm_augment_op.prob, timm_augment_op.magnitude,
             timm_augment_op.magnitude_std, timm_augment_op.magnitude_uniform,
             timm_augment_op.magnitude_max, timm_augment_op.translate_const,
             timm_augment_op.translate_pct, timm_augment_op.interpolation,
             timm_augment_op.interpolation_choices, timm_augment_op.fill);
  const lf::TimmRandAugment timm_rand_augment(steps, 2, {1, 2});
  check_step(timm_rand_augment, timm_rand_augment.ops, timm_rand_augment.num_layers,
             timm_rand_augment.choice_weights);
}

TEST_CASE("the options of the steps that augment") {
  CHECK(lf::Numbers().empty());
  CHECK(lf::Numbers(0.5)[0] == 0.5);
  CHECK(lf::Numbers(lf::Range{1, 2}).size() == 2);
  CHECK(*lf::Numbers({3, 4, 5}).begin() == 3);
  CHECK(lf::Numbers(std::vector<double>{6, 7}).end()[-1] == 7);
  CHECK(lf::Numbers(lf::Span<const double>()).empty());
  CHECK(lf::ColorJitter({0.6, 1.4}).brightness.size() == 2);
  CHECK(lf::GaussianBlur({3, 5}).kernel_size[1] == 5);
  CHECK(lf::PillowGaussianBlur({0.1, 0.5}).p == 1);
  CHECK(lf::RandomAffine({-5, 9}).degrees[1] == 9);
  CHECK(lf::RandomRotation({-5, 9}).degrees[1] == 9);
  CHECK(lf::RandomShortestSize({30, 33}).min_size.size() == 2);
  CHECK(lf::Pad({1, 2}).padding.bottom == 2);
  CHECK(lf::Pad({1, 2, 3, 4}).padding.bottom == 4);

  CHECK(described(lf::TimmRandomErasing(1, lf::ErasingMode::rand)) !=
        described(lf::TimmRandomErasing(1, lf::ErasingMode::pixel)));
  lf::AutoAugment first(lf::AutoAugmentPolicy::cifar10);
  CHECK(lf::Pipeline{first}.fingerprint() !=
        lf::Pipeline{lf::AutoAugment(lf::AutoAugmentPolicy::svhn)}.fingerprint());
  CHECK(first.version == lf::Torchvision::v1);
  first.version = lf::Torchvision::v2;
  check_step(first);
}

TEST_CASE("a plan's ops, and the time that they take") {
  const lf::Pipeline pipeline{lf::Pad(1, 7), lf::RandomRotation({9, 9}, lf::Filter::bicubic)};
  const std::uint8_t pixel = 0;
  lf::Image result({3, 3}, 1);
  lf::Workspace workspace;
  const std::vector<lf::DrawnOp> ops =
      pipeline.run({&pixel, {1, 1}, 1}, lf::Rng(0), workspace, result).ops();
  REQUIRE(ops.size() == 2);
  CHECK((ops[0].name == "pad"));
  CHECK((ops[0].input == lf::Size{1, 1}));
  CHECK((ops[0].output == lf::Size{3, 3}));
  CHECK(ops[0].fill.levels[0] == 7);
  CHECK(ops[0].padding_mode == lf::PaddingMode::constant);
  CHECK(ops[1].step == 1);
  CHECK(ops[1].value_count == 2);
  CHECK(ops[1].values[0] == 9);
  CHECK(ops[1].interpolation == lf::Filter::bicubic);
  CHECK(workspace.stage_seconds().augment > 0);
  CHECK(lf::Report().bottleneck != lf::Bottleneck::augment);
}
