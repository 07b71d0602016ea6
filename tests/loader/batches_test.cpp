// What is in the batches, in which order, and whose memory they use.

#include <doctest/doctest.h>

#include <set>

#include "lanefeed/kernels/crop.hpp"
#include "support/jpeg.hpp"
#include "support/loading.hpp"
#include "support/pictures.hpp"

namespace {

namespace lf = lanefeed;
using namespace support;  // NOLINT(google-build-using-namespace)
using doctest::Contains;

TEST_CASE("a batch holds what the pipeline makes of each sample, in any type and layout") {
  for (const auto dtype :
       {lf::DType::uint8, lf::DType::float32, lf::DType::float16, lf::DType::bfloat16}) {
    for (const auto layout : {lf::Layout::nchw, lf::Layout::nhwc}) {
      lf::LoaderOptions options = options_for(4, 2);
      options.dtype = dtype;
      options.layout = layout;
      options.shuffle = true;
      options.seed = 5;
      options.rank = 1;
      options.world_size = 2;
      lf::Loader loader(noise_source(20), small_crops(), options);
      const Loaded got = loaded(loader.epoch(3));
      REQUIRE(got.sizes == Indices{4, 4, 2});

      const std::size_t image_bytes = 6 * 6 * 3 * lf::element_bytes(dtype);
      std::vector<float> expected(6 * 6 * 3);
      lf::Workspace workspace;
      lf::Sample sample;
      for (std::size_t i = 0; i < 10; ++i) {
        draw_sample(got.indices[i], sample);
        small_crops().run(sample.pixels(), lf::Rng(5, 3, 2 * i + 1), workspace,
                          {expected.data(), dtype, layout, {6, 6}, 3});
        CHECK(std::memcmp(&got.bytes[i * image_bytes], expected.data(), image_bytes) == 0);
        CHECK(got.labels[i] == 10 * got.indices[i]);
      }
    }
  }
}

TEST_CASE("the bytes are the same for 1, 2, 7 and 64 threads, and any pinning or prefetch") {
  std::vector<ByteVector> files;
  files.reserve(9);
  for (int i = 0; i < 9; ++i) files.push_back(make_jpeg({24 + 5 * i, 40 - i}, i));
  const lf::FunctionSource source(
      75, [&](std::size_t index, lf::Sample& sample) { sample.borrow_bytes(files[index % 9]); });
  const auto two_epochs = [&](int threads, int prefetch, lf::Pinning pinning) {
    lf::LoaderOptions options = options_for(8, threads);
    options.shuffle = true;
    options.prefetch = prefetch;
    options.placement.pinning = pinning;
    lf::Loader loader(source, small_crops(), options);
    return loaded(loader.epoch(0)).add(loader.epoch(1));
  };
  const Loaded one = two_epochs(1, 1, lf::Pinning::off);
  CHECK(one.indices.size() == 150);
  CHECK(one.labels[0] == lf::no_label);
  CHECK(two_epochs(2, 0, lf::Pinning::core) == one);
  CHECK(two_epochs(7, 30, lf::Pinning::node) == one);
  CHECK(two_epochs(64, 0, lf::Pinning::node) == one);
}

TEST_CASE("drop_last, padding, and a rank with nothing to do") {
  lf::LoaderOptions options = options_for(3, 2);
  options.rank = 3;
  options.world_size = 4;
  const auto load = [&](std::size_t size) {
    lf::Loader loader(noise_source(size), small_crops(), options);
    Loaded all = loaded(loader.epoch(0));
    CHECK(all.sizes.size() == loader.size());
    CHECK(loader.report().warnings.empty() == (loader.size() > 0));
    return all;
  };
  CHECK(load(14).indices == Indices{3, 7, 11, 1});
  CHECK(load(14).kinds[2] == lf::SampleKind::regular);
  CHECK(load(14).kinds[3] == lf::SampleKind::padding);
  options.drop_last = true;
  CHECK(load(14).indices == Indices{3, 7, 11});
  CHECK(load(5).indices.empty());
  options.drop_last = false;
  options.sharding = lf::Sharding::exact;
  CHECK(load(2).indices.empty());
}

TEST_CASE("a caller's order is followed, its repeats differ, and nothing past it is read") {
  std::atomic<int> reads{0};
  lf::Loader loader(noise_source(10, [&](std::size_t) { ++reads; }), small_crops(),
                    options_for(1, 2));
  lf::Epoch epoch = loader.epoch(30, lf::Order{{7, 7, 2}});
  CHECK(epoch.size() == 3);
  const lf::Batch first = *epoch.next();
  const lf::Batch second = *epoch.next();
  CHECK(second.indices()[0] == 7);
  CHECK(second.positions()[0] == 1);
  CHECK(loaded(first).bytes != loaded(second).bytes);
  CHECK(loaded(epoch).indices == Indices{2});
  sleep_ms(10);
  CHECK(reads == 3);
}

TEST_CASE("resuming at any batch gives the rest of the epoch, and the next one") {
  for (const std::optional<lf::Order>& order :
       {std::optional<lf::Order>(), std::optional(lf::Order{{5, 5, 1, 22, 0, 9, 3, 3, 8}})}) {
    lf::LoaderOptions options = options_for(4, 2);
    options.shuffle = true;
    lf::Loader loader(noise_source(23), small_crops(), options);
    const Loaded whole = loaded(loader.epoch(4, order)).add(loader.epoch(5));

    options.threads = 3;
    Loaded before;
    lf::Epoch epoch = loader.epoch(4, order);
    for (std::size_t taken = 0; taken <= epoch.size(); ++taken) {
      lf::Loader restarted(noise_source(23), small_crops(), options);
      const lf::Epoch rest = restarted.resume(loader.state() + "\n", order);
      CHECK(rest.number() == 4);
      CHECK(restarted.state() == loader.state());
      CHECK(Loaded(before).add(rest).add(restarted.epoch(5)) == whole);
      if (taken < epoch.size()) before.add(*epoch.next());
    }
  }
}

TEST_CASE("a state is refused by another run, and when it is damaged") {
  lf::LoaderOptions options = options_for(4, 1);
  options.world_size = 2;
  lf::Loader loader(noise_source(20), small_crops(), options);
  loader.epoch(1).next();
  const std::string state = loader.state();
  const auto resume = [&](std::size_t size, const lf::Pipeline& pipeline) {
    lf::Loader other(noise_source(size), pipeline, options);
    return loaded(other.resume(state)).indices;
  };
  options.rank = 1;
  CHECK(resume(20, small_crops()) == Indices{9, 11, 13, 15, 17, 19});
  CHECK_THROWS_WITH_AS(resume(21, small_crops()), Contains("data set"), lf::ArgumentError);
  CHECK_THROWS_WITH_AS(resume(20, {lf::CenterCrop(6)}), Contains("recipe"), lf::ArgumentError);
  options.seed = 1;
  CHECK_THROWS_WITH_AS(resume(20, small_crops()), Contains("seed"), lf::ArgumentError);
  CHECK_THROWS_WITH_AS(loader.resume(state, lf::Order{{1}}), Contains("order"), lf::ArgumentError);

  CHECK_THROWS_WITH_AS(loader.resume("lanefeed-state 2 x"), Contains("version 2"), lf::DataError);
  for (std::size_t i = 0; i < state.size(); ++i) {
    CHECK_THROWS_AS(loader.resume(state.substr(0, i)), lf::DataError);
    std::string changed = state;
    changed[i] ^= 1;
    CHECK_THROWS_AS(loader.resume(changed), lf::DataError);
  }

  loader.epoch(1, lf::Order{{1, 2, 3}}).next();
  CHECK_THROWS_WITH_AS(loader.resume(loader.state(), lf::Order{{1, 2, 4}}),
                       Contains("different order"), lf::ArgumentError);
}

TEST_CASE("prefetch is bounded, runs on into the next epoch, and is dropped for another") {
  std::atomic<int> reads{0};
  lf::LoaderOptions options = options_for(4, 3);
  options.shuffle = true;
  options.prefetch = 2;
  lf::Loader loader(noise_source(16, [&](std::size_t) { ++reads; }), small_crops(), options);
  const auto settles_at = [&](int count) {
    const bool reached = eventually([&] { return reads >= count; });
    sleep_ms(5);
    return reached && reads == count;
  };
  CHECK(settles_at(0));
  const lf::Epoch first = loader.epoch(0);
  CHECK(settles_at(8));
  loaded(first);
  CHECK(settles_at(16 + 8));
  const Loaded second = loaded(loader.epoch(1));
  CHECK(settles_at(32 + 8));

  CHECK(loaded(loader.epoch(1)) == second);
  CHECK(settles_at(40 + 16 + 8));
  CHECK_THROWS_WITH_AS(loaded(first), Contains("epoch 0 is over"), lf::ArgumentError);
}

TEST_CASE("one slow sample holds up no other worker") {
  Gate gate;
  std::atomic<int> others{0};
  lf::LoaderOptions options = options_for(8, 2);
  options.prefetch = 2;
  lf::Loader loader(noise_source(16, [&](std::size_t i) { i == 0 ? gate.pass() : void(++others); }),
                    small_crops(), options);
  lf::Epoch epoch = loader.epoch(0);
  CHECK(eventually([&] { return others == 15; }));
  CHECK_FALSE(epoch.wait(0));
  CHECK_FALSE(epoch.wait(0.002));
  gate.open();
  CHECK(epoch.wait(1e300));
  CHECK(loaded(epoch).sizes == Indices{8, 8});
}

TEST_CASE("held batches are never overwritten or waited for, and outlive their loader") {
  std::vector<lf::Batch> held;
  Loaded expected;
  std::optional<lf::Epoch> orphan;
  {
    lf::Loader loader(noise_source(40), small_crops(), options_for(2, 3));
    expected = loaded(loader.epoch(0));
    for (const lf::Batch& batch : loader.epoch(0)) held.push_back(batch);
    loaded(loader.epoch(1));
    orphan = loader.epoch(2);
  }
  Loaded got;
  for (const lf::Batch& batch : held) got.add(batch);
  CHECK(got == expected);
  CHECK(held[0].images<std::uint8_t>().size() == 2);
  CHECK_THROWS_WITH_AS(held[0].images<float>(),
                       "the batch holds uint8 in nchw, not float32 in nchw", lf::ArgumentError);
  CHECK_THROWS_WITH_AS(orphan->next(), Contains("is gone"), lf::ArgumentError);
}

TEST_CASE("the caller's buffers are filled and reused, and running out is an error") {
  lf::LoaderOptions options = options_for(4, 2);
  lf::Loader plain(noise_source(22), small_crops(), options);
  const Loaded expected = loaded(plain.epoch(0));

  for (const std::size_t count : {1, 2, 5}) {
    std::set<void*> given;
    options.allocate = [&](std::size_t bytes) -> std::shared_ptr<void> {
      CHECK(bytes == 4 * 6 * 6 * 3);
      if (given.size() == count) return nullptr;
      const auto memory = std::make_shared<ByteVector>(bytes);
      given.insert(memory->data());
      return {memory, memory->data()};
    };
    lf::Loader loader(noise_source(22), small_crops(), options);
    CHECK(loaded(loader.epoch(0)) == expected);

    lf::Epoch epoch = loader.epoch(0);
    std::vector<lf::Batch> held;
    while (held.size() < count) held.push_back(*epoch.next());
    CHECK_THROWS_WITH_AS(epoch.next(), Contains("buffers have run out"), lf::Error);
    Loaded got;
    for (const lf::Batch& batch : held) {
      CHECK(given.count(batch.data()) == 1);
      got.add(batch);
    }
    held.clear();
    CHECK(got.add(epoch) == expected);
  }
}

TEST_CASE("without reuse, a buffer goes back to the caller with its batch") {
  std::vector<std::weak_ptr<void>> given;
  lf::LoaderOptions options = options_for(4, 2);
  options.reuse_buffers = false;
  options.allocate = [&](std::size_t bytes) {
    const auto memory = std::make_shared<ByteVector>(bytes);
    given.emplace_back(memory);
    return std::shared_ptr<void>(memory, memory->data());
  };
  lf::Loader loader(noise_source(40), small_crops(), options);
  lf::Epoch epoch = loader.epoch(0);
  for (std::size_t i = 0; i < 10; ++i) {
    std::optional<lf::Batch> batch = epoch.next();
    CHECK_FALSE(given.at(i).expired());
    batch.reset();
    CHECK(given.at(i).expired());
  }
}

TEST_CASE("synthetic mode loads one batch, and hands it out at every step") {
  std::atomic<int> reads{0};
  lf::LoaderOptions options = options_for(4, 2);
  options.synthetic = true;
  lf::Loader loader(noise_source(10, [&](std::size_t) { ++reads; }), small_crops(), options);
  CHECK(loaded(loader.epoch(0, lf::Order{{9}})).indices == Indices{9});
  CHECK(loaded(loader.epoch(1)).indices == Indices{0, 1, 2, 3, 0, 1, 2, 3, 0, 1});
  CHECK(loaded(loader.epoch(2)).sizes == Indices{4, 4, 2});
  CHECK(reads == 5);
  CHECK(loader.report().verdict.c_str() == Contains("consumer alone"));
}

TEST_CASE("impossible options are refused by name") {
  const auto refused = [](const char* words, const lf::Pipeline& pipeline, auto change) {
    lf::LoaderOptions options = options_for(4, 1);
    change(options);
    CHECK_THROWS_WITH_AS(lf::Loader(noise_source(4), pipeline, options), Contains(words),
                         lf::ArgumentError);
  };
  using O = lf::LoaderOptions&;
  refused("batch size is 0", small_crops(), [](O o) { o.batch_size = 0; });
  refused("too large", small_crops(), [](O o) { o.batch_size = SIZE_MAX; });
  refused("rank 2", small_crops(), [](O o) { o.rank = o.world_size = 2; });
  refused("-1 threads", small_crops(), [](O o) { o.threads = -1; });
  refused("prefetch", small_crops(), [](O o) { o.prefetch = -1; });
  refused("max_bad_share", small_crops(), [](O o) { o.max_bad_share = 2; });
  refused("time-out", small_crops(), [](O o) { o.timeout_seconds = -1; });
  refused("the steps give 6x6", small_crops(), [](O o) { o.image_size = lf::Size{5, 5}; });
  refused("image_size", {lf::Resize(4)}, [](O) {});
  refused("float", {lf::CenterCrop(4), lf::Normalize::imagenet()},
          [](O o) { o.dtype = lf::DType::uint8; });
  CHECK_THROWS_WITH_AS(lf::Loader(noise_source(0), small_crops()), Contains("no samples"),
                       lf::ArgumentError);
}

TEST_CASE("steps that fix no size work on images of the size that the caller states") {
  lf::LoaderOptions options = options_for(1, 1);
  options.image_size = lf::Size{9, 8};
  options.layout = lf::Layout::nhwc;
  lf::Loader loader(noise_source(2), lf::Pipeline(), options);
  lf::Epoch epoch = loader.epoch(0);
  lf::Sample sample;
  draw_sample(0, sample);
  CHECK(std::memcmp(epoch.next()->data(), sample.pixels().data(), 9 * 8 * 3) == 0);
  CHECK_THROWS_WITH_AS(epoch.next(), Contains("sample 1: "), lf::ArgumentError);
}

}  // namespace
