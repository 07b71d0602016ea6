// A program written against the released data sets and loader. As with kernels_test.cpp, add to it
// and change nothing in it.
#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <lanefeed/lanefeed.hpp>

#include "support/files.hpp"
#include "support/tar.hpp"

namespace lf = lanefeed;

namespace {

const std::string photos = LANEFEED_TEST_SOURCE_DIR "/interface/stored/photos";

// Pixels of one level each: the sample's index. Sample 2 is bad.
class Levels : public lf::Source {
 public:
  std::size_t size() const override { return 5; }
  void read(std::size_t index, lf::Sample& sample) const override {
    if (index == 2) throw lf::DataError("it is lost");
    *sample.allocate_pixels({1, 1}, 1).data() = static_cast<std::uint8_t>(index);
  }
  std::int64_t label(std::size_t index) const override { return static_cast<int>(10 * index); }
  std::string name(std::size_t index) const override { return "level " + std::to_string(index); }
  std::uint64_t fingerprint() const override { return 1; }
  void read_ahead(std::size_t /*index*/) const noexcept override {}
};

lf::LoaderOptions quiet() {
  lf::LoaderOptions options;
  options.threads = 2;
  options.placement.local_rank = 0;
  options.placement.local_world_size = 1;
  options.on_warning = [](const std::string& /*message*/) {};
  return options;
}

}  // namespace

TEST_CASE("samples and sources") {
  const std::uint8_t byte = 9;
  const lf::FunctionSource::Read read = [&](std::size_t /*index*/, lf::Sample& sample) {
    sample.borrow_bytes({&byte, 1});
  };
  const lf::FunctionSource::Label label = [](std::size_t /*index*/) { return 4; };
  CHECK(lf::FunctionSource(1, read).label(0) == lf::no_label);
  const lf::FunctionSource source(1, read, label);
  lf::Sample sample(/*max_file_bytes=*/8);
  source.read(0, sample);
  CHECK((source.size() == 1 && source.label(0) == 4 && sample.bytes()[0] == 9));
  sample.borrow_pixels({&byte, {1, 1}, 1});
  CHECK((sample.has_pixels() && sample.pixels().data() == &byte));
  CHECK((sample.allocate_bytes(8).size() == 8 && sample.capacity_bytes() >= 8));
  CHECK_THROWS_AS(sample.allocate_bytes(9), lf::DataError);
  sample.clear();
  CHECK(sample.bytes().empty());
}

TEST_CASE("catalogs") {
  const lf::ImageFolder folder(photos);
  CHECK((folder.size() == 4 && folder.label(3) == 1 && folder.left_out() == 0));
  CHECK(folder.classes() == std::vector<std::string>{"cat", "dog"});
  folder.read_ahead(0);
  CHECK(folder.name(0) == photos + "/cat/0.jpg");

  lf::CatalogOptions options;
  options.classes = {"dog", "cat"};
  options.extensions = {".raw"};
  options.root = photos;
  options.max_open_files = 1;
  const lf::Catalog any = lf::open_catalog(photos, options);
  CHECK(any.label(3) == 0);

  const support::TempFolder work;
  CHECK(lf::ImageList(work.write("list.csv", "cat/0.jpg,cat\n"), options).label(0) == 1);
  lf::ImageList::Entry entry;
  entry.path = "dog/2.jpg";
  entry.label = 1;
  CHECK(lf::ImageList(std::vector{entry}, options).name(0) == folder.name(2));

  const std::string shard = work.write("0.tar", support::TarWriter().add("a.raw", "x").finish());
  CHECK(lf::TarShards(work / "{0..0}.tar", options).size() == 1);
  CHECK(lf::TarShards::from_paths({shard}, options).label(0) == lf::no_label);
}

TEST_CASE("a loader's options keep their defaults") {
  const lf::LoaderOptions options;
  CHECK((options.batch_size == 1 && !options.dtype && options.layout == lf::Layout::nchw));
  CHECK((!options.image_size && options.channels == 0 && !options.shuffle && !options.drop_last));
  CHECK((options.seed == 0 && options.rank == 0 && options.world_size == 1));
  CHECK((options.sharding == lf::Sharding::pad && options.threads == 0 && options.prefetch == 0));
  CHECK((options.reuse_buffers && options.on_error == lf::OnError::fail && !options.synthetic));
  CHECK((options.max_bad_share == 0.01 && options.timeout_seconds == 120));
  const lf::IndexOptions& index = options.index;
  CHECK((index.enabled && index.path.empty() && !index.on_progress));
  CHECK((index.max_bytes == lf::SeekIndex::automatic_max_bytes));
  const lf::PlacementOptions& placement = options.placement;
  CHECK((placement.pinning == lf::Pinning::node && placement.cpus.empty() && !placement.node));
}

TEST_CASE("placement and ranks") {
  lf::LoaderOptions options = quiet();
  for (const lf::Pinning pinning : {lf::Pinning::core, lf::Pinning::off}) {
    options.placement.pinning = pinning;
    CHECK(!lf::describe_placement(options.placement, 1).empty());
  }
  CHECK_THROWS_AS(lf::describe_placement({}, 0, photos), lf::DataError);
  const auto kinds = [&](lf::Sharding sharding, int rank) {
    options.sharding = sharding;
    options.rank = rank;
    options.world_size = 3;
    lf::Loader loader(lf::ImageFolder(photos), {lf::CenterCrop(1)}, options);
    std::vector<lf::SampleKind> result;
    for (const lf::Batch& batch : loader.epoch(0)) result.push_back(batch.kinds()[0]);
    return result;
  };
  CHECK(kinds(lf::Sharding::pad, 1) ==
        std::vector{lf::SampleKind::regular, lf::SampleKind::padding});
  CHECK(kinds(lf::Sharding::drop, 0).size() == 1);
  CHECK(kinds(lf::Sharding::exact, 0).size() == 2);
}

TEST_CASE("the element type follows the pipeline") {
  lf::Loader loader(lf::ImageFolder(photos), {lf::CenterCrop(1), lf::Normalize()}, quiet());
  CHECK(loader.epoch(0).next()->dtype() == lf::DType::float32);
}

TEST_CASE("epochs, batches and the report") {
  lf::LoaderOptions options = quiet();
  options.batch_size = 2;
  options.image_size = lf::Size{1, 1};
  options.channels = 1;
  options.on_error = lf::OnError::skip;
  options.allocate = [](std::size_t bytes) {
    return std::shared_ptr<void>(std::malloc(bytes), [](void* memory) { std::free(memory); });
  };
  lf::Loader loader(std::make_shared<Levels>(), lf::Pipeline(), options);
  CHECK((loader.size() == 3 && loader.report().bottleneck == lf::Bottleneck::unknown));

  lf::Order order;
  order.indices = {4, 3, 2};
  order.sharded = false;
  lf::Epoch epoch = loader.epoch(7, order);
  CHECK((epoch.number() == 7 && epoch.size() == 2 && epoch.wait(60)));
  const lf::Batch batch = *epoch.next();
  CHECK((batch.size() == 2 && batch.image_size() == lf::Size{1, 1} && batch.channels() == 1));
  CHECK((batch.dtype() == lf::DType::uint8 && batch.layout() == lf::Layout::nchw));
  CHECK((batch.size_bytes() == 2 && batch.data() == batch.images<std::uint8_t>().data()));
  CHECK((batch.images<std::uint8_t>()[1](0, 0, 0) == 3 && batch.labels()[1] == 30));
  CHECK((batch.indices()[1] == 3 && batch.positions()[1] == 1));

  lf::Epoch rest = loader.resume(loader.state(), order);
  lf::Epoch::Iterator place = rest.begin();
  CHECK(place->kinds()[0] == lf::SampleKind::substitute);
  CHECK(++place == rest.end());
  CHECK(loader.close(60));

  const lf::Report report = loader.report();
  bool is_known = false;
  for (const auto one : {lf::Bottleneck::consumer, lf::Bottleneck::source, lf::Bottleneck::decode,
                         lf::Bottleneck::lambda, lf::Bottleneck::cpus}) {
    is_known = is_known || report.bottleneck == one;
  }
  CHECK((is_known && report.describe().find(report.verdict) != std::string::npos));
  CHECK((report.batches == 2 && report.samples == 3 && report.samples_loaded >= 3));
  CHECK((report.startup_seconds >= 0 && report.wait_seconds >= 0 && report.consumer_seconds >= 0));
  const lf::StepSeconds step = report.step_seconds;
  CHECK((report.steps <= 2 && step.median <= step.p90 && step.p99 <= step.max));
  CHECK((report.stage_seconds.total() > 0 && report.index->hits == 0));
  CHECK((report.index_advice.empty() && report.warnings.size() <= 1));
  const lf::SlowSample& slow = report.slowest.at(0);
  CHECK((slow.name == Levels().name(slow.index) && slow.seconds.total() > 0 && slow.times >= 1));
  const lf::BadSample& bad = report.bad_samples.at(0);
  CHECK((bad.index == 2 && bad.name == "level 2" && bad.cause == "it is lost"));
  const lf::WorkerReport& worker = report.workers.at(1);
  CHECK((worker.used_cpus.size() <= worker.allowed_cpus.size() && worker.node >= -1));
  CHECK((worker.samples <= report.samples_loaded && worker.busy_seconds >= 0));
  CHECK(worker.cpu_share <= 1);
}

TEST_CASE("building a seek index") {
  const support::TempFolder work;
  std::size_t last = 0;
  const lf::IndexProgress progress = [&](std::size_t done, std::size_t /*of*/) { last = done; };
  lf::IndexBuildOptions options;
  options.threads = 1;
  options.decode.max_pixels = 1 << 20;
  options.on_progress = progress;
  CHECK(lf::build_seek_index(lf::ImageFolder(photos), work / "index", options));
  CHECK((last == 4 && lf::SeekIndex(work / "index", 0).stats().images == 4));
  const std::shared_ptr<const lf::Source> shared = std::make_shared<lf::ImageFolder>(photos);
  CHECK_FALSE(lf::build_seek_index(shared, work / "index"));
  CHECK((lf::SeekIndex(work / "index", 77).stats().max_bytes == 77));
}
