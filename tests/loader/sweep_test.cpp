// What lanefeed-load --sweep makes of figures from large hosts. They are made up, each by a simple
// model of one limit.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "../../tools/load/sweep_charts.hpp"
#include "support/outcome.hpp"

namespace {

using load::SweepPoint;
using load::SweepSeries;
using load::SweptHost;
using support::check_has;

constexpr SweptHost graviton{64, 64, 64, 1, 0};

// A lone thread loads 1,000 samples a second, and `most` threads' worth is all that the host
// gives. `lose` says where each sample's lost time goes. The rates wobble by 2%.
SweepSeries limited(const SweptHost& host, double most,
                    const std::function<void(SweepPoint&, double)>& lose,
                    const char* name = "off") {
  SweepSeries series{name, {}};
  for (const int threads : load::sweep_thread_counts(host.cpus, host)) {
    SweepPoint point;
    point.threads = threads;
    const double wobble = series.points.size() % 2 == 0 ? 1 : 0.98;
    point.images_per_second = 1000 * std::min<double>(threads, most) * wobble;
    const double step = 64 / point.images_per_second;
    point.step = {step, 1.2 * step, 1.5 * step, 2 * step};
    point.stages = {0.05e-3, 0.7e-3, 0.15e-3, 0, 0.1e-3, 0};
    point.cpu_seconds = 1e-3;
    lose(point, threads / point.images_per_second - 1e-3);
    series.points.push_back(point);
  }
  return series;
}

void idle(SweepPoint& /*point*/, double /*lost*/) {}
void ahead(SweepPoint& point, double lost) { point.wait_share = lost > 0.1e-3 ? 0.01 : 0.5; }
void reading(SweepPoint& point, double lost) { point.stages.source += lost; }
void off_cpu(SweepPoint& point, double lost) { point.stages.decode += lost; }
void decoding(SweepPoint& point, double lost) {
  point.stages.decode += lost;
  point.cpu_seconds += lost;
}
void storing(SweepPoint& point, double lost) {
  point.stages.collate += lost;
  point.cpu_seconds += lost;
}

std::string limit(const SweptHost& host, double most, void (*lose)(SweepPoint&, double)) {
  const load::SweepVerdict verdict = load::judge_sweep({limited(host, most, lose)}, host);
  return verdict.cause + " at " + std::to_string(verdict.threads);
}

}  // namespace

TEST_CASE("a sweep goes from one thread to all, by way of the counts at which the host changes") {
  using Counts = std::vector<int>;
  CHECK(load::sweep_thread_counts(1, {}) == Counts{1});
  CHECK(load::sweep_thread_counts(64, graviton) == Counts{1, 2, 4, 8, 12, 16, 24, 32, 48, 64});
  CHECK(load::sweep_thread_counts(36, {36, 18, 18, 1, 0}) == Counts{1, 2, 4, 8, 12, 18, 24, 36});
  CHECK(load::sweep_thread_counts(5, {3, 3, 3, 1, 0}) == Counts{1, 2, 3, 4, 5});
}

TEST_CASE("a sweep says where scaling stops, and why") {
  CHECK(limit(graviton, 64, idle) == "none at 64");
  CHECK(limit(graviton, 58, decoding) == "none at 64");
  CHECK(limit(graviton, 35, storing) == "memory at 32");
  CHECK(limit(graviton, 35, decoding) == "memory at 32");
  CHECK(limit(graviton, 12, reading) == "storage at 12");
  CHECK(limit(graviton, 24, idle) == "prefetch at 24");
  CHECK(limit(graviton, 8, ahead) == "consumer at 8");
  CHECK(limit(graviton, 48, off_cpu) == "busy_host at 48");
  CHECK(limit({64, 64, 64, 1, 16}, 16, off_cpu) == "quota at 16");
  CHECK(limit({64, 32, 32, 2, 0}, 38, decoding) == "smt at 32");
  CHECK(limit({64, 32, 32, 2, 0}, 17, storing) == "memory at 16");
  CHECK(limit({64, 64, 16, 1, 0}, 19, decoding) == "slow_cores at 16");
  CHECK(limit({}, 1, idle) == "none at 1");
  CHECK(load::judge_sweep({limited(graviton, 32, off_cpu)}, {32, 32, 32, 1, 0}).cause == "cpus");

  SweepSeries with_dip = limited(graviton, 64, idle);
  with_dip.points[4].images_per_second /= 2;
  CHECK(load::judge_sweep({with_dip}, graviton).threads == 64);
}

TEST_CASE("a sweep on a busy host draws no conclusion") {
  const SweptHost host{2, 2, 2, 1, 0};
  std::vector<SweepSeries> all = {limited(host, 2, idle), limited(host, 2, idle, "core")};
  for (SweepSeries& series : all) {
    const double slowing = series.pinning == "off" ? 4 : 2.5;
    for (SweepPoint& point : series.points) {
      point.images_per_second /= slowing;
      off_cpu(point, (slowing - 1) * 1e-3);
    }
  }
  const load::SweepVerdict verdict = load::judge_sweep(all, host);
  CHECK(verdict.cause == "busy_host");
  check_has(verdict.text, "cannot be trusted: other work took the CPUs");
  check_has(verdict.text, "74% of the time");
  CHECK(verdict.text.find("pinning") == std::string::npos);
  CHECK(load::sweep_bars(all, verdict).find("scaling stops") == std::string::npos);
  const std::string svg = load::SweepPicture(all, verdict).svg();
  check_has(svg, "the host was busy");
  check_has(svg, "log scale");
  // A quota that is below one CPU is no other work.
  CHECK(load::judge_sweep(all, {2, 2, 2, 1, 0.25}).trusted);
}

TEST_CASE("a sweep's verdict and charts are of the best pinning") {
  const SweptHost host{64, 64, 64, 2, 0};
  const std::vector<SweepSeries> all = {limited(host, 25, storing, "node"),
                                        limited(host, 20, storing, "off"),
                                        limited(host, 35, storing, "core")};
  const load::SweepVerdict verdict = load::judge_sweep(all, host);
  check_has(verdict.text, "Scaling stops at 32 threads, at 31360 images/s (31.4 times one");
  check_has(verdict.text, "mostly in writing the batch");
  check_has(verdict.text, "--pinning core is 40% faster than node and 75% faster than off.");
  check_has(load::sweep_bars(all, verdict),
            "     32  core     " + std::string(37, '#') + ". 31360  <- scaling stops\n");
  check_has(load::SweepPicture(all, verdict).svg(), ">scaling stops: memory<");

  const load::SweepVerdict tie =
      load::judge_sweep({limited(host, 34, storing), limited(host, 35, storing, "core")}, host);
  CHECK(tie.pinning == "off");
  check_has(tie.text, "Pinning changes the best rate by under 5%.");
}
