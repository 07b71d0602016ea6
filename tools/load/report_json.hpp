// A loader's report in JSON, with the names of its fields.
#pragma once

#include <vector>

#include "json.hpp"
#include "lanefeed/loader/report.hpp"

namespace load {

inline JsonObject stages_json(const lanefeed::StageSeconds& seconds) {
  return JsonObject()
      .add("source", seconds.source)
      .add("decode", seconds.decode)
      .add("resize", seconds.resize)
      .add("lambda", seconds.lambda)
      .add("collate", seconds.collate)
      .add("augment", seconds.augment);
}

inline JsonObject index_json(const lanefeed::Report& report) {
  const lanefeed::SeekIndexStats stats = report.index.value_or(lanefeed::SeekIndexStats());
  return JsonObject()
      .add("enabled", report.index.has_value())
      .add("hits", stats.hits)
      .add("misses", stats.misses)
      .add("hit_rate", stats.hit_rate())
      .add("damaged", stats.damaged)
      .add("images", stats.images)
      .add("bytes", stats.bytes)
      .add("full", stats.full)
      .add("max_bytes", stats.max_bytes);
}

inline JsonObject report_json(const lanefeed::Report& report) {
  constexpr const char* bottlenecks[] = {"unknown", "consumer", "source", "decode",
                                         "lambda",  "cpus",     "augment"};
  std::vector<JsonObject> slowest;
  for (const lanefeed::SlowSample& sample : report.slowest) {
    slowest.emplace_back()
        .add("index", sample.index)
        .add("name", sample.name)
        .add("seconds", stages_json(sample.seconds))
        .add("times", sample.times);
  }
  std::vector<JsonObject> bad;
  for (const lanefeed::BadSample& sample : report.bad_samples) {
    bad.emplace_back()
        .add("index", sample.index)
        .add("name", sample.name)
        .add("cause", sample.cause);
  }
  std::vector<JsonObject> workers;
  for (const lanefeed::WorkerReport& worker : report.workers) {
    workers.emplace_back()
        .add("allowed_cpus", worker.allowed_cpus)
        .add("used_cpus", worker.used_cpus)
        .add("node", worker.node)
        .add("samples", worker.samples)
        .add("busy_seconds", worker.busy_seconds)
        .add("cpu_share", worker.cpu_share);
  }
  return JsonObject()
      .add("bottleneck", bottlenecks[static_cast<int>(report.bottleneck)])
      .add("verdict", report.verdict)
      .add("batches", report.batches)
      .add("samples", report.samples)
      .add("startup_seconds", report.startup_seconds)
      .add("steps", report.steps)
      .add("wait_seconds", report.wait_seconds)
      .add("consumer_seconds", report.consumer_seconds)
      .add("step_seconds", JsonObject()
                               .add("median", report.step_seconds.median)
                               .add("p90", report.step_seconds.p90)
                               .add("p99", report.step_seconds.p99)
                               .add("max", report.step_seconds.max))
      .add("samples_loaded", report.samples_loaded)
      .add("stage_seconds", stages_json(report.stage_seconds))
      .add("index", index_json(report))
      .add("index_advice", report.index_advice)
      .add("slowest", slowest)
      .add("bad_samples", bad)
      .add("workers", workers)
      .add("warnings", report.warnings);
}

}  // namespace load
