// The loader on host/'s portable fallback.

#define LANEFEED_PORTABLE_HOST
#include <doctest/doctest.h>

#include "lanefeed/host/impl/placement.hpp"
#include "lanefeed/host/impl/system_portable.hpp"
#include "support/loading.hpp"

namespace {

namespace lf = lanefeed;
using doctest::Contains;

TEST_CASE("without Linux's interfaces, the loader uses every CPU and pins nothing") {
  lf::LoaderOptions options = support::options_for(4, 0);
  lf::Loader loader(support::noise_source(22), support::small_crops(), options);
  const support::Loaded all = support::loaded(loader.epoch(0));
  CHECK(all.sizes == support::Indices{4, 4, 4, 4, 4, 2});

  const lf::Report report = loader.report();
  CHECK(report.workers.size() == std::thread::hardware_concurrency());
  CHECK(report.warnings.empty());
  CHECK(report.workers[0].allowed_cpus.empty());
  CHECK(report.workers[0].cpu_share < 0);
  CHECK(report.bottleneck != lf::Bottleneck::unknown);
  CHECK(lf::describe_placement().c_str() == Contains("no node"));

  if (report.workers.size() < 2) return;
  options.placement.pinning = lf::Pinning::core;
  lf::Loader pinned(support::noise_source(22), support::small_crops(), options);
  CHECK(support::loaded(pinned.epoch(0)) == all);
  CHECK(pinned.report().warnings.at(0).c_str() == Contains("unpinned"));
}

}  // namespace
