// check_source, on sources whose contents are known.
#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "lanefeed/loader/check_source.hpp"
#include "support/jpeg.hpp"
#include "support/loading.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

// Samples 1, 3 and 5 are bad, 2 is damaged, and 6 is pixels.
class Mixed : public lf::Source {
 public:
  Mixed() {
    files[2].resize(files[2].size() / 2);
    files[2].insert(files[2].end(), {0xFF, 0xD9});
    files[3].resize(files[3].size() - 40);
  }

  std::size_t size() const override { return 7; }
  void read(std::size_t index, lf::Sample& sample) const override {
    if (index == 5) throw std::runtime_error("the disk is gone");
    if (index == 6) {
      sample.allocate_pixels({20, 30}, 3);
    } else {
      sample.borrow_bytes(files[index]);
    }
  }
  std::int64_t label(std::size_t index) const override { return index < 2 ? lf::no_label : 1; }
  std::string name(std::size_t index) const override { return "file " + std::to_string(index); }
  std::uint64_t fingerprint() const override { return 1; }

  std::vector<ByteVector> files = {make_jpeg({30, 20}), ByteVector(), make_jpeg({160, 160}),
                                   make_jpeg({64, 48}), make_jpeg({9, 8})};
};

std::vector<std::size_t> indices_of(const std::vector<lf::BadSample>& samples) {
  std::vector<std::size_t> indices;
  indices.reserve(samples.size());
  for (const lf::BadSample& sample : samples) indices.push_back(sample.index);
  return indices;
}

}  // namespace

TEST_CASE("a check lists the bad and damaged samples in order, and sums up the rest") {
  const Mixed source;
  for (const int threads : {0, 1, 4}) {
    lf::CheckOptions options;
    options.threads = threads;
    const lf::CheckResult result = lf::check_source(source, options);
    REQUIRE((indices_of(result.bad) == std::vector<std::size_t>{1, 3, 5}));
    CHECK(result.bad[0].cause == "the file is empty");
    CHECK(result.bad[1].cause.find("cut short") != std::string::npos);
    CHECK((result.bad[2].name == "file 5" && result.bad[2].cause == "the disk is gone"));
    REQUIRE((indices_of(result.damaged) == std::vector<std::size_t>{2}));
    CHECK(result.damaged[0].cause.find("premature end") != std::string::npos);

    CHECK((result.good == 4 && result.unlabelled == 1));
    REQUIRE(result.formats.size() == 2);
    CHECK((result.formats[0].format == "JPEG" && result.formats[0].samples == 3));
    CHECK((result.formats[1].format == "pixels" && result.formats[1].samples == 1));
    CHECK((result.smallest == lf::Size{9, 8} && result.largest == lf::Size{160, 160}));
    CHECK(result.median == lf::Size{20, 30});
    CHECK(result.bytes == source.files[0].size() + source.files[2].size() + source.files[4].size());
  }
}

TEST_CASE("the decode options decide what a check finds") {
  lf::CheckOptions options;
  options.decode.accept_truncated = true;
  options.decode.max_pixels = 10'000;
  const lf::CheckResult result = lf::check_source(Mixed(), options);
  CHECK((indices_of(result.bad) == std::vector<std::size_t>{1, 2, 5}));
  CHECK((indices_of(result.damaged) == std::vector<std::size_t>{3}));

  options.decode.max_pixels = 1;
  const lf::FunctionSource one(1, [](std::size_t /*index*/, lf::Sample& /*sample*/) {});
  const lf::CheckResult none = lf::check_source(one, options);
  CHECK((none.good == 0 && none.bad.size() == 1 && none.median == lf::Size{0, 0}));
}

TEST_CASE("a check refuses bad options") {
  lf::CheckOptions options;
  options.threads = -1;
  CHECK_THROWS_AS(lf::check_source(Mixed(), options), lf::ArgumentError);
  options.threads = 2;
  options.decode.color = static_cast<lf::Color>(2);
  CHECK_THROWS_AS(lf::check_source(Mixed(), options), lf::ArgumentError);
}

TEST_CASE("a check's progress function can cancel it") {
  std::atomic<bool> cancelled{false};
  const lf::FunctionSource endless(std::size_t{1} << 40, [&](std::size_t, lf::Sample& sample) {
    while (!cancelled) std::this_thread::yield();
    sample.allocate_pixels({1, 1}, 1);
  });
  lf::CheckOptions options;
  options.threads = 1;
  options.on_progress = [&](std::size_t done, std::size_t samples) {
    CHECK((done == 0 && samples == endless.size()));
    cancelled = true;
    throw std::length_error("enough");
  };
  CHECK_THROWS_AS(lf::check_source(endless, options), std::length_error);
}

TEST_CASE("a cancelled check leaves a stuck read behind, unless its source is only borrowed") {
  const auto gate = std::make_shared<support::Gate>();
  std::atomic<int> returned{0};
  auto source = std::make_shared<lf::FunctionSource>(9, [&, gate](std::size_t, lf::Sample&) {
    gate->pass();
    support::sleep_ms(20);
    ++returned;
  });
  lf::CheckOptions options;
  options.threads = 1;
  options.on_progress = [&](std::size_t, std::size_t) {
    if (gate->arrived > 0) throw std::length_error("enough");
  };
  CHECK_THROWS_AS(lf::check_source(source, options), std::length_error);
  CHECK(returned == 0);
  options.on_progress = [&](std::size_t, std::size_t) {
    if (gate->arrived < 2) return;
    gate->open();
    throw std::length_error("enough");
  };
  CHECK_THROWS_AS(lf::check_source(*source, options), std::length_error);
  CHECK(returned >= 1);
  source.reset();
  CHECK(support::eventually([&] { return gate.use_count() == 1; }));
}
