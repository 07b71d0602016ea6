#include "report.hpp"

#include "values.hpp"

namespace binding {
namespace {

nb::tuple stages(const lf::StageSeconds& seconds) {
  return nb::make_tuple(seconds.source, seconds.decode, seconds.resize, seconds.lambda,
                        seconds.collate);
}

template <class T, class Convert>
nb::list each(const std::vector<T>& values, Convert convert) {
  nb::list list;
  for (const T& value : values) list.append(convert(value));
  return list;
}

}  // namespace

nb::tuple to_python(const lf::SeekIndexStats& stats) {
  return nb::make_tuple(stats.hits, stats.misses, stats.damaged, stats.images, stats.bytes,
                        stats.full);
}

nb::dict to_python(const lf::Report& report) {
  const char* const limits[] = {"unknown", "consumer", "source", "decode", "lambda", "cpus"};
  const lf::StepSeconds& step = report.step_seconds;
  nb::dict fields;
  fields["bottleneck"] = limits[static_cast<int>(report.bottleneck)];
  fields["verdict"] = text_to_python(report.verdict);
  fields["batches"] = report.batches;
  fields["samples"] = report.samples;
  fields["startup_seconds"] = report.startup_seconds;
  fields["steps"] = report.steps;
  fields["wait_seconds"] = report.wait_seconds;
  fields["consumer_seconds"] = report.consumer_seconds;
  fields["step_seconds"] = nb::make_tuple(step.median, step.p90, step.p99, step.max);
  fields["samples_loaded"] = report.samples_loaded;
  fields["stage_seconds"] = stages(report.stage_seconds);
  fields["index"] = report.index ? nb::object(to_python(*report.index)) : nb::none();
  fields["index_advice"] = text_to_python(report.index_advice);
  fields["slowest"] = each(report.slowest, [](const lf::SlowSample& sample) {
    return nb::make_tuple(sample.index, name_to_python(sample.name), stages(sample.seconds),
                          sample.times);
  });
  fields["bad_samples"] = each(report.bad_samples, [](const lf::BadSample& sample) {
    return nb::make_tuple(sample.index, name_to_python(sample.name), text_to_python(sample.cause));
  });
  fields["workers"] = each(report.workers, [](const lf::WorkerReport& worker) {
    return nb::make_tuple(worker.allowed_cpus, worker.used_cpus, worker.node, worker.samples,
                          worker.busy_seconds, worker.cpu_share);
  });
  fields["warnings"] = each(report.warnings, text_to_python);
  fields["_text"] = text_to_python(report.describe());
  return fields;
}

}  // namespace binding
