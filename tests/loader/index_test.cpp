// The loader's seek index, and the file that ranks share.
#include <doctest/doctest.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support/files.hpp"
#include "support/jpeg.hpp"
#include "support/loading.hpp"
#include "support/outcome.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

constexpr std::size_t photos = 12;

lf::FunctionSource photo_source(Hook hook = {}, std::size_t size = photos) {
  static const std::vector<ByteVector> jpegs = [] {
    std::vector<ByteVector> made(photos);
    for (std::size_t i = 0; i < photos; ++i) {
      JpegOptions options;
      options.quality = 100;
      options.sampling = i % 2 == 0 ? lf::Size{1, 1} : lf::Size{2, 2};
      made[i] = make_jpeg({80, 56}, i, options);
    }
    return made;
  }();
  return {size, [hook = std::move(hook)](std::size_t index, lf::Sample& sample) {
            if (hook) hook(index);
            sample.borrow_bytes(jpegs[index]);
          }};
}

void no_progress(std::size_t /*done*/, std::size_t /*samples*/) {}

lf::LoaderOptions with_file(const std::string& path = {}) {
  lf::LoaderOptions options = options_for(4, 3);
  options.shuffle = true;
  options.index.path = path;
  options.index.on_progress = no_progress;
  return options;
}

const Loaded& without_index() {
  static const Loaded batches = [] {
    lf::LoaderOptions options = with_file();
    options.index.enabled = false;
    lf::Loader loader(photo_source(), small_crops(), options);
    Loaded result = loaded(loader.epoch(0));
    CHECK_FALSE(loader.report().index.has_value());
    return result;
  }();
  return batches;
}

lf::Report check_epoch(const lf::LoaderOptions& options) {
  lf::Loader loader(photo_source(), small_crops(), options);
  CHECK((loaded(loader.epoch(0)) == without_index()));
  return loader.report();
}

lf::SeekIndexStats stats_of(const lf::Report& report) {
  return report.index.value_or(lf::SeekIndexStats());
}

}  // namespace

TEST_CASE("batches are the same with the index off, cold, warm or full") {
  lf::Loader loader(photo_source(), small_crops(), with_file());
  CHECK((loaded(loader.epoch(0)) == without_index()));
  const std::uint64_t misses = stats_of(loader.report()).misses;
  CHECK((loaded(loader.epoch(0)) == without_index()));
  const lf::Report report = loader.report();
  CHECK(stats_of(report).images == photos);
  CHECK(stats_of(report).hits >= photos);
  CHECK(stats_of(report).misses == misses);
  CHECK(report.index_advice.empty());
  check_has(report.describe(), "seek index hit");

  lf::LoaderOptions options = with_file();
  options.index.max_bytes = 500;
  check_has(check_epoch(options).index_advice, "full");
}

TEST_CASE("loaders share their pipeline's index, unless it is turned off") {
  lf::PipelineOptions shared;
  shared.decode.index = std::make_shared<lf::SeekIndex>();
  const lf::Pipeline pipeline({lf::RandomResizedCrop(6), lf::RandomHorizontalFlip()}, shared);
  CHECK(pipeline.fingerprint() == small_crops().fingerprint());
  lf::LoaderOptions options = with_file();
  for (const bool enabled : {false, true}) {
    options.index.enabled = enabled;
    lf::Loader loader(photo_source(), pipeline, options);
    CHECK((loaded(loader.epoch(0)) == without_index()));
    CHECK(shared.decode.index->stats().images == (enabled ? photos : 0));
  }
}

TEST_CASE("a rank with an index of its own is told of the file") {
  lf::LoaderOptions options = with_file();
  options.world_size = 3;
  lf::Loader loader(photo_source(), small_crops(), options);
  loaded(loader.epoch(0));
  check_has(loader.report().describe(), "give the ranks an index file");
}

TEST_CASE("ranks that start together build a missing file once") {
  const TempFolder folder;
  std::atomic<std::size_t> reads{0};
  const lf::FunctionSource source = photo_source([&](std::size_t) {
    ++reads;
    sleep_ms(5);
  });
  std::vector<std::unique_ptr<lf::Loader>> loaders(4);
  std::vector<std::thread> ranks(loaders.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    ranks[i] = std::thread([&, i] {
      loaders[i] = std::make_unique<lf::Loader>(source, small_crops(), with_file(folder / "index"));
    });
  }
  for (std::thread& rank : ranks) rank.join();
  CHECK(reads == photos);
  CHECK_FALSE(std::filesystem::exists(folder / "index.part"));
  for (const auto& loader : loaders) {
    CHECK((loaded(loader->epoch(0)) == without_index()));
    CHECK(stats_of(loader->report()).hit_rate() == 1);
    CHECK(loader->report().warnings.empty());
  }
}

TEST_CASE("trouble with the file is a warning, and never changes a batch") {
  const TempFolder folder;
  const auto warning = [&](const std::string& path) {
    const lf::Report report = check_epoch(with_file(path));
    REQUIRE(report.warnings.size() == 1);
    return report.warnings[0];
  };
  const std::string path = folder / "index";
  REQUIRE(lf::build_seek_index(photo_source({}, 5), path, {1, {}, no_progress}));
  check_has(warning(path), "another data set");
  check_has(check_epoch(with_file(path)).index_advice, "lacks some images");

  std::filesystem::resize_file(path, 100);
  check_has(warning(path), "cut short");
  CHECK(stats_of(check_epoch(with_file(path))).hit_rate() == 1);

  ByteVector file = read_file(path);
  file[60] ^= 1;
  check_has(check_epoch(with_file(folder.write("index", file))).index_advice, "damaged");

  check_has(warning(folder.write("notes", "not to be lost")), "not a seek index");
  CHECK(std::filesystem::file_size(folder / "notes") == 14);
  check_has(warning(folder / "no/such/folder"), "cannot write");
}

TEST_CASE("a loader keeps another data set's index, even one that appears while it waits") {
  const TempFolder folder;
  const std::string path = folder / "index";
  std::atomic<bool> building{false};
  std::atomic<bool> waiting{false};
  const auto hold_up = [&](std::size_t) {
    building = true;
    while (!waiting) sleep_ms(1);
  };
  std::thread other([&] {
    lf::build_seek_index(photo_source(hold_up, 5), path, {1, {}, no_progress});
  });
  while (!building) sleep_ms(1);
  lf::LoaderOptions options = with_file(path);
  options.index.on_progress = [&](std::size_t, std::size_t) { waiting = true; };
  const lf::Report report = check_epoch(options);
  other.join();
  REQUIRE(report.warnings.size() == 1);
  check_has(report.warnings[0], "another data set");
  CHECK(stats_of(report).hits >= 5);
  CHECK(lf::SeekIndex(path, 0).stats().images == 5);
}

TEST_CASE("building leaves out bad samples, reports progress, and can be cancelled") {
  const TempFolder folder;
  const std::string path = folder / "index";
  const auto cancel = [](std::size_t, std::size_t) { throw std::domain_error("cancelled"); };
  const lf::FunctionSource endless(std::size_t{1} << 40,
                                   [](std::size_t, lf::Sample& sample) { draw_sample(0, sample); });
  CHECK_THROWS_AS(lf::build_seek_index(endless, path, {2, {}, cancel}), std::domain_error);
  CHECK(std::filesystem::is_empty(folder.path()));

  folder.write("index.part", "what a builder left when it was killed");
  const lf::FunctionSource source = photo_source([](std::size_t index) {
    if (index == 3) throw lf::DataError("unreadable");
  });
  std::size_t last = 0;
  CHECK(lf::build_seek_index(source, path, {0, {}, [&](std::size_t done, std::size_t samples) {
                                              CHECK(samples == photos);
                                              last = done;
                                            }}));
  CHECK(last == photos);
  CHECK(lf::SeekIndex(path).stats().images == photos - 1);
  CHECK_FALSE(lf::build_seek_index(source, path));
  check_has(error_of<lf::Error>([&] { lf::build_seek_index(source, folder.write("a", "text")); }),
            "not a seek index");
}

TEST_CASE("a cancelled build leaves a stuck read behind, and neither a file nor a lock") {
  const TempFolder folder;
  const auto gate = std::make_shared<Gate>();
  lf::LoaderOptions options = with_file(folder / "index");
  options.index.on_progress = [&](std::size_t, std::size_t) {
    if (gate->arrived > 0) throw std::domain_error("cancelled");
  };
  const auto open_loader = [&] {
    return lf::Loader(photo_source([gate](std::size_t) { gate->pass(); }), small_crops(), options);
  };
  CHECK_THROWS_AS(open_loader(), std::domain_error);
  CHECK(std::filesystem::is_empty(folder.path()));
  CHECK(lf::build_seek_index(photo_source(), folder / "index", {1, {}, no_progress}));
  gate->open();
  CHECK(eventually([&] { return gate.use_count() == 1; }));
  CHECK(stats_of(check_epoch(options)).hit_rate() == 1);
}

TEST_CASE("a loader's automatic budget follows its placement's ranks") {
  lf::LoaderOptions options = with_file();
  const std::uint64_t alone = stats_of(check_epoch(options)).max_bytes;
  options.placement.local_world_size = 4;
  CHECK(stats_of(check_epoch(options)).max_bytes == alone / 4);
  options.index.max_bytes = 12345;
  CHECK(stats_of(check_epoch(options)).max_bytes == 12345);
}

TEST_CASE("storage that is away leaves no index file behind") {
  const TempFolder folder;
  const lf::FunctionSource source = photo_source([](std::size_t index) {
    if (index > 1) throw std::runtime_error("not mounted");
  });
  check_has(error_of<lf::DataError>([&] {
              lf::build_seek_index(source, folder / "index", {2, {}, no_progress});
            }),
            "10 of 12 samples could not be read, such as sample 2: not mounted");
  const lf::Loader loader(source, small_crops(), with_file(folder / "index"));
  check_has(loader.report().warnings.at(0), "keeping an index in memory");
  CHECK(std::filesystem::is_empty(folder.path()));
}
