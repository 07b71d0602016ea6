// Several outputs from one decode. tests/python/test_views.py holds them against torchvision.
#include <doctest/doctest.h>

#include <deque>
#include <set>

#include "pipeline/cases.hpp"
#include "support/jpeg.hpp"
#include "support/outcome.hpp"

namespace {

namespace lf = lanefeed;
using cases::Output;
using lf::Pipeline;
using Steps = std::vector<lf::Step>;

Pipeline with_views(Steps shared, std::vector<Steps> views,
                    const lf::PipelineOptions& options = {}) {
  shared.emplace_back(lf::Views(std::move(views)));
  return Pipeline(shared, options);
}

// A slot for each view of one sample.
struct Outputs {
  Outputs(const Pipeline& pipeline, lf::Size source, lf::Rng rng) {
    for (std::size_t i = 0; i < pipeline.view_count(); ++i) {
      const Pipeline view = pipeline.view(i);
      each.emplace_back(view, view.plan(source, rng).output_size(), view.output_channels());
      slots.push_back(each.back().slot);
    }
  }

  std::deque<Output> each;
  std::vector<lf::AnyTensorView> slots;
};

template <class Source>
void check_as_alone(const Pipeline& pipeline, const Source& source, lf::Size size, lf::Rng rng,
                    lf::Workspace& workspace) {
  const Outputs together(pipeline, size, rng);
  const Outputs alone(pipeline, size, rng);
  CHECK((pipeline.run_views(source, rng, workspace, together.slots) == size));
  for (std::size_t i = 0; i < pipeline.view_count(); ++i) {
    pipeline.view(i).run(source, rng, workspace, alone.slots[i]);
    CHECK_MESSAGE(together.each[i].bytes == alone.each[i].bytes, pipeline.view(i).describe());
  }
}

TEST_CASE("views that run together have the bytes that each has alone") {
  const lf::Size size{53, 41};
  const lf::Image images[] = {cases::noise(size, 3), cases::noise(size, 1)};
  const support::ByteVector files[] = {support::encode_jpeg(images[0].view()),
                                       support::encode_jpeg(images[1].view())};
  lf::RandomCrop padded(30);
  padded.padding = lf::Padding(25);
  const std::vector<Steps> views = {
      {lf::RandomResizedCrop(9), lf::ColorJitter(0.4, 0.4, 0.2, 0.1),
       lf::Normalize({0.5F}, {0.5F})},
      {lf::RandomCrop(5), lf::RandomInvert(), lf::RandomVerticalFlip()},
      {cases::stamp(), lf::RandomCrop(7)},
      {lf::GaussianBlur(5), lf::RandomCrop(6), lf::Grayscale()}};
  const std::vector<Steps> windows = {views[1], views[1], {lf::RandomCrop(3), lf::Pad(2)}};
  const std::vector<Steps> starts = {{},
                                     {lf::RandomCrop(30), lf::RandomHorizontalFlip()},
                                     {lf::RandomHorizontalFlip(), lf::Resize(24)},
                                     {padded},
                                     {lf::RandomRotation(30), lf::RandomErasing(1)},
                                     {lf::PillowGaussianBlur(), lf::RandomAutocontrast()},
                                     {lf::Grayscale(), cases::transpose()}};
  lf::Workspace workspace;
  int sample = 0;
  const auto check = [&](const Pipeline& pipeline) {
    for (int i = 0; i < 2; ++i) {
      check_as_alone(pipeline, lf::Bytes(files[i]), size, lf::Rng(++sample), workspace);
      check_as_alone(pipeline, images[i].view(), size, lf::Rng(++sample), workspace);
    }
  };
  for (const Steps& shared : starts) {
    check(with_views(shared, views));
    check(with_views(shared, windows));
  }
  check(with_views({}, {views[0]}));
  check(with_views({lf::Resize(16), lf::Normalize::imagenet(), lf::RandomErasing(1)},
                   {{}, {lf::RandomHorizontalFlip(1), lf::RandomErasing(1)}}));
}

TEST_CASE("views of a scaled JPEG share the scale that suits them all") {
  const lf::Size size{160, 128};
  const support::ByteVector file = support::make_jpeg(size);
  lf::PipelineOptions scaled;
  scaled.decode.scaled_jpeg = true;
  lf::Workspace workspace;
  const Steps half = {lf::RandomCrop(64), lf::RandomHorizontalFlip(), lf::Resize(30)};
  const Steps eighth = {lf::Resize(8)};
  const std::vector<Steps> crops = {{lf::RandomCrop(9)}, {lf::RandomCrop(5)}};
  for (const Pipeline& pipeline :
       {with_views({}, {half, half}, scaled), with_views(half, crops, scaled),
        with_views({}, crops, scaled)}) {
    check_as_alone(pipeline, lf::Bytes(file), size, lf::Rng(1), workspace);
  }
  const auto first = [&](const Steps& other, const lf::PipelineOptions& options) {
    const Pipeline pipeline = with_views({}, {half, other}, options);
    const Outputs outputs(pipeline, size, lf::Rng(2));
    pipeline.run_views(file, lf::Rng(2), workspace, outputs.slots);
    return outputs.each[0].bytes;
  };
  CHECK(first(eighth, scaled) == first(half, scaled));
  CHECK(first(eighth, scaled) != first(eighth, {}));
  CHECK(first(crops[0], scaled) == first(crops[0], {}));
}

TEST_CASE("the steps before Views are drawn and run once, and each view draws for itself") {
  int calls = 0;
  const lf::Lambda count("count", [&](cases::Pixels /*image*/, lf::Rng /*rng*/) { ++calls; });
  const Steps shared = {lf::RandomCrop(500), count};
  const Pipeline pipeline = with_views(shared, std::vector<Steps>(8, {lf::RandomCrop(2)}));
  const lf::Size size{900, 800};
  const lf::Rect first = Pipeline(shared).plan(size, lf::Rng(3)).draws()[0].crop;
  std::set<std::pair<int, int>> corners;
  for (std::size_t i = 0; i < 8; ++i) {
    const lf::Plan plan = pipeline.view(i).plan(size, lf::Rng(3));
    REQUIRE(plan.draws().size() == 3);
    CHECK((plan.draws()[0].crop == first));
    corners.emplace(plan.draws()[2].crop.x, plan.draws()[2].crop.y);
  }
  CHECK(corners.size() == 8);

  const Pipeline small = with_views({count}, {{}, {}, {}});
  lf::Workspace workspace;
  small.run_views(cases::noise({4, 4}, 3).view(), lf::Rng(0), workspace,
                  Outputs(small, {4, 4}, lf::Rng(0)).slots);
  CHECK(calls == 1);
}

TEST_CASE("the fingerprint tells where each view's steps begin and end") {
  const lf::RandomHorizontalFlip flip;
  const Pipeline two = with_views({}, {{flip}, {flip}});
  support::check_has(two.describe(), "Views(View(RandomHorizontalFlip(p=0.5), times=2))");
  std::set<std::uint64_t> prints;
  for (const Pipeline& pipeline :
       {Pipeline{flip}, with_views({}, {Steps{flip}}), with_views({flip}, {Steps()}), two,
        with_views({}, {{flip, flip}, {}}), two.view(1), with_views({flip}, {{}, {}}).view(1)}) {
    CHECK(prints.insert(pipeline.fingerprint()).second);
  }
}

TEST_CASE("Views says what it cannot do") {
  const lf::Views pair({{lf::RandomCrop(4)}, {lf::RandomCrop(9)}});
  CHECK_REFUSED(with_views({}, {}), "0 views: it takes 1 to 64");
  CHECK_REFUSED(with_views({}, std::vector<Steps>(65)), "65 views");
  CHECK_REFUSED((Pipeline{pair, lf::Normalize()}), "must be the last step");
  CHECK_REFUSED(Pipeline{lf::RandomApply({pair})}, "RandomApply cannot hold Views");
  CHECK_REFUSED(with_views({}, {{}, {pair}}), "cannot hold another");
  CHECK_REFUSED(with_views({lf::Normalize()}, {{}, {lf::Resize(4)}}), "view 1: Resize follows");

  const Pipeline pipeline{pair};
  const lf::Image image = cases::noise({8, 8}, 3);
  Outputs outputs(pipeline, {9, 9}, lf::Rng(0));
  lf::Workspace workspace;
  const auto run = [&] { pipeline.run_views(image.view(), lf::Rng(0), workspace, outputs.slots); };
  CHECK_REFUSED(run(), "view 1: RandomCrop");
  std::swap(outputs.slots[0], outputs.slots[1]);
  CHECK_REFUSED(run(), "view 0: the pipeline makes 4x4");
  outputs.slots.pop_back();
  CHECK_REFUSED(run(), "each of 2 views, but got 1");
  CHECK_REFUSED(pipeline.plan({9, 9}, lf::Rng(0)), "has 2 views");
  CHECK_REFUSED(pipeline.view(2), "no view 2");
}

}  // namespace
