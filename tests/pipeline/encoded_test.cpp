// Running pipelines on JPEGs, and what that allocates.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <memory>
#include <new>

#include "lanefeed/codec/decoder.hpp"
#include "pipeline/cases.hpp"
#include "support/jpeg.hpp"
#include "support/outcome.hpp"

// ThreadSanitizer's runtime defines these operators itself.
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define OPERATOR_NEW_IS_TAKEN
#endif
#endif

namespace {

namespace lf = lanefeed;
using cases::Output;
using lf::Pipeline;
using lf::Size;
using support::ByteVector;

#ifndef OPERATOR_NEW_IS_TAKEN
thread_local std::size_t allocations = 0;
#endif

ByteVector noisy_jpeg(Size size, int channels, Size sampling) {
  support::JpegOptions options;
  options.sampling = sampling;
  return support::encode_jpeg(cases::noise(size, channels).view(), options);
}

// Slopes that a reduced decode keeps, but on which a shift of one output pixel shows.
ByteVector smooth_jpeg(Size size) {
  lf::Image image(size, 1);
  const auto wave = [](int i) { return std::abs(i % 120 - 60) * 2; };
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      image.view().row(y)[x] = static_cast<std::uint8_t>(wave(x) + wave(y));
    }
  }
  return support::encode_jpeg(image.view());
}

TEST_CASE("an encoded image gives what its whole decode does") {
  const ByteVector files[] = {noisy_jpeg({93, 150}, 3, {2, 2}), noisy_jpeg({70, 41}, 3, {1, 1}),
                              noisy_jpeg({40, 40}, 1, {1, 1})};
  lf::Workspace workspace;
  int position = 0;
  for (const char* steps :
       {"", "zoom,24,24,2,0.08,1,0.75,1.33 hflip,0.5 normalize,0", "fit,32,0,4 center,20,20",
        "vflip,1 center,30,30 resize,9,50,5", "resize,9,7,0", "hflip,1 center,21,21",
        "crop,50,50,4,4,4,4,1,2,0,0,0,0", "hflip,1 stamp", "vflip,1 transpose center,9,9"}) {
    for (const ByteVector& file : files) {
      lf::PipelineOptions options;
      const bool grey = position % 4 == 0 && std::string(steps).find("norm") == std::string::npos;
      if (grey) options.decode.color = lf::Color::gray;
      const Pipeline pipeline(cases::parse_steps(steps), options);
      INFO(pipeline.describe());
      const lf::Rng rng(0, 0, position++);
      const lf::Image whole = lf::decode(file, options.decode);
      const lf::Plan plan = pipeline.plan(whole.size(), rng);
      const auto output = [&] {
        return Output(pipeline, plan.output_size(), pipeline.output_channels());
      };
      const Output expected = output();
      const Output direct = output();
      const Output planned = output();
      pipeline.run(whole, rng, workspace, expected.slot);
      CHECK(pipeline.run(file, rng, workspace, direct.slot).source_window() ==
            plan.source_window());
      plan.run(file, workspace, planned.slot);
      CHECK((direct.bytes == expected.bytes));
      CHECK((planned.bytes == expected.bytes));
    }
  }
}

TEST_CASE("a bad file is an error, after which the workspace still works") {
  const ByteVector file = noisy_jpeg({64, 48}, 3, {2, 2});
  const Pipeline pipeline{lf::Resize({8, 8})};
  const Output before(pipeline, {8, 8}, 3);
  const Output after(pipeline, {8, 8}, 3);
  lf::Workspace workspace;
  pipeline.run(file, lf::Rng(0), workspace, before.slot);
  for (const std::size_t size : {std::size_t{0}, std::size_t{30}, file.size() / 2}) {
    CHECK_THROWS_AS(pipeline.run(lf::Bytes(file.data(), size), lf::Rng(0), workspace, after.slot),
                    lf::DataError);
  }
  CHECK_REFUSED(pipeline.plan({48, 64}, lf::Rng(0)).run(file, workspace, after.slot),
                "for a 48x64 image, but this one is 64x48");
  pipeline.run(file, lf::Rng(0), workspace, after.slot);
  CHECK(after.bytes == before.bytes);
}

TEST_CASE("a workspace does not keep a pipeline's index alive, however the run ended") {
  const ByteVector whole = noisy_jpeg({90, 70}, 3, {2, 2});
  const ByteVector cut(whole.begin(), whole.end() - 9);
  lf::Workspace workspace;
  const auto index_outlives = [&](const auto& run) {
    std::weak_ptr<lf::SeekIndex> index;
    {
      lf::PipelineOptions options;
      index = options.decode.index = std::make_shared<lf::SeekIndex>();
      const Pipeline pipeline({lf::CenterCrop(24)}, options);
      const Output output(pipeline, {24, 24}, 3);
      support::error_of<lf::Error>([&] { run(pipeline, output.slot); });
    }
    return !index.expired();
  };
  for (const ByteVector& file : {whole, cut}) {
    CHECK_FALSE(index_outlives([&](const Pipeline& pipeline, const lf::AnyTensorView& slot) {
      pipeline.run(file, lf::Rng(0), workspace, slot);
    }));
  }
  for (const Size planned : {Size{90, 70}, Size{50, 50}}) {
    CHECK_FALSE(index_outlives([&](const Pipeline& pipeline, const lf::AnyTensorView& slot) {
      pipeline.plan(planned, lf::Rng(0)).run(whole, workspace, slot);
    }));
  }
}

TEST_CASE("the scaled decode stays close and in place, and is used only where nothing enlarges") {
  const ByteVector file = smooth_jpeg({403, 301});
  lf::PipelineOptions exact;
  exact.decode.color = lf::Color::gray;
  lf::PipelineOptions scaled = exact;
  scaled.decode.scaled_jpeg = true;
  lf::Workspace workspace;
  const auto mean_error = [&](const char* steps, int position) {
    ByteVector results[2];
    for (const bool reduced : {false, true}) {
      const Pipeline pipeline(cases::parse_steps(steps), reduced ? scaled : exact);
      const Output output(pipeline, pipeline.output_size().value(), 1);
      pipeline.run(file, lf::Rng(0, 0, position), workspace, output.slot);
      results[reduced] = output.bytes;
    }
    double sum = 0;
    for (std::size_t i = 0; i < results[0].size(); ++i) {
      sum += std::abs(results[0][i] - results[1][i]);
    }
    return sum / static_cast<double>(results[0].size());
  };
  int position = 0;
  for (const char* steps :
       {"resize,201,150,2", "resize,50,37,4", "fit,60,0,2 center,40,40 vflip,1",
        "zoom,30,30,2,0.3,1,0.75,1.33 hflip,0.5", "zoom,30,30,2,0.3,1,0.75,1.33",
        "hflip,1 center,250,200 vflip,1 fit,50,0,2 crop,20,20,0,0,0,0,0,0,0,0,0,0"}) {
    INFO(std::string(steps));
    const double error = mean_error(steps, ++position);
    CHECK(error > 0);
    CHECK(error < 1.5);
  }
  for (const char* steps : {"resize,202,150,2", "resize,20,151,2", "center,99,99 resize,50,9,2",
                            "center,9,9", "stamp resize,9,9,2", "center,500,500 resize,9,9,2"}) {
    INFO(std::string(steps));
    CHECK(mean_error(steps, 0) == 0);
  }
}

TEST_CASE("a run charges time to the stages that it used") {
  const ByteVector file = noisy_jpeg({64, 48}, 3, {1, 1});
  const Pipeline pipeline{lf::Resize({32, 32})};
  const Pipeline stamped{lf::Resize({32, 32}), cases::stamp()};
  const Output output(pipeline, {32, 32}, 3);
  lf::Workspace workspace;
  stamped.run(file, lf::Rng(0), workspace, output.slot);
  const lf::StageSeconds times = workspace.stage_seconds();
  for (const auto time : {times.decode, times.resize, times.lambda, times.collate}) {
    CHECK(time > 0);
  }
  const lf::Image image = lf::decode(file);
  pipeline.run(image, lf::Rng(0), workspace, output.slot);
  CHECK(workspace.stage_seconds().decode == 0);
  CHECK(workspace.stage_seconds().lambda == 0);
}

#ifndef OPERATOR_NEW_IS_TAKEN
TEST_CASE("after warm-up, a sample allocates nothing") {
  const ByteVector files[] = {noisy_jpeg({90, 70}, 3, {2, 2}), noisy_jpeg({40, 99}, 1, {1, 1})};
  for (const char* steps :
       {"zoom,24,24,2,0.08,1,0.75,1.33 hflip,0.5 normalize,0", "fit,32,0,5 center,24,24",
        "hflip,0.5 crop,50,50,4,4,4,4,1,2,0,0,0,0 stamp transpose resize,24,24,4"}) {
    const Pipeline pipeline(cases::parse_steps(steps));
    const Output output(pipeline, {24, 24}, 3);
    lf::Workspace workspace;
    const auto allocations_in_epoch = [&] {
      const std::size_t before = allocations;
      for (int i = 0; i < 12; ++i) pipeline.run(files[i % 2], lf::Rng(i), workspace, output.slot);
      return allocations - before;
    };
    CHECK(allocations_in_epoch() > 0);
    CHECK(allocations_in_epoch() == 0);
  }
}

TEST_CASE("after warm-up, views allocate nothing, and hold the decoded photo once") {
  const ByteVector file = noisy_jpeg({600, 500}, 3, {2, 2});
  const Pipeline pipeline{lf::Views({{lf::Resize(Size{8, 8})}, {lf::RandomResizedCrop(8)}})};
  const Output outputs[] = {{pipeline, {8, 8}, 3}, {pipeline, {8, 8}, 3}};
  const lf::AnyTensorView slots[] = {outputs[0].slot, outputs[1].slot};
  lf::Workspace workspace;
  const auto allocations_in_epoch = [&] {
    const std::size_t before = allocations;
    for (int i = 0; i < 3; ++i) pipeline.run_views(file, lf::Rng(i), workspace, {slots, 2});
    return allocations - before;
  };
  CHECK(allocations_in_epoch() > 0);
  CHECK(allocations_in_epoch() == 0);
  lf::Workspace in_strips;
  for (int i = 0; i < 3; ++i) pipeline.view(0).run(file, lf::Rng(i), in_strips, slots[0]);
  CHECK(workspace.capacity_bytes() - in_strips.capacity_bytes() < 2 * 600 * 500 * 3);
}

TEST_CASE("after warm-up, an augmented sample allocates nothing") {
  const ByteVector files[] = {noisy_jpeg({90, 70}, 3, {2, 2}), noisy_jpeg({40, 99}, 1, {1, 1})};
  const Pipeline pipeline{
      lf::RandomResizedCrop(24),
      lf::RandomOrder({lf::ColorJitter(0.4, 0.4, 0.4, 0.1), lf::GaussianBlur(5),
                       lf::PillowGaussianBlur(), lf::RandomPerspective(), lf::RandomGrayscale()}),
      lf::RandAugment(),
      lf::TimmAugment("rand-p1"),
      lf::Normalize(),
      lf::TimmRandomErasing(1, lf::ErasingMode::pixel)};
  const Output output(pipeline, {24, 24}, 3);
  lf::Workspace workspace;
  std::size_t before = 0;
  for (int epoch = 0; epoch < 2; ++epoch) {
    before = allocations;
    for (int i = 0; i < 60; ++i) pipeline.run(files[i % 2], lf::Rng(i), workspace, output.slot);
  }
  CHECK(allocations == before);
}

[[gnu::noinline]] void* counted(std::size_t size, std::size_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void give_back(void* memory) { std::free(memory); }
#endif

}  // namespace

#ifndef OPERATOR_NEW_IS_TAKEN
void* operator new(std::size_t size) { return counted(size, alignof(std::max_align_t)); }
// ASan has its own, which does not call the one above.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counted(size, alignof(std::max_align_t));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t) noexcept { give_back(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { give_back(memory); }
#endif
