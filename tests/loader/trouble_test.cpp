// Bad, slow and stuck samples, and what the report makes of them.

#include <doctest/doctest.h>

#include <algorithm>

#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/loader/detail/make_report.hpp"
#include "support/files.hpp"
#include "support/jpeg.hpp"
#include "support/loading.hpp"

namespace {

namespace lf = lanefeed;
using namespace support;  // NOLINT(google-build-using-namespace)
using doctest::Contains;

lf::FunctionSource bad_where(std::size_t size, bool (*bad)(std::size_t)) {
  return noise_source(size, [bad](std::size_t index) {
    if (bad(index)) throw std::runtime_error("100% broken");
  });
}

TEST_CASE("a bad file fails its batch with its name and cause, and the loader goes on") {
  const TempFolder folder;
  for (const char* name : {"a/0.jpg", "a/1.jpg", "b/4.jpg"})
    folder.write(name, make_jpeg({16, 16}));
  const std::string page = folder.write("a/2.jpg", "<html>Not Found</html>");
  folder.write("a/3.jpg", "");
  lf::Loader loader(lf::ImageFolder(folder.path()), small_crops(), options_for(2, 4));
  for (int number = 0; number < 2; ++number) {
    lf::Epoch epoch = loader.epoch(number);
    CHECK(epoch.next()->indices()[1] == 1);
    CHECK_THROWS_WITH_AS(epoch.next(), Contains((page + ": ").c_str()), lf::DataError);
    CHECK(epoch.next()->labels()[0] == 1);
  }
  CHECK(loader.report().bad_samples.size() == 2);
}

TEST_CASE("whatever a source throws becomes an error that names the sample") {
  const Hook hook = [](std::size_t index) {
    if (index == 0) throw 7;  // NOLINT(misc-throw-by-value-catch-by-reference)
    if (index == 1) throw std::bad_alloc();
    throw lf::TimeoutError("no answer");
  };
  lf::LoaderOptions options = options_for(1, 2);
  lf::Loader failing(noise_source(3, hook), small_crops(), options);
  CHECK_THROWS_WITH_AS(failing.epoch(0).next(), Contains("sample 0: an exception"), lf::DataError);

  options.on_error = lf::OnError::skip;
  lf::Loader skipping(noise_source(3, hook), small_crops(), options);
  lf::Epoch epoch = skipping.epoch(0, lf::Order{{1, 2}});
  CHECK_THROWS_WITH_AS(epoch.next(), "sample 1: out of memory", lf::Error);
  CHECK_THROWS_WITH_AS(epoch.next(), "sample 2: no answer", lf::TimeoutError);
}

TEST_CASE("skipping substitutes alike for any threads, keeps sizes, and reports each file once") {
  const auto bad = [](std::size_t index) { return index % 5 == 2; };
  const auto load = [&](int threads, int rank) {
    lf::LoaderOptions options = options_for(4, threads);
    options.on_error = lf::OnError::skip;
    options.rank = rank;
    options.world_size = 2;
    std::vector<std::string> told;
    options.on_warning = [&](const std::string& message) { told.push_back(message); };
    lf::Loader loader(bad_where(30, bad), small_crops(), options);
    Loaded all = loaded(loader.epoch(0)).add(loader.epoch(1));

    const lf::Report report = loader.report();
    CHECK(told.size() == report.bad_samples.size());
    for (std::size_t i = 0; i < all.indices.size(); ++i) {
      const std::size_t wanted = i % 15 * 2 + rank;
      CHECK_FALSE(bad(all.indices[i]));
      CHECK(all.labels[i] == 10 * all.indices[i]);
      CHECK((all.indices[i] != wanted) == bad(wanted));
      CHECK((all.kinds[i] == lf::SampleKind::substitute) == bad(wanted));
      const std::string message = "skipped sample " + std::to_string(wanted) + ": 100% broken";
      if (bad(wanted)) CHECK(std::count(told.begin(), told.end(), message) == 1);
    }
    return all;
  };
  CHECK(load(1, 0) == load(7, 0));
  CHECK(load(2, 1).sizes == Indices{4, 4, 4, 3, 4, 4, 4, 3});
}

TEST_CASE("skipping gives up past its share, even across a resume, and when all is bad") {
  lf::LoaderOptions options = options_for(10, 3);
  options.on_error = lf::OnError::skip;
  options.max_bad_share = 0.125;
  const auto source = bad_where(100, [](std::size_t index) { return index % 5 == 0; });
  lf::Loader loader(source, small_crops(), options);
  lf::Epoch epoch = loader.epoch(0);
  for (int i = 0; i < 6; ++i) CHECK(epoch.next()->size() == 10);
  lf::Loader restarted(source, small_crops(), options);
  const Contains message("gave up skipping: 14 of the epoch's 100 samples");
  CHECK_THROWS_WITH_AS(restarted.resume(loader.state()).next(), message, lf::DataError);
  CHECK_THROWS_WITH_AS(epoch.next(), message, lf::DataError);

  lf::Loader hopeless(bad_where(2, [](std::size_t) { return true; }), small_crops(), options);
  CHECK_THROWS_WITH_AS(hopeless.epoch(0).next(), Contains("in a row"), lf::DataError);
}

TEST_CASE("a failure in a batch that was only prefetched is never seen") {
  lf::Loader loader(bad_where(8, [](std::size_t index) { return index == 5; }), small_crops(),
                    options_for(4, 2));
  loader.epoch(0).next();
  CHECK(eventually([&] { return loader.report().samples_loaded >= 8; }));
  CHECK(loaded(loader.epoch(1, lf::Order{{1, 2}})).indices == Indices{1, 2});
  CHECK(loader.report().bad_samples.empty());
}

TEST_CASE("a stuck source times out by name, even when skipping, and is left behind") {
  const auto gate = std::make_shared<Gate>();
  const auto buffer = std::make_shared<ByteVector>(6 * 6 * 3, 0xab);
  {
    lf::LoaderOptions options = options_for(1, 2);
    options.on_error = lf::OnError::skip;
    options.timeout_seconds = 0.05;
    options.allocate = [&](std::size_t) { return std::shared_ptr<void>(buffer, buffer->data()); };
    lf::Loader loader(noise_source(9, [gate](std::size_t) { gate->pass(); }), small_crops(),
                      options);
    lf::Epoch epoch = loader.epoch(0, lf::Order{{7}});
    for (int i = 0; i < 2; ++i) {
      CHECK_THROWS_WITH_AS(epoch.next(), Contains("sample 7 has been in the source"),
                           lf::TimeoutError);
    }
    const lf::Report report = loader.report();
    CHECK(report.bottleneck == lf::Bottleneck::source);
    CHECK(report.slowest.at(0).name == "sample 7");
    CHECK(report.warnings.back().c_str() == Contains("for one batch; sample 7 has been"));
  }
  gate->open();
  CHECK(eventually([&] { return gate.use_count() == 1 && buffer.use_count() == 1; }));
  CHECK(*buffer == ByteVector(6 * 6 * 3, 0xab));
}

TEST_CASE("a worker that is left behind in a Lambda never writes its slot") {
  const auto gate = std::make_shared<Gate>();
  const auto buffer = std::make_shared<ByteVector>(6 * 6 * 3, 0xab);
  const auto stuck = [gate = gate](lf::ImageView<std::uint8_t>, lf::Rng) { gate->pass(); };
  {
    lf::LoaderOptions options = options_for(1, 1);
    options.allocate = [&](std::size_t) { return std::shared_ptr<void>(buffer, buffer->data()); };
    lf::Loader loader(noise_source(9), {lf::RandomResizedCrop(6), lf::Lambda("stuck", stuck)},
                      options);
    lf::Epoch epoch = loader.epoch(0, lf::Order{{7}});
    epoch.wait(0);
    REQUIRE(eventually([&] { return gate->arrived == 1; }));
    CHECK_FALSE(loader.close(0));
  }
  gate->open();
  CHECK(eventually([&] { return gate.use_count() == 2 && buffer.use_count() == 1; }));
  CHECK(*buffer == ByteVector(6 * 6 * 3, 0xab));
}

TEST_CASE("a source that comes back after a time-out loses nothing") {
  const auto gate = std::make_shared<Gate>();
  lf::LoaderOptions options = options_for(2, 1);
  options.timeout_seconds = 0.05;
  lf::Loader loader(noise_source(4, [gate](std::size_t) { gate->pass(); }), small_crops(), options);
  lf::Epoch epoch = loader.epoch(0);
  CHECK_THROWS_AS(epoch.next(), lf::TimeoutError);
  gate->open();
  CHECK(eventually([&] { return loader.report().samples_loaded >= 4; }));
  CHECK(loaded(epoch).indices == Indices{0, 1, 2, 3});
}

TEST_CASE(
    "closing waits only as long as it is told, and a dropped epoch's sample blocks no other") {
  const auto gate = std::make_shared<Gate>();
  lf::LoaderOptions options = options_for(2, 2);
  options.timeout_seconds = 0;
  lf::Loader loader(noise_source(8, [gate](std::size_t i) { i == 0 ? gate->pass() : void(); }),
                    small_crops(), options);
  loader.epoch(0);
  CHECK(eventually([&] { return gate->arrived == 1; }));
  CHECK(loaded(loader.epoch(0, lf::Order{{1, 2, 3, 4, 5}})).sizes == Indices{2, 2, 1});
  CHECK_FALSE(loader.close(0.001));
  CHECK_THROWS_WITH_AS(loader.epoch(1), "the loader is closed", lf::ArgumentError);
  CHECK(loader.report().batches == 3);
  loader = lf::Loader(noise_source(8), small_crops(), options);
  CHECK(loader.close(0));
  gate->open();
  CHECK(eventually([&] { return gate.use_count() == 1; }));
}

TEST_CASE("a stuck sample of a dropped epoch times out only if no other can start") {
  for (const int threads : {1, 2}) {
    const auto gate = std::make_shared<Gate>();
    lf::LoaderOptions options = options_for(1, threads);
    options.timeout_seconds = 0.4;
    const Hook hook = [gate](std::size_t i) { i == 0 ? gate->pass() : sleep_ms(120); };
    lf::Loader loader(noise_source(8, hook), small_crops(), options);
    loader.epoch(0, lf::Order{{0}});
    CHECK(eventually([&] { return gate->arrived == 1; }));
    const Indices rest{1, 2, 3, 4, 5, 6, 7};
    lf::Epoch epoch = loader.epoch(1, lf::Order{rest});
    if (threads == 1) {
      CHECK_THROWS_WITH_AS(epoch.next(), Contains("sample 0 has been in"), lf::TimeoutError);
    } else {
      Loaded all;
      while (all.indices.size() < rest.size()) {
        try {
          if (const auto batch = epoch.next()) all.add(*batch);
        } catch (const lf::TimeoutError& error) {  // a busy machine may hold up another
          REQUIRE(std::string(error.what()).find("sample 0") == std::string::npos);
        }
      }
      CHECK(all.indices == rest);
    }
    gate->open();
  }
}

TEST_CASE("a warning or a name that throws costs no batch") {
  struct Nameless : lf::Source {
    std::size_t size() const override { return 4; }
    std::string name(std::size_t /*index*/) const override { throw std::out_of_range("no name"); }
    void read(std::size_t index, lf::Sample& sample) const override {
      if (index == 1) throw lf::DataError("gone");
      draw_sample(index, sample);
    }
  };
  lf::LoaderOptions options = options_for(2, 2);
  options.on_error = lf::OnError::skip;
  options.on_warning = [](const std::string& message) { throw std::domain_error(message); };
  lf::Loader loader(Nameless(), small_crops(), options);
  lf::Epoch epoch = loader.epoch(0);
  CHECK_THROWS_WITH_AS(epoch.next(), "skipped sample 1: gone", std::domain_error);
  CHECK(loaded(epoch).sizes == Indices{2, 2});
}

// These wait by sleeping, and by wide margins, so that a busy machine changes no verdict. Each
// takes more epochs if the first is not enough to outweigh a hiccup.
lf::Report report_once_it_says(lf::Loader& loader, const char* words, int step_ms = 0) {
  for (int number = 0; number < 20; ++number) {
    for (lf::Epoch epoch = loader.epoch(number); epoch.next();) sleep_ms(step_ms);
    if (loader.report().verdict.c_str() == Contains(words)) break;
  }
  lf::Report report = loader.report();
  CHECK(report.verdict.c_str() == Contains(words));
  return report;
}

TEST_CASE("the verdict for a slow consumer") {
  lf::Loader loader(noise_source(12), small_crops(), options_for(2, 2));
  CHECK(loader.report().bottleneck == lf::Bottleneck::unknown);
  const lf::Report report = report_once_it_says(loader, "The consumer is the limit", 20);
  CHECK(report.bottleneck == lf::Bottleneck::consumer);
  CHECK(report.steps == report.batches - 1);
  CHECK(report.samples == 2 * report.batches);
  CHECK(report.step_seconds.median >= 0.02);
  CHECK(report.consumer_seconds <= report.step_seconds.max * static_cast<double>(report.steps));
  CHECK(report.step_seconds.max >= report.step_seconds.p99);
  CHECK(report.startup_seconds > 0);
  CHECK(report.describe().c_str() == Contains(report.verdict.c_str()));
}

TEST_CASE("the verdict for a slow source") {
  lf::Loader loader(noise_source(24, [](std::size_t) { sleep_ms(8); }), small_crops(),
                    options_for(4, 2));
  const lf::Report report = report_once_it_says(loader, "try more threads");
  CHECK(report.bottleneck == lf::Bottleneck::source);
  CHECK(report.stage_seconds.source >= 24 * 0.008);
  CHECK(report.workers.at(0).cpu_share >= 0);
  CHECK(report.workers.at(0).cpu_share < 0.5);
}

TEST_CASE("the verdict for one very slow sample") {
  lf::Loader loader(noise_source(60, [](std::size_t i) { sleep_ms(i == 2 ? 200 : 0); }),
                    small_crops(), options_for(30, 2));
  const lf::Report report = report_once_it_says(loader, "One sample is the limit: sample 2 took");
  CHECK(report.bottleneck == lf::Bottleneck::source);
  CHECK(report.slowest.at(0).seconds.source >= 0.2);
}

TEST_CASE("the verdict for a slow step of the caller's own") {
  const lf::Lambda slow("slow", [](lf::ImageView<std::uint8_t>, lf::Rng) { sleep_ms(8); });
  lf::Loader loader(noise_source(16), {lf::CenterCrop(4), slow}, options_for(4, 2));
  const lf::Report report = report_once_it_says(loader, "they mostly wait");
  CHECK(report.bottleneck == lf::Bottleneck::lambda);
  CHECK(report.describe().c_str() == Contains(" (own steps "));
}

TEST_CASE("the verdict names the costliest augmentation") {
  lf::Report report;
  report.samples = report.samples_loaded = 1000;
  report.batches = report.steps = 10;
  report.wait_seconds = 2;
  report.stage_seconds = {0, 1, 0, 0, 0, 3};
  report.workers.assign(1, {{0}, {0}, 0, 1000, 4, 0.98});
  const lf::detail::Placement placement;
  const lf::Pipeline pipeline{lf::RandomInvert(), lf::RandomRotation(9), lf::RandomEqualize()};
  const auto verdict = [&] {
    const auto costliest = lf::detail::costliest_step(pipeline, {{0.5, 2, 0.5}});
    return lf::detail::BottleneckFinder(report, placement, false, {}, costliest).verdict();
  };
  CHECK(verdict().first == lf::Bottleneck::augment);
  CHECK(verdict().second.c_str() == Contains("RandomRotation (number 2), at 2"));
  report.stage_seconds.decode = report.workers[0].busy_seconds = 9;
  CHECK(verdict().first == lf::Bottleneck::decode);
  CHECK(verdict().second.c_str() == Contains("augmenting takes 25%, and the costliest step is"));
}

TEST_CASE("the verdict for decoding turns on whether the workers got their CPUs") {
  lf::Report report;
  report.samples = report.samples_loaded = 4000;
  report.batches = report.steps = 10;
  report.wait_seconds = 2;
  report.stage_seconds = {0.2, 3, 0.6, 0, 0.2};
  report.workers.assign(2, {{0, 1}, {0}, 0, 2000, 2, 0.98});
  lf::detail::Placement placement;
  placement.cpus = {0, 1, 2, 3};
  placement.default_threads = 4;
  const auto verdict = [&] {
    return lf::detail::BottleneckFinder(report, placement, false).verdict();
  };
  CHECK(verdict().first == lf::Bottleneck::decode);
  CHECK(verdict().second.c_str() == Contains("raise threads to 4"));
  for (lf::WorkerReport& worker : report.workers) worker.cpu_share = 0.25;
  CHECK(verdict().first == lf::Bottleneck::cpus);
  CHECK(verdict().second.c_str() == Contains("only 25%"));
  placement.default_threads = 1;
  CHECK(verdict().second.c_str() == Contains("lower threads to 1"));

  lf::detail::CallerTerms terms;
  terms.threads = "hands";
  terms.prefetch = "lead";
  const auto advice = [&] {
    return lf::detail::BottleneckFinder(report, placement, false, terms).verdict().second;
  };
  CHECK(advice().c_str() == Contains("lower hands to 1"));
  placement.default_threads = 4;
  for (lf::WorkerReport& worker : report.workers) worker.cpu_share = 0.98;
  CHECK(advice().c_str() == Contains("raise hands to 4"));
  report.slowest = {{0, "raise prefetch.jpg", {0, 2, 0, 0, 0}, 1}};
  CHECK(advice().c_str() == Contains("raise prefetch.jpg took"));
  CHECK(advice().c_str() == Contains("store it smaller, or raise lead to hide it."));
}

}  // namespace
