// Several views of a sample, and what a batch tells of each sample's plan.
#include <doctest/doctest.h>

#include <algorithm>
#include <lanefeed/lanefeed.hpp>
#include <vector>

#include "support/jpeg.hpp"

namespace lf = lanefeed;

TEST_CASE("views") {
  const lf::Views views({{lf::RandomCrop(8)}, {lf::RandomCrop(8)}});
  CHECK((views.transforms.size() == 2 && lf::max_views == 64));
  const lf::Pipeline pipeline{lf::RandomCrop(40), views};
  CHECK(pipeline.view_count() == 2);
  // Later releases keep the fingerprint and the draws.
  CHECK(pipeline.fingerprint() == 13030243989818246619U);
  const lf::Rect window = pipeline.view(1).plan({64, 48}, lf::Rng(0)).source_window();
  CHECK((window == lf::Rect{30, 12, 8, 8}));

  const support::ByteVector file = support::make_jpeg({64, 48});
  const lf::Image decoded = lf::decode(file);
  lf::Image images[] = {{{8, 8}, 3}, {{8, 8}, 3}, {{8, 8}, 3}};
  std::vector<lf::AnyTensorView> slots = {images[0], images[1]};
  lf::Workspace workspace;
  CHECK((pipeline.run_views(file, lf::Rng(0), workspace, slots) == lf::Size{64, 48}));
  slots[1] = images[2];
  CHECK((pipeline.run_views(decoded, lf::Rng(0), workspace, slots) == lf::Size{64, 48}));
  CHECK(std::equal(images[1].data(), images[1].data() + 8 * 8 * 3, images[2].data()));

  const auto read = [&](std::size_t /*index*/, lf::Sample& sample) { sample.borrow_bytes(file); };
  lf::LoaderOptions options;
  options.threads = 1;
  lf::Loader loader(lf::FunctionSource(1, read), pipeline, options);
  const lf::Batch batch = *loader.epoch(0).next();
  CHECK((batch.view_count() == 2 && batch.source_sizes()[0] == lf::Size{64, 48}));
  CHECK((batch.view(1).plan(0).source_window() == window));
}
