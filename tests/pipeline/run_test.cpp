// Running pipelines on decoded images.
#include <doctest/doctest.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "lanefeed/kernels.hpp"
#include "pipeline/cases.hpp"
#include "support/bytes.hpp"
#include "support/each_isa.hpp"
#include "support/outcome.hpp"

namespace {

namespace lf = lanefeed;
using cases::noise;
using cases::Output;
using lf::Pipeline;
using lf::Size;
using support::ByteVector;

ByteVector run(const Pipeline& pipeline, cases::ConstPixels image, lf::Rng rng = lf::Rng(0)) {
  lf::Workspace workspace;
  const Output output(pipeline, pipeline.plan(image.size(), rng).output_size(), image.channels());
  pipeline.run(image, rng, workspace, output.slot);
  return output.bytes;
}

TEST_CASE("any order of steps gives torchvision's bytes, from just the source window") {
  std::ifstream digests(LANEFEED_TEST_SOURCE_DIR "/pipeline/torchvision_digests.txt");
  lf::Workspace workspace;
  int count = 0;
  std::uint32_t expected = 0;
  for (std::string line; digests >> std::hex >> expected && std::getline(digests, line); ++count) {
    INFO(line);
    const cases::Case job(line);
    const lf::Image image = job.image();
    const lf::Plan plan = job.pipeline.plan(job.size, job.rng);
    lf::Image window(plan.source_window().size(), job.channels);
    lf::flip(lf::crop(image, plan.source_window()), window, lf::Flip::none);
    const Output output(job.pipeline, plan.output_size(), job.output_channels);
    support::on_each_isa([&] {
      std::memset(output.slot.data(), 0, output.bytes.size());
      plan.run(window, workspace, output.slot);
      CHECK(support::crc32(output.bytes) == expected);
    });

    // The whole image this time, which also shows that the source is left alone.
    const Output again(job.pipeline, plan.output_size(), job.output_channels);
    job.pipeline.run(image, job.rng, workspace, again.slot);
    CHECK((again.bytes == output.bytes));
    CHECK(support::same_pixels(image.view(), job.image().view()));
  }
  CHECK(count > 350);
}

TEST_CASE("a crop larger than the image by an odd amount has the odd zero last") {
  const std::uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
  const cases::ConstPixels image(pixels, {2, 3}, 1);
  CHECK(run({lf::CenterCrop({5, 4})}, image) ==
        ByteVector{0, 1, 2, 0, 0, 0, 3, 4, 0, 0, 0, 5, 6, 0, 0, 0, 0, 0, 0, 0});
  CHECK(run({lf::CenterCrop({3, 1})}, image) == ByteVector{3, 4, 0});
}

TEST_CASE("RandomResizedCrop fills its slot from 1x1 and from 1000x10") {
  for (const Size size : {Size{1, 1}, Size{1000, 10}}) {
    const ByteVector flat(static_cast<std::size_t>(size.width * size.height), 77);
    CHECK((run({lf::RandomResizedCrop(24)}, {flat.data(), size, 1}) == ByteVector(576, 77)));
  }
}

TEST_CASE("every element type, layout and channel order is offered") {
  const lf::Image image = noise({9, 7}, 3);
  lf::Workspace workspace;
  lf::PipelineOptions options;
  options.channel_order = lf::ChannelOrder::bgr;
  const lf::Normalize normalize = lf::Normalize::imagenet();
  const Pipeline pipeline({lf::CenterCrop(5), normalize, lf::RandomVerticalFlip(1)}, options);
  for (const lf::DType dtype : {lf::DType::float32, lf::DType::float16, lf::DType::bfloat16}) {
    for (const lf::Layout layout : {lf::Layout::nchw, lf::Layout::nhwc}) {
      ByteVector got(75 * lf::element_bytes(dtype));
      ByteVector expected = got;
      pipeline.run(image.view(), lf::Rng(0), workspace, {got.data(), dtype, layout, {5, 5}, 3});
      lf::collate(lf::crop(image, {2, 1, 5, 5}), {expected.data(), dtype, layout, {5, 5}, 3},
                  normalize, {lf::Flip::vertical, lf::ChannelOrder::bgr});
      CHECK(got == expected);
    }
  }
}

TEST_CASE("a plan runs into an HWC image of any size") {
  const lf::Image image = noise({40, 30}, 3);
  const lf::Plan plan = Pipeline{lf::Resize(15)}.plan(image.size(), lf::Rng(0));
  lf::Image got(plan.output_size(), 3);
  lf::Workspace workspace;
  plan.run(image, workspace,
           lf::TensorView<std::uint8_t, lf::Layout::nhwc>(got.view().data(), got.size(), 3));
  lf::Image expected({20, 15}, 3);
  lf::Resizer()(image, expected);
  CHECK(support::same_pixels(got.view(), expected.view()));
}

TEST_CASE("a label follows its pixel") {
  const Pipeline pipeline{lf::RandomCrop(12, 2), lf::RandomHorizontalFlip(),
                          lf::Resize(36, lf::Filter::nearest), lf::RandomVerticalFlip()};
  ByteVector pixels(144);
  pixels[4 * 12 + 7] = 1;
  for (int position = 0; position < 20; ++position) {
    const lf::Rng rng(0, 0, position);
    const ByteVector output = run(pipeline, {pixels.data(), {12, 12}, 1}, rng);
    const auto first = std::find(output.begin(), output.end(), 1) - output.begin();
    const lf::Box box = pipeline.plan({12, 12}, rng).map(lf::Box{7, 4, 8, 5});
    CHECK(box.top * 36 + box.left == static_cast<float>(first));
  }
}

TEST_CASE("each Lambda has its own draws, the same for its size and its pixels") {
  std::vector<std::uint64_t> draws;
  const lf::Lambda note("note", [&](cases::Pixels, lf::Rng rng) { draws.push_back(rng.bits()); });
  const auto side = [](lf::Rng rng) { return 1 + static_cast<int>(rng.below(200)); };
  const lf::Lambda strip(
      "strip",
      [&](Size, lf::Rng rng) {
        return Size{side(rng), 1};
      },
      [&](cases::ConstPixels, cases::Pixels out, lf::Rng rng) {
        std::fill_n(out.data(), out.width(), side(rng));
      });
  const lf::Image image = noise({3, 3}, 1);
  for (const int position : {0, 1, 0}) {
    const ByteVector output = run({note, note, strip}, image, lf::Rng(0, 0, position));
    CHECK(output.size() == output.back());
  }
  REQUIRE(draws.size() == 6);
  CHECK(draws[0] != draws[1]);
  CHECK(draws[0] != draws[2]);
  CHECK(draws[0] == draws[4]);
}

TEST_CASE("a Lambda of fixed size fixes the output's") {
  const Pipeline pipeline{lf::Lambda(
      "first", Size{1, 1},
      [](cases::ConstPixels in, cases::Pixels out, lf::Rng) { out.data()[0] = in.data()[0]; })};
  CHECK(pipeline.output_size() == Size{1, 1});
  const lf::Image image = noise({5, 4}, 1, 3);
  CHECK(run(pipeline, image) == ByteVector{image.view().data()[0]});
}

TEST_CASE("a workspace survives an exception, a release and a move") {
  const lf::Image image = noise({50, 40}, 3);
  const Pipeline good{lf::RandomResizedCrop(16), lf::RandomHorizontalFlip(1)};
  const Pipeline bad{lf::RandomVerticalFlip(1), lf::Lambda("throws", [](cases::Pixels, lf::Rng) {
                       throw std::domain_error("the caller's own");
                     })};
  lf::Workspace workspace;
  const auto check_good = [&](lf::Workspace& used) {
    const Output output(good, {16, 16}, 3);
    good.run(image, lf::Rng(0), used, output.slot);
    CHECK((output.bytes == run(good, image)));
  };
  CHECK(workspace.capacity_bytes() == 0);
  CHECK_THROWS_AS(bad.run(image, lf::Rng(0), workspace, Output(bad, {50, 40}, 3).slot),
                  std::domain_error);
  check_good(workspace);
  CHECK(workspace.capacity_bytes() >= 50 * 40 * 3);
  workspace.release();
  CHECK(workspace.capacity_bytes() == 0);
  check_good(workspace);
  lf::Workspace other = std::move(workspace);
  check_good(other);
  check_good(workspace);  // NOLINT(bugprone-use-after-move): which is promised to work
}

TEST_CASE("threads share a pipeline") {
  const lf::Image image = noise({50, 40}, 3);
  const Pipeline pipeline{lf::RandomResizedCrop(16), lf::RandomHorizontalFlip()};
  ByteVector results[4];
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] { results[i] = run(pipeline, image, lf::Rng(i)); });
  }
  for (std::thread& thread : threads) thread.join();
  for (int i = 0; i < 4; ++i) CHECK((results[i] == run(pipeline, image, lf::Rng(i))));
}

TEST_CASE("a workspace that is in use refuses a second run, and works again afterwards") {
  const lf::Image image = noise({4, 4}, 3);
  lf::Image result({4, 4}, 3);
  lf::Workspace workspace;
  const auto run_plain = [&] { Pipeline().run(image, lf::Rng(0), workspace, result); };
  const Pipeline meanwhile{lf::Lambda("meanwhile", [&](lf::ImageView<std::uint8_t>, lf::Rng) {
    std::thread([&] { CHECK_REFUSED(run_plain(), "this Workspace is in use"); }).join();
    throw lf::DataError("stopped");
  })};
  CHECK_THROWS_AS(meanwhile.run(image, lf::Rng(0), workspace, result), lf::DataError);
  run_plain();
  CHECK(std::memcmp(result.data(), image.data(), 48) == 0);
}

TEST_CASE("a wrong slot or window is refused by name") {
  const lf::Image image = noise({12, 10}, 3);
  const lf::Image grey = noise({12, 10}, 1);
  const Pipeline pipeline{lf::CenterCrop(4)};
  const lf::Rng rng(0);
  lf::Workspace workspace;
  const Output good(pipeline, {4, 4}, 3);
  CHECK_REFUSED(pipeline.run(image, rng, workspace, Output(pipeline, {4, 5}, 3).slot),
                "makes 4x4 of this 12x10 image, but the slot is 4x5");
  CHECK_REFUSED(pipeline.run(image, rng, workspace, Output(pipeline, {4, 4}, 1).slot),
                "the image has 3 channels, but the slot has 1");
  CHECK_REFUSED(pipeline.run(lf::Image().view(), rng, workspace, good.slot), "size 0x0");
  CHECK_REFUSED(pipeline.plan({12, 10}, rng).run(image, workspace, good.slot),
                "reads 4x4 at (4, 3), but got 12x10");
  const Pipeline floats{lf::CenterCrop(4), lf::Normalize::imagenet()};
  CHECK_REFUSED(floats.run(image, rng, workspace, good.slot), "the slot is uint8");
  const Pipeline red{lf::RandomCrop(4, 1, false, {255, 0, 0})};
  CHECK_REFUSED(red.run(grey, rng, workspace, Output(red, {4, 4}, 1).slot), "the output is grey");
}

}  // namespace
