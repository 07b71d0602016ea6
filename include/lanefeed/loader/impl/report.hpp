#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <string>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/cpu_list.hpp"
#include "lanefeed/loader/detail/duration_text.hpp"
#include "lanefeed/loader/report.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::string describe_consumer(const Report& report) {
  std::string text = formatted(
      "delivered  %s in %s\n", counted(report.samples, "sample").c_str(),
      formatted("%" PRIu64 " batch%s", report.batches, report.batches == 1 ? "" : "es").c_str());
  text += formatted("start-up   waited %s\n", duration_text(report.startup_seconds).c_str());
  if (report.steps == 0) return text;
  text += formatted(
      "steady     waited %s, consumed %s, in %s\n", duration_text(report.wait_seconds).c_str(),
      duration_text(report.consumer_seconds).c_str(), counted(report.steps, "step").c_str());
  const StepSeconds& step = report.step_seconds;
  return text + formatted("a step     median %s, p90 %s, p99 %s, max %s\n",
                          duration_text(step.median).c_str(), duration_text(step.p90).c_str(),
                          duration_text(step.p99).c_str(), duration_text(step.max).c_str());
}

inline std::string describe_stages(const StageSeconds& seconds, double samples) {
  const auto each = [&](double total) { return duration_text(total / samples); };
  return "source " + each(seconds.source) + ", decode " + each(seconds.decode) + ", resize " +
         each(seconds.resize) + (seconds.augment > 0 ? ", augment " + each(seconds.augment) : "") +
         (seconds.lambda > 0 ? ", own steps " + each(seconds.lambda) : "") + ", collate " +
         each(seconds.collate);
}

inline std::string describe_slow(const SlowSample& sample) {
  using Stage = std::pair<double, const char*>;
  const StageSeconds& seconds = sample.seconds;
  const Stage longest =
      std::max<Stage>({{seconds.source, "source"},
                       {seconds.decode, "decode"},
                       {seconds.resize, "resize"},
                       {seconds.augment, "augment"},
                       {seconds.lambda, "own steps"},
                       {seconds.collate, "collate"}},
                      [](const Stage& a, const Stage& b) { return a.first < b.first; });
  return formatted("slow       %-8s %s (%s %s)\n", duration_text(seconds.total()).c_str(),
                   sample.name.c_str(), longest.second, duration_text(longest.first).c_str());
}

inline std::string describe_index(const SeekIndexStats& index, const std::string& advice) {
  if (index.hits + index.misses == 0) return {};
  return formatted("seek index hit %.0f%% of %s, and holds %s in %.1f MB%s%s\n",
                   100 * index.hit_rate(), counted(index.hits + index.misses, "JPEG").c_str(),
                   counted(index.images, "image").c_str(), static_cast<double>(index.bytes) / 1e6,
                   advice.empty() ? "" : ". ", advice.c_str());
}

inline std::string describe_worker(std::size_t number, const WorkerReport& worker) {
  std::string text =
      formatted("worker %-3zu %s, busy %s", number, counted(worker.samples, "sample").c_str(),
                duration_text(worker.busy_seconds).c_str());
  if (worker.cpu_share >= 0) text += formatted(", CPU share %.0f%%", 100 * worker.cpu_share);
  if (!worker.used_cpus.empty())
    text += ", ran on " + format_cpu_list(from_public(worker.used_cpus));
  if (!worker.allowed_cpus.empty())
    text += ", may use " + format_cpu_list(from_public(worker.allowed_cpus));
  if (worker.node >= 0) text += formatted(" (node %d)", worker.node);
  return text + "\n";
}

}  // namespace detail

LANEFEED_INLINE std::string Report::describe() const {
  const Report& report = *this;
  std::string text = detail::describe_consumer(report);
  const double loaded = std::max(static_cast<double>(report.samples_loaded), 1.0);
  text += "a sample   " + detail::describe_stages(report.stage_seconds, loaded) + "\n";
  if (report.index) text += detail::describe_index(*report.index, report.index_advice);
  for (const SlowSample& sample : report.slowest) text += detail::describe_slow(sample);
  for (std::size_t i = 0; i < report.workers.size(); ++i) {
    text += detail::describe_worker(i, report.workers[i]);
  }
  for (const BadSample& sample : report.bad_samples) {
    text += "bad        " + sample.name + ": " + sample.cause + "\n";
  }
  for (const std::string& warning : report.warnings) text += "warning    " + warning + "\n";
  return text + report.verdict + "\n";
}

LANEFEED_END_NAMESPACE
