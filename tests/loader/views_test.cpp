// Batches with several views of each sample, and with masks.

#include <doctest/doctest.h>

#include <cstring>
#include <set>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/loader/check_source.hpp"
#include "support/loading.hpp"
#include "support/outcome.hpp"
#include "support/pictures.hpp"

namespace {

namespace lf = lanefeed;
using namespace support;  // NOLINT(google-build-using-namespace)
using doctest::Contains;

lf::Pipeline three_views() {
  return {lf::RandomHorizontalFlip(),
          lf::Views({{lf::RandomResizedCrop(5)},
                     {lf::RandomResizedCrop(3), lf::Normalize::imagenet()},
                     {lf::RandomCrop(7), lf::Grayscale()}})};
}

TEST_CASE("each view's images follow from the batch's plans, for substitutes and padding too") {
  lf::LoaderOptions options = options_for(4, 2);
  options.shuffle = true;
  options.on_error = lf::OnError::skip;
  options.rank = 1;
  options.world_size = 2;
  const Hook some_fail = [](std::size_t index) {
    if (index % 3 == 1) throw lf::DataError("bad");
  };
  std::vector<lf::Batch> batches;
  {
    lf::Loader loader(noise_source(21, some_fail), three_views(), options);
    for (const lf::Batch& batch : loader.epoch(1)) batches.push_back(batch);
  }
  std::set<lf::SampleKind> kinds;
  lf::Workspace workspace;
  lf::Sample sample;
  for (const lf::Batch& batch : batches) {
    REQUIRE(batch.view_count() == 3);
    CHECK((batch.dtype() == lf::DType::uint8 && batch.view(1).dtype() == lf::DType::float32));
    CHECK(batch.view(2).channels() == 1);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      kinds.insert(batch.kinds()[i]);
      draw_sample(batch.indices()[i], sample);
      CHECK((batch.source_sizes()[i] == sample.pixels().size()));
      for (std::size_t v = 0; v < 3; ++v) {
        const lf::Batch view = batch.view(v);
        const lf::Plan plan = view.plan(i);
        float expected[7 * 7 * 3];
        plan.run(lf::crop(sample.pixels(), plan.source_window()), workspace,
                 {expected, view.dtype(), view.layout(), view.image_size(), view.channels()});
        const std::size_t bytes = view.size_bytes() / view.size();
        CHECK(std::memcmp(static_cast<char*>(view.data()) + i * bytes, expected, bytes) == 0);
      }
    }
  }
  CHECK(kinds.size() == 3);
  CHECK_THROWS_WITH(batches.back().plan(3), Contains("outside a batch of 3"));
  CHECK_THROWS_WITH(batches.back().view(3), Contains("no view 3"));
}

TEST_CASE("views are the same for any thread count, and after a resume") {
  const auto make = [](int threads) {
    lf::LoaderOptions options = options_for(3, threads);
    options.shuffle = true;
    return lf::Loader(noise_source(20), three_views(), options);
  };
  const auto all_views = [](lf::Epoch epoch) {
    Loaded all;
    for (const lf::Batch& batch : epoch) all.add(batch).add(batch.view(1)).add(batch.view(2));
    return all;
  };
  lf::Loader one = make(1);
  lf::Loader many = make(7);
  CHECK(all_views(one.epoch(0)) == all_views(many.epoch(0)));
  lf::Epoch epoch = one.epoch(1);
  epoch.next();
  const Loaded resumed = all_views(many.resume(one.state()));
  CHECK(resumed.indices.size() == 3 * 17);
  CHECK(resumed == all_views(std::move(epoch)));
}

TEST_CASE("a batch does not keep the pipeline's seek index alive") {
  lf::PipelineOptions indexed;
  const std::weak_ptr<lf::SeekIndex> index = indexed.decode.index =
      std::make_shared<lf::SeekIndex>();
  std::optional<lf::Loader> loader;
  loader.emplace(noise_source(1),
                 lf::Pipeline({lf::Views({{lf::RandomCrop(4)}, {lf::RandomCrop(4)}})}, indexed),
                 options_for(1, 1));
  const lf::Batch batch = *loader->epoch(0).next();
  indexed = {};
  loader.reset();
  CHECK(index.expired());
  CHECK((batch.view(1).plan(0).output_size() == lf::Size{4, 4}));
}

TEST_CASE("image_size is for the views whose steps do not fix a size") {
  lf::LoaderOptions options = options_for(1, 1);
  const lf::Pipeline pipeline{lf::Views({{lf::RandomCrop(4)}, {}})};
  CHECK_THROWS_WITH(lf::Loader(noise_source(1), pipeline, options),
                    Contains("view 1: a batch needs"));
  options.image_size = lf::Size{9, 8};
  lf::Loader loader(noise_source(1), pipeline, options);
  const lf::Batch batch = *loader.epoch(0).next();
  CHECK((batch.image_size() == lf::Size{4, 4} && batch.view(1).image_size() == lf::Size{9, 8}));
}

TEST_CASE("each view has its masks, and a mask of another size is a bad sample") {
  const auto ids_of = [](std::size_t index) {
    return support::make_picture({9 + static_cast<int>(index % 4), index == 5 ? 7 : 8}, 1, index);
  };
  const lf::FunctionSource source(12, draw_sample, {}, [&](std::size_t index, lf::Sample& mask) {
    const lf::Image ids = ids_of(index);
    lf::flip(ids, mask.allocate_pixels(ids.size(), 1), lf::Flip::none);
  });
  const lf::Pipeline pipeline{
      lf::RandomHorizontalFlip(),
      lf::Views({{lf::RandomResizedCrop(6)}, {lf::RandomRotation(30.0), lf::RandomCrop(4)}})};
  lf::LoaderOptions options = options_for(5, 3);
  check_has(error_of([&] { loaded(lf::Loader(source, pipeline, options).epoch(0)); }),
            "the mask: it is 10x7, but its image is 10x8");
  const lf::CheckResult checked = lf::check_source(source);
  CHECK((checked.bad.size() == 1 && checked.bad[0].index == 5));

  options.on_error = lf::OnError::skip;
  options.max_bad_share = 0.5;
  lf::Loader loader(source, pipeline, options);
  lf::Workspace workspace;
  std::size_t masks = 0;
  for (const lf::Batch& batch : loader.epoch(0)) {
    for (const lf::Batch& view : {batch.view(0), batch.view(1)}) {
      for (std::size_t i = 0; i < view.size(); ++i, ++masks) {
        lf::Image expected(view.image_size(), 1);
        view.plan(i).run_mask(ids_of(view.indices()[i]), workspace, expected);
        CHECK(support::same_pixels({view.masks()[i].data(), view.image_size(), 1}, expected));
      }
    }
  }
  CHECK(masks == 24);

  const lf::Lambda unknown("unknown", [](lf::ImageView<std::uint8_t>, lf::Rng) {});
  CHECK_REFUSED(lf::Loader(source, {lf::CenterCrop(4), unknown}, options), "on_mask");
  lf::Loader plain(noise_source(1), small_crops(), options);
  CHECK_REFUSED(plain.epoch(0).next()->masks(), "no masks");
}

}  // namespace
