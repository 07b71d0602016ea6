#include "sweep.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "json.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/loader.hpp"
#include "lanefeed/simd/isa.hpp"
#include "output_file.hpp"
#include "recipes.hpp"
#include "sweep_charts.hpp"
#include "sweep_verdict.hpp"

namespace load {
namespace {

namespace lf = lanefeed;
using lf::detail::counted;

// Far more bytes than any cache of the CPU holds, and few enough for the page cache.
constexpr std::size_t most_samples = 8192;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

SweptHost describe_host(const lf::detail::Topology& topology,
                        const lf::detail::Placement& placement) {
  const auto nodes = lf::detail::nodes_of(topology, placement.cpus);
  std::multiset<int> capacities;
  for (const auto& node : nodes) {
    for (const auto& core : node.cores) capacities.insert(core.capacity);
  }
  // Cores of one kind may differ a little, by their highest clock.
  const auto fast = capacities.lower_bound(*capacities.rbegin() * 9 / 10);
  return {static_cast<int>(placement.cpus.size()), static_cast<int>(capacities.size()),
          static_cast<int>(std::distance(fast, capacities.end())), static_cast<int>(nodes.size()),
          topology.quota / static_cast<double>(placement.rank.count)};
}

double cpu_seconds_of(const lf::Report& report) {
  double seconds = 0;
  for (const lf::WorkerReport& worker : report.workers) {
    seconds += worker.busy_seconds * (worker.cpu_share < 0 ? 1 : worker.cpu_share);
  }
  return seconds;
}

// What the workers spent on each sample between two reports.
void take_costs(const lf::Report& before, const lf::Report& after, SweepPoint& point) {
  using Stages = lf::StageSeconds;
  const auto samples = static_cast<double>(after.samples_loaded - before.samples_loaded);
  for (double Stages::*stage : {&Stages::source, &Stages::decode, &Stages::resize, &Stages::lambda,
                                &Stages::collate, &Stages::augment}) {
    point.stages.*stage =
        std::max(after.stage_seconds.*stage - before.stage_seconds.*stage, 0.0) / samples;
  }
  point.cpu_seconds = std::max(cpu_seconds_of(after) - cpu_seconds_of(before), 0.0) / samples;
}

lf::StepSeconds percentiles(std::vector<double> steps) {
  std::sort(steps.begin(), steps.end());
  const auto at = [&](std::size_t percent) {
    return steps[(steps.size() * percent + 99) / 100 - 1];
  };
  return {at(50), at(90), at(99), steps.back()};
}

JsonObject point_json(const SweepSeries& series, const SweepPoint& point) {
  return JsonObject()
      .add("threads", point.threads)
      .add("pinning", series.pinning)
      .add("images_per_second", point.images_per_second)
      .add("speedup", series.speedup(point))
      .add("step_seconds", JsonObject()
                               .add("median", point.step.median)
                               .add("p90", point.step.p90)
                               .add("p99", point.step.p99)
                               .add("max", point.step.max))
      .add("sample_seconds", JsonObject()
                                 .add("compute", point.computing())
                                 .add("read", point.reading())
                                 .add("no_cpu", point.kept_waiting())
                                 .add("idle", point.idle()));
}

// Every loader takes the same samples, which the first pass has put into the page cache and the
// seek index. Otherwise a later one would be faster only for being later.
class Sweep {
 public:
  Sweep(const DataSet& data, const Flags& flags)
      : data_(data), flags_(flags), pipeline_(pipeline_with_index(flags)) {
    const lf::detail::Topology topology = lf::detail::host_topology();
    const lf::detail::Placement placement =
        lf::detail::place_workers(topology, flags.loader.placement, flags.loader.threads);
    host_ = describe_host(topology, placement);
    counts_ = sweep_thread_counts(static_cast<int>(placement.workers.size()), host_);
    // On one node, pinning to it is no pinning.
    if (host_.nodes > 1) pinnings_.emplace_back(lf::Pinning::node, "node");
    pinnings_.emplace_back(lf::Pinning::off, "off");
    pinnings_.emplace_back(lf::Pinning::core, "core");

    const std::size_t size = data.source->size();
    const std::size_t used = std::min(size, most_samples);
    for (std::size_t i = 0; i < used; ++i) samples_.indices.push_back(i * size / used);
    if (!flags.chart.empty()) chart_.emplace(flags.chart);
  }

  void run() {
    if (!flags_.json) print_heading();
    warm_up();
    for (const auto& pinning : pinnings_) all_.push_back({pinning.second, {}});
    // The pinnings take turns, so that a drift of the host's speed falls on them alike.
    for (const int threads : counts_) {
      for (std::size_t s = 0; s < all_.size(); ++s) {
        all_[s].points.push_back(measure(threads, pinnings_[s].first));
        if (flags_.json) continue;
        std::fputs(sweep_table_row(all_[s], all_[s].points.back()).c_str(), stdout);
        std::fflush(stdout);
      }
    }
    const SweepVerdict verdict = judge_sweep(all_, host_);
    if (chart_) {
      const std::string svg = SweepPicture(all_, verdict).svg();
      chart_->write(svg.data(), svg.size());
      chart_->close();
    }
    std::puts(
        (flags_.json ? json(verdict) : "\n" + sweep_bars(all_, verdict) + verdict.text).c_str());
  }

 private:
  static lf::Pipeline pipeline_with_index(Flags flags) {
    flags.pipeline.decode.index = std::make_shared<lf::SeekIndex>(flags.loader.index.max_bytes);
    return make_pipeline(flags);
  }

  lf::Loader make_loader(int threads, lf::Pinning pinning) {
    lf::LoaderOptions options = flags_.loader;
    options.threads = threads;
    options.placement.pinning = pinning;
    options.drop_last = false;
    options.rank = 0;
    options.world_size = 1;
    options.on_warning = [this](const std::string& message) {
      if (std::find(warnings_.begin(), warnings_.end(), message) != warnings_.end()) return;
      warnings_.push_back(message);
      std::fprintf(stderr, "lanefeed-load: %s\n", message.c_str());
    };
    return {data_.source, pipeline_, options};
  }

  void warm_up() {
    lf::Loader loader = make_loader(counts_.back(), pinnings_.front().first);
    for (lf::Epoch epoch = loader.epoch(0, samples_); epoch.next();) {
    }
  }

  // Long enough that the workers seldom run dry at its end, in whole batches.
  lf::Order repeated_samples() const {
    const std::size_t batch = flags_.loader.batch_size;
    const std::size_t length = std::max<std::size_t>((1 << 19) / batch, 4) * batch;
    lf::Order order;
    for (std::size_t i = 0; i < length; ++i) {
      order.indices.push_back(samples_.indices[i % samples_.indices.size()]);
    }
    return order;
  }

  SweepPoint measure(int threads, lf::Pinning pinning) {
    const lf::Order order = repeated_samples();
    lf::Loader loader = make_loader(threads, pinning);
    std::optional<lf::Epoch> epoch = loader.epoch(0, order);
    double waited = 0;
    const auto step = [&] {
      const double start = now();
      std::optional<lf::Batch> batch = epoch->next();
      if (!batch) batch = epoch.emplace(loader.epoch(epoch->number() + 1, order)).next();
      waited += now() - start;
      std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(flags_.step_ms));
      return now() - start;
    };
    // The buffers and the workers' scratch are touched for the first time.
    for (double spent = step(); spent < flags_.sweep_seconds / 5;) spent += step();

    const lf::Report before = loader.report();
    const double start = now();
    waited = 0;
    std::vector<double> steps;
    do {
      steps.push_back(step());
    } while (now() - start < flags_.sweep_seconds ||
             loader.report().samples_loaded == before.samples_loaded);
    const double seconds = now() - start;
    const lf::Report after = loader.report();

    SweepPoint point;
    point.threads = threads;
    // What the workers made, since a few steps may live on batches that were made before.
    point.images_per_second =
        static_cast<double>(after.samples_loaded - before.samples_loaded) / seconds;
    point.step = percentiles(std::move(steps));
    point.wait_share = waited / seconds;
    take_costs(before, after, point);
    return point;
  }

  void print_heading() const {
    std::printf("data       %s: %zu of %s, loaded once beforehand\n", data_.name.c_str(),
                samples_.indices.size(), counted(data_.source->size(), "image").c_str());
    std::printf("recipe     %s\n", pipeline_.describe().c_str());
    std::printf("host       %s on %s and %s, %s", counted(host_.cpus, "CPU").c_str(),
                counted(host_.cores, "core").c_str(), counted(host_.nodes, "node").c_str(),
                lf::isa_name(lf::active_isa()));
    if (host_.quota > 0) std::printf(", with a quota of %g", host_.quota);
    std::printf("\nsweep      %zu runs of %g s, in batches of %zu\n\n%s",
                counts_.size() * pinnings_.size(), flags_.sweep_seconds, flags_.loader.batch_size,
                sweep_table_heading);
    std::fflush(stdout);
  }

  std::string json(const SweepVerdict& verdict) const {
    std::vector<JsonObject> points;
    for (const SweepSeries& series : all_) {
      for (const SweepPoint& point : series.points) points.push_back(point_json(series, point));
    }
    return JsonObject()
        .add("isa", lf::isa_name(lf::active_isa()))
        .add("data", JsonObject()
                         .add("name", data_.name)
                         .add("synthetic", data_.synthetic)
                         .add("samples", data_.source->size())
                         .add("used", samples_.indices.size()))
        .add("recipe", pipeline_.describe())
        .add("batch_size", flags_.loader.batch_size)
        .add("host", JsonObject()
                         .add("cpus", host_.cpus)
                         .add("cores", host_.cores)
                         .add("nodes", host_.nodes)
                         .add("quota", host_.quota))
        .add("points", points)
        .add("scaling", JsonObject()
                            .add("pinning", verdict.pinning)
                            .add("threads", verdict.threads)
                            .add("cause", verdict.cause))
        .add("verdict", verdict.text)
        .add("warnings", warnings_)
        .text();
  }

  const DataSet& data_;
  const Flags& flags_;
  const lf::Pipeline pipeline_;
  SweptHost host_;
  std::vector<int> counts_;
  std::vector<std::pair<lf::Pinning, const char*>> pinnings_;  // the default's equal first
  lf::Order samples_;
  std::optional<OutputFile> chart_;
  std::vector<SweepSeries> all_;  // one for each pinning
  std::vector<std::string> warnings_;
};

}  // namespace

void sweep(const DataSet& data, const Flags& flags) { Sweep(data, flags).run(); }

}  // namespace load
