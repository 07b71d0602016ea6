// Geometry, draws and argument checks: everything that needs no pixels.
#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <limits>
#include <map>
#include <set>

#include "pipeline/cases.hpp"
#include "support/outcome.hpp"

namespace {

namespace lf = lanefeed;
using lf::Pipeline;
using lf::Rect;
using lf::Size;

lf::Draw draw_of(const lf::Step& step, Size image, std::uint64_t position = 0) {
  const lf::Plan plan = Pipeline{step}.plan(image, lf::Rng(1, 0, position));
  return plan.draws()[0];
}

Pipeline train() { return {lf::RandomResizedCrop(224), lf::RandomHorizontalFlip()}; }

TEST_CASE("CenterCrop rounds halves to even") {
  const int expected[] = {0, 0, 1, 2, 2, 2, 3, 4};
  for (int spare = 0; spare < 8; ++spare) {
    CHECK(draw_of(lf::CenterCrop(10), {10 + spare, 10}).crop == Rect{expected[spare], 0, 10, 10});
    CHECK(draw_of(lf::CenterCrop(10), {10, 10 + spare}).crop == Rect{0, expected[spare], 10, 10});
  }
}

TEST_CASE("Resize truncates the long side, and keeps it within max_size") {
  CHECK(draw_of(lf::Resize(256), {640, 427}).output == Size{383, 256});
  CHECK(draw_of(lf::Resize(256), {427, 640}).output == Size{256, 383});
  CHECK(draw_of(lf::Resize(256, lf::Filter::bilinear, 300), {640, 427}).output == Size{300, 200});
  CHECK(draw_of(lf::Resize(256, lf::Filter::bilinear, 383), {640, 427}).output == Size{383, 256});
}

TEST_CASE("ResizeKeepRatio rounds both sides, and varies them only within its ranges") {
  CHECK(draw_of(lf::ResizeKeepRatio(256), {640, 427}).output == Size{384, 256});
  CHECK(draw_of(lf::ResizeKeepRatio(256, 1), {640, 427}).output == Size{256, 171});
  CHECK(draw_of(lf::ResizeKeepRatio(Size{300, 100}), {640, 427}).output == Size{300, 200});
  CHECK(!Pipeline{lf::ResizeKeepRatio(256)}.output_size());
  CHECK(Pipeline{lf::CenterCrop(9), lf::ResizeKeepRatio(5)}.output_size() == Size{5, 5});

  lf::ResizeKeepRatio varied(1000);
  varied.random_scale_prob = 0.5;
  varied.random_scale_range = {0.25, 0.25};
  varied.random_scale_area = true;
  varied.random_aspect_prob = 0.5;
  varied.random_aspect_range = {4, 4};
  std::set<std::pair<int, int>> sizes;
  for (std::uint64_t position = 0; position < 50; ++position) {
    const Size size = draw_of(varied, {30, 30}, position).output;
    sizes.emplace(size.width, size.height);
  }
  CHECK(sizes == decltype(sizes){{1000, 1000}, {2000, 2000}, {2000, 500}, {4000, 1000}});
  CHECK_REFUSED(draw_of(lf::ResizeKeepRatio(8, 1), {1000, 1}), "gives 8x0");
  CHECK_REFUSED(Pipeline{lf::ResizeKeepRatio(8, 2)}, "longest 2");
}

TEST_CASE("TrimBorder takes as much off each side") {
  CHECK(draw_of(lf::TrimBorder(3), {20, 7}).crop == Rect{3, 3, 14, 1});
  CHECK_REFUSED(draw_of(lf::TrimBorder(3), {20, 6}), "leaves nothing");
  CHECK_REFUSED(Pipeline{lf::TrimBorder(-1)}, "border_size -1");
}

TEST_CASE("a choice of filters is drawn for each sample, and moves no crop") {
  const lf::RandomResizedCrop plain(224);
  lf::RandomResizedCrop either = plain;
  either.interpolation_choices = {lf::Filter::box, lf::Filter::bicubic};
  std::map<lf::Filter, int> counts;
  for (std::uint64_t position = 0; position < 200; ++position) {
    const lf::Draw draw = draw_of(either, {500, 375}, position);
    ++counts[draw.interpolation];
    CHECK(draw.crop == draw_of(plain, {500, 375}, position).crop);
  }
  CHECK(counts.size() == 2);
  CHECK(std::abs(counts[lf::Filter::box] - 100) < 30);
  CHECK(Pipeline{either}.fingerprint() != Pipeline{plain}.fingerprint());
}

TEST_CASE("RandomResizedCrop falls back to the middle, with each side at least 1") {
  const lf::RandomResizedCrop wide(224, {4, 5}, {50, 60});
  const lf::RandomResizedCrop tall(224, {4, 5}, {0.01, 0.02});
  for (std::uint64_t position = 0; position < 50; ++position) {
    CHECK(draw_of(lf::RandomResizedCrop(224), {1000, 10}, position).crop == Rect{493, 0, 13, 10});
    CHECK(draw_of(lf::RandomResizedCrop(224), {10, 1000}, position).crop == Rect{0, 493, 10, 13});
    CHECK(draw_of(lf::RandomResizedCrop(224), {1, 1}, position).crop == Rect{0, 0, 1, 1});
    CHECK(draw_of(wide, {3, 9}, position).crop == Rect{0, 4, 3, 1});
    CHECK(draw_of(tall, {9, 3}, position).crop == Rect{4, 0, 1, 3});
  }
}

TEST_CASE("RandomResizedCrop has torchvision's distribution") {
  constexpr int count = 20000;
  std::ifstream expected(LANEFEED_TEST_SOURCE_DIR "/pipeline/torchvision_boxes.txt");
  const Pipeline pipeline{lf::RandomResizedCrop(224)};
  std::vector<Rect> boxes(count);
  Size drawn_for;
  Size image;
  std::string field;
  int value = 0;
  int lines = 0;
  for (double share = 0; expected >> image.width >> image.height >> field >> value >> share;) {
    for (int i = 0; i < count && image != drawn_for; ++i) {
      boxes[i] = pipeline.plan(image, lf::Rng(5, 2, i)).draws()[0].crop;
    }
    drawn_for = image;
    using Measure = int (*)(Rect);
    const std::map<std::string, Measure> measures = {
        {"x", [](Rect box) { return box.x; }},
        {"y", [](Rect box) { return box.y; }},
        {"width", [](Rect box) { return box.width; }},
        {"height", [](Rect box) { return box.height; }},
        {"area", [](Rect box) { return box.width * box.height; }},
        {"aspect", [](Rect box) { return 1000 * box.width / box.height; }}};
    const Measure measure = measures.at(field);
    const auto below =
        std::count_if(boxes.begin(), boxes.end(), [&](Rect box) { return measure(box) <= value; });
    INFO(image.width, "x", image.height, ": ", field, " <= ", value);
    // Four standard deviations of the difference from a sample of 50,000.
    CHECK(std::abs(static_cast<double>(below) / count - share) < 0.017);
    ++lines;
  }
  CHECK(lines > 50);
}

TEST_CASE("RandomCrop is uniform over torchvision's offsets") {
  // Columns: 5 + 1 + 2 leave 2 to spare. Rows: 3 + 1 lack 2, which go on both sides.
  const Pipeline pipeline{lf::RandomCrop(6, {1, 1, 2, 0}, true)};
  std::map<std::pair<int, int>, int> counts;
  for (int i = 0; i < 9000; ++i) {
    const Rect crop = pipeline.plan({5, 3}, lf::Rng(3, 0, i)).draws()[0].crop;
    ++counts[{crop.x, crop.y}];
  }
  CHECK(counts.size() == 9);
  for (int x = -1; x <= 1; ++x) {
    for (int y = -3; y <= -1; ++y) CHECK(std::abs(counts[{x, y}] - 1000) < 120);
  }
}

TEST_CASE("flips have their probabilities, independently") {
  const Pipeline pipeline{lf::RandomHorizontalFlip(), lf::RandomHorizontalFlip(),
                          lf::RandomVerticalFlip(0.2), lf::RandomVerticalFlip(0),
                          lf::RandomVerticalFlip(1)};
  int counts[32] = {};
  for (int i = 0; i < 10000; ++i) {
    const lf::Plan plan = pipeline.plan({4, 4}, lf::Rng(0, 0, i));
    int pattern = 0;
    for (const lf::Draw& draw : plan.draws()) {
      pattern = 2 * pattern + (draw.flip == lf::Flip::none ? 0 : 1);
    }
    ++counts[pattern];
  }
  for (int horizontal = 0; horizontal < 32; horizontal += 8) {
    CHECK(std::abs(counts[horizontal + 0b001] - 2000) < 160);
    CHECK(std::abs(counts[horizontal + 0b101] - 500) < 90);
  }
}

TEST_CASE("draws depend on the seed, the epoch and the position, and not on other kinds of step") {
  const Pipeline longer{lf::RandomVerticalFlip(), cases::stamp(), lf::RandomResizedCrop(224)};
  std::set<std::vector<int>> boxes;
  for (int i = 0; i < 27; ++i) {
    const lf::Rng rng(i % 3, i / 3 % 3, i / 9);
    const Rect box = train().plan({5000, 4000}, rng).draws()[0].crop;
    CHECK(longer.plan({5000, 4000}, rng).draws()[2].crop == box);
    boxes.insert({box.x, box.y, box.width, box.height});
  }
  CHECK(boxes.size() == 27);
}

// These values were taken from this code, on x86-64. They are a promise to users who resume a run
// on another machine or release. The huge image magnifies any difference in rounding.
TEST_CASE("draws and fingerprints are the same on every machine") {
  const Pipeline pipeline{lf::RandomResizedCrop(224), lf::RandomCrop(200, 4),
                          lf::RandomHorizontalFlip(), lf::RandomVerticalFlip()};
  std::uint64_t hash = 0;
  for (int i = 0; i < 5000; ++i) {
    const lf::Plan plan = pipeline.plan({lf::max_side - i, 12'000'000}, lf::Rng(7, i % 5, i));
    for (const lf::Draw& draw : plan.draws()) {
      const Rect box = draw.crop;
      for (const int value : {box.x, box.y, box.width, box.height, static_cast<int>(draw.flip)}) {
        hash = hash * 1'000'003 + static_cast<std::uint64_t>(value);
      }
    }
  }
  CHECK(hash == 4075772134889337603U);
  CHECK(pipeline.fingerprint() == 1792689284732280628U);
}

TEST_CASE("the fingerprint tells recipes apart") {
  std::set<std::uint64_t> prints;
  std::size_t count = 0;
  const auto add = [&](const Pipeline& pipeline) {
    INFO(pipeline.describe());
    prints.insert(pipeline.fingerprint());
    CHECK(prints.size() == ++count);
  };
  for (const char* steps :
       {"", "resize,8,9,2", "resize,9,8,2", "resize,8,9,4", "fit,8,0,2", "fit,0,8,2", "fit,8,9,2",
        "center,8,9", "hflip,0.5", "vflip,0.5", "hflip,0.50000001", "hflip,0.5 vflip,0.5",
        "vflip,0.5 hflip,0.5", "normalize,0", "normalize,1", "stamp", "transpose"}) {
    add(Pipeline(cases::parse_steps(steps)));
  }
  add({lf::Normalize()});
  add({lf::RandomCrop(8)});
  add({lf::RandomCrop(8, 1)});
  add({lf::RandomCrop(8, 1, true)});
  add({lf::RandomCrop(8, 1, true, 9)});
  add({lf::RandomCrop(8, 1, true, 0, lf::PaddingMode::edge)});
  add({lf::RandomResizedCrop(8)});
  add({lf::RandomResizedCrop(8, {0.1, 1})});
  add({lf::RandomResizedCrop(8, {0.1, 1}, {1, 1})});
  lf::PipelineOptions options;
  const auto add_options = [&] { add(Pipeline(std::vector<lf::Step>(), options)); };
  options.pillow = lf::Pillow::v12;
  add_options();
  options.channel_order = lf::ChannelOrder::bgr;
  add_options();
  options.decode.color = lf::Color::gray;
  add_options();
  for (bool* flag : {&options.decode.exif_orientation, &options.decode.accept_truncated,
                     &options.decode.scaled_jpeg}) {
    *flag = true;
    add_options();
  }
  CHECK(train().fingerprint() == train().fingerprint());
  CHECK(Pipeline{lf::CenterCrop({4, 3}), lf::RandomHorizontalFlip()}.describe() ==
        "CenterCrop(width=4, height=3), RandomHorizontalFlip(p=0.5), pillow=13");
}

TEST_CASE("the output's size is known where no image can change it") {
  const auto size = [](const char* steps) {
    return Pipeline(cases::parse_steps(steps)).output_size().value_or(Size{});
  };
  CHECK(size("fit,256,0,2 center,224,200 hflip,0.5 stamp normalize,0") == Size{224, 200});
  CHECK(size("center,40,20 fit,10,0,2") == Size{20, 10});
  for (const char* steps : {"", "hflip,0.5", "fit,256,0,2", "center,4,3 transpose"}) {
    CHECK(size(steps) == Size{});
  }
}

TEST_CASE("the source window is what the steps read") {
  const auto window = [](const char* steps, Size image) {
    return Pipeline(cases::parse_steps(steps)).plan(image, lf::Rng(0)).source_window();
  };
  CHECK(window("center,10,10 resize,3,3,5", {30, 20}) == Rect{10, 5, 10, 10});
  CHECK(window("hflip,1 center,10,10", {11, 10}) == Rect{1, 0, 10, 10});
  CHECK(window("center,50,10", {30, 20}) == Rect{0, 5, 30, 10});
  CHECK(window("stamp center,2,2", {30, 20}) == Rect{0, 0, 30, 20});
  // Halving reads one pixel more on each side, and halving twice three.
  CHECK(window("resize,50,50,2 center,10,10", {100, 100}) == Rect{39, 39, 22, 22});
  CHECK(window("resize,100,100,2 resize,50,50,2 center,10,10", {200, 200}) == Rect{77, 77, 46, 46});
}

TEST_CASE("a plan maps points and boxes, and outlives its pipeline") {
  const lf::Plan plan =
      Pipeline(cases::parse_steps("center,20,10 resize,40,5,2 hflip,1 center,44,5"))
          .plan({30, 20}, lf::Rng(0));
  const lf::Point corner = plan.map(lf::Point{5, 5});
  CHECK(corner.x == 42);
  CHECK(corner.y == 0);
  const lf::Box box = plan.map(lf::Box{6, 7, 10, 19});
  CHECK(std::vector<float>{box.left, box.top, box.right, box.bottom} ==
        std::vector<float>{32, 1, 40, 7});
}

TEST_CASE("impossible steps are refused by name") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_REFUSED(lf::Step(lf::Resize(0)), "Resize has shorter_side 0");
  CHECK_REFUSED(lf::Step(lf::Resize({5, 0})), "Resize has size 5x0");
  CHECK_REFUSED(lf::Step(lf::Resize(9, lf::Filter::box, 9)), "max_size 9");
  CHECK_REFUSED(lf::Step(lf::Resize(9, static_cast<lf::Filter>(6))), "6 is not a Filter");
  lf::Resize both({5, 5});
  both.max_size = 9;
  CHECK_REFUSED(Pipeline{both}, "either a size");
  CHECK_REFUSED(lf::Step(lf::CenterCrop(-1)), "CenterCrop has size -1x-1");
  CHECK_REFUSED(lf::Step(lf::RandomCrop(0)), "RandomCrop has size 0x0");
  CHECK_REFUSED(lf::Step(lf::RandomCrop(4, {1, -2})), "padding (1, -2, 1, -2)");
  CHECK_REFUSED(lf::Step(lf::RandomResizedCrop(0)), "RandomResizedCrop has size 0x0");
  CHECK_REFUSED(lf::Step(lf::RandomResizedCrop(4, {1, 0.5})), "scale (1, 0.5)");
  CHECK_REFUSED(lf::Step(lf::RandomResizedCrop(4, {0.5, nan})), "scale");
  CHECK_REFUSED(lf::Step(lf::RandomResizedCrop(4, {0.5, 1}, {0, 1})), "ratio (0, 1)");
  CHECK_REFUSED(lf::Step(lf::RandomHorizontalFlip(50)), "RandomHorizontalFlip has p = 50");
  CHECK_REFUSED(lf::Step(lf::RandomVerticalFlip(nan)), "RandomVerticalFlip has p");
  CHECK_REFUSED(lf::Step(lf::Lambda("100%s", nullptr)), "Lambda(name=100%s) has an empty function");
  CHECK_REFUSED((Pipeline{lf::Normalize(), lf::CenterCrop(4)}), "CenterCrop follows Normalize");
  CHECK_REFUSED(Pipeline(std::vector<lf::Step>(33, lf::CenterCrop(4))), "33 steps");
  CHECK(Pipeline(std::vector<lf::Step>(32, lf::CenterCrop(4)))
            .plan({9, 9}, lf::Rng(0))
            .draws()
            .size() == 32);
}

TEST_CASE("an image that a step cannot take is refused by name") {
  CHECK_REFUSED(draw_of(lf::CenterCrop(4), {0, 3}), "the image has size 0x3");
  CHECK_REFUSED(draw_of(lf::RandomCrop(32), {40, 31}), "32x32 is outside its 40x31 image");
  CHECK_REFUSED(draw_of(lf::Resize(8, lf::Filter::box, 9), {1000, 10}), "sides of 0 and 9");
  CHECK_REFUSED(draw_of(lf::Resize(256), {1, lf::max_side}), "sides of 256 and 4294967296");
  CHECK_REFUSED(draw_of(lf::Resize(256), {1, 60000}), "Resize would make 256x15360000 pixels");
  // Only the part that survives is ever made.
  const Pipeline eval{lf::Resize(256), lf::CenterCrop(224)};
  CHECK(eval.plan({1, 60000}, lf::Rng(0)).source_window().height <= 3);
}

}  // namespace
