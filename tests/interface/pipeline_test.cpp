// A program written against the released decoder and pipeline. As with kernels_test.cpp, add to it
// and change nothing in it.
#include <doctest/doctest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <lanefeed/lanefeed.hpp>

#include "support/jpeg.hpp"

namespace lf = lanefeed;

namespace {

using View = lf::ImageView<const std::uint8_t>;
using Pixels = lf::ImageView<std::uint8_t>;

// A format whose three bytes are one pixel.
class OnePixel : public lf::CustomDecoder {
  std::optional<lf::Size> read_size(lf::Bytes bytes) const override {
    return bytes.size() == 3 ? std::optional(lf::Size{1, 1}) : std::nullopt;
  }
  void decode(lf::Bytes bytes, Pixels rgb) const override {
    for (int c = 0; c < 3; ++c) rgb.data()[c] = bytes[c];
  }
};

lf::Size size_after(const lf::Step& step) {
  return lf::Pipeline{step}.plan({40, 20}, lf::Rng(0)).output_size();
}

}  // namespace

TEST_CASE("decoding") {
  const auto jpeg = support::make_jpeg({160, 120});
  const lf::Image expected = support::decode_with_libjpeg(jpeg);
  CHECK(support::same_pixels(lf::decode(jpeg), expected));

  lf::DecodeOptions options;
  CHECK((options.color == lf::Color::rgb && !options.exif_orientation && !options.scaled_jpeg));
  CHECK((!options.accept_truncated && options.max_pixels == 178'956'970));
  CHECK((options.max_file_bytes == 1 << 29 && options.max_scans == 100));
  options.index = std::make_shared<lf::SeekIndex>(lf::SeekIndex::default_max_bytes);
  lf::Decoder decoder;
  const lf::ImageInfo info = decoder.open(jpeg, options);
  CHECK((info.size == lf::Size{160, 120} && info.channels == 3));
  CHECK(std::string(decoder.info().format) == "JPEG");
  lf::Image image(info.size, 3);
  decoder.decode(image);
  decoder.open(jpeg, options);
  decoder.decode({8, 8, 4, 4}, lf::crop(image, {8, 8, 4, 4}));
  CHECK(support::same_pixels(image, expected));

  const lf::SeekIndexStats stats = options.index->stats();
  CHECK((stats.hits == 1 && stats.misses == 1 && stats.hit_rate() == 0.5 && stats.damaged == 0));
  CHECK((stats.images == 1 && stats.bytes > 0 && !stats.full));

  CHECK((options.color != lf::Color::index));
  options.color = lf::Color::gray;
  options.custom_decoders.push_back(std::make_shared<OnePixel>());
  CHECK(!options.custom_decoders[0]->read_size(jpeg));
  CHECK(*lf::decode(lf::as_bytes(std::string("aaa")), options).view().data() == 'a');
}

TEST_CASE("the steps keep their arguments, members and defaults") {
  const lf::Resize resize(10, lf::Filter::bicubic, 16);
  CHECK((!resize.size && resize.shorter_side == 10 && resize.max_size == 16));
  CHECK((resize.interpolation == lf::Filter::bicubic && size_after(resize) == lf::Size{16, 8}));
  CHECK(size_after(lf::Resize(lf::Size{3, 5}, lf::Filter::box)) == lf::Size{3, 5});

  const lf::CenterCrop center(7);
  CHECK((center.fill.levels[0] == 0 && center.padding_mode == lf::PaddingMode::constant));
  CHECK((center.size == lf::Size{7, 7} && size_after(lf::CenterCrop({3, 5})) == lf::Size{3, 5}));

  const lf::RandomCrop crop({50, 5}, lf::Padding(1, 2, 3, 4), true, lf::Fill(1, 2, 3),
                            lf::PaddingMode::edge);
  CHECK((crop.padding.left == 1 && crop.padding.top == 2 && crop.padding.right == 3));
  CHECK((crop.padding.bottom == 4 && crop.pad_if_needed && crop.fill.levels[2] == 3));
  CHECK(size_after(crop) == lf::Size{50, 5});
  CHECK(size_after(lf::RandomCrop({3, 5})) == lf::Size{3, 5});
  CHECK(lf::ResizeKeepRatio({3, 5}).size == lf::Size{3, 5});
  for (const auto mode : {lf::PaddingMode::reflect, lf::PaddingMode::symmetric}) {
    CHECK(size_after(lf::RandomCrop(22, {0, 1}, false, 9, mode)) == lf::Size{22, 22});
  }

  lf::RandomResizedCrop random(6);
  CHECK((random.scale.low == 0.08 && random.scale.high == 1 && random.ratio.low == 0.75));
  random.interpolation_choices = {lf::Filter::box};
  CHECK(lf::Pipeline{random}.plan({9, 9}, lf::Rng(0)).draws()[0].interpolation == lf::Filter::box);
  CHECK(size_after(lf::RandomResizedCrop({3, 5}, lf::Range{0.5, 1}, {1, 2}, lf::Filter::box)) ==
        lf::Size{3, 5});

  const lf::ResizeKeepRatio keep(10, 1.0, lf::Filter::box);
  CHECK((keep.longest == 1 && keep.random_scale_prob == 0 && keep.random_scale_range.low == 0.85));
  CHECK((!keep.random_scale_area && keep.random_aspect_prob == 0));
  CHECK((keep.random_aspect_range.high == 1.11 && size_after(keep) == lf::Size{10, 5}));

  CHECK((lf::TrimBorder(2).border_size == 2 && size_after(lf::TrimBorder(2)) == lf::Size{36, 16}));
  CHECK((lf::RandomHorizontalFlip().p == 0.5 && lf::RandomVerticalFlip(1).p == 1));
  static_assert(lf::max_steps >= 32);

  const lf::Lambda::InPlace change = [](Pixels /*image*/, lf::Rng /*rng*/) {};
  const lf::Lambda::Transform transform = [](View /*input*/, Pixels /*output*/, lf::Rng /*rng*/) {};
  const lf::Lambda::OutputSize turned = [](lf::Size input, lf::Rng /*rng*/) {
    return lf::Size{input.height, input.width};
  };
  CHECK(size_after(lf::Lambda("change", change)) == lf::Size{40, 20});
  CHECK(size_after(lf::Lambda("fixed", lf::Size{3, 5}, transform)) == lf::Size{3, 5});
  CHECK(size_after(lf::Lambda("turn", turned, transform)) == lf::Size{20, 40});
}

TEST_CASE("pipelines and plans") {
  lf::PipelineOptions options;
  CHECK((options.pillow == lf::Pillow::v13 && options.channel_order == lf::ChannelOrder::rgb));
  options.decode.max_scans = 50;
  const std::vector<lf::Step> steps = {lf::CenterCrop({8, 4}), lf::RandomVerticalFlip(1)};
  const lf::Pipeline pipeline(steps, options);
  CHECK((pipeline.output_size() == lf::Size{8, 4} && pipeline.output_channels() == 3));
  CHECK((!pipeline.normalizes() && lf::Pipeline{lf::Normalize()}.normalizes()));
  CHECK(pipeline.options().decode.max_scans == 50);
  CHECK(pipeline.describe().find("CenterCrop") != std::string::npos);
  CHECK(pipeline.fingerprint() != lf::Pipeline().fingerprint());

  const lf::Plan plan = pipeline.plan({40, 20}, lf::Rng(0));
  CHECK((plan.source_size() == lf::Size{40, 20} && plan.source_window() == lf::Rect{16, 8, 8, 4}));
  const lf::Draw draw = plan.draws()[1];
  CHECK((draw.input == draw.output && draw.crop.x == 0 && draw.flip == lf::Flip::vertical));
  CHECK((plan.map(lf::Point{17, 9}).y == 3 && plan.map(lf::Box{17, 9, 18, 10}).top == 2));

  const auto jpeg = support::make_jpeg({40, 20});
  const lf::Image whole = support::decode_with_libjpeg(jpeg);
  lf::Image expected({8, 4}, 3);
  lf::flip(lf::crop(whole, {16, 8, 8, 4}), expected, lf::Flip::vertical);
  lf::Workspace workspace;
  std::vector<lf::Image> results;
  const auto result = [&]() -> lf::Image& { return results.emplace_back(plan.output_size(), 3); };
  plan.run(lf::crop(whole, plan.source_window()), workspace, result());
  plan.run(jpeg, workspace, result());
  pipeline.run(whole, lf::Rng(0), workspace, result());
  CHECK(pipeline.run(jpeg, lf::Rng(0), workspace, result()).draws().size() == 2);
  for (const lf::Image& image : results) CHECK(support::same_pixels(image, expected));

  const lf::StageSeconds seconds = workspace.stage_seconds();
  CHECK((seconds.source == 0 && seconds.lambda == 0 && seconds.decode > 0));
  CHECK(seconds.total() == seconds.decode + seconds.resize + seconds.collate);
  CHECK(workspace.capacity_bytes() > 0);
  workspace.release();
  CHECK(workspace.capacity_bytes() == 0);
}
