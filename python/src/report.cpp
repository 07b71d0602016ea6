#include "report.hpp"

#include <initializer_list>
#include <optional>
#include <vector>

#include "values.hpp"

namespace binding {
namespace {

struct Field {
  template <class T>
  Field(const char* key, const T& content) : name(key), value(nb::cast(content)) {}

  const char* name;
  nb::object value;
};

// The keywords of a dataclass.
nb::dict fields_of(std::initializer_list<Field> list) {
  nb::dict fields;
  for (const Field& field : list) fields[field.name] = field.value;
  return fields;
}

// The library has negative numbers for what it does not know.
template <class T>
std::optional<T> if_known(T value) {
  return value < 0 ? std::nullopt : std::optional<T>(value);
}

nb::dict stages(const lf::StageSeconds& seconds) {
  return fields_of({{"source", seconds.source},
                    {"decode", seconds.decode},
                    {"resize", seconds.resize},
                    {"lambda_", seconds.lambda},
                    {"augment", seconds.augment},
                    {"collate", seconds.collate}});
}

template <class T, class Convert>
nb::list each(const std::vector<T>& values, Convert convert) {
  nb::list list;
  for (const T& value : values) list.append(convert(value));
  return list;
}

}  // namespace

nb::dict to_python(const lf::SeekIndexStats& stats) {
  return fields_of({{"hits", stats.hits},
                    {"misses", stats.misses},
                    {"damaged", stats.damaged},
                    {"images", stats.images},
                    {"bytes", stats.bytes},
                    {"full", stats.full},
                    {"max_bytes", stats.max_bytes}});
}

nb::dict to_python(const lf::Report& report) {
  const char* const limits[] = {"unknown", "consumer", "source", "decode",
                                "lambda",  "cpus",     "augment"};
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
  fields["step_seconds"] =
      fields_of({{"median", step.median}, {"p90", step.p90}, {"p99", step.p99}, {"max", step.max}});
  fields["samples_loaded"] = report.samples_loaded;
  fields["stage_seconds"] = stages(report.stage_seconds);
  fields["index"] = report.index ? nb::object(to_python(*report.index)) : nb::none();
  fields["index_advice"] = text_to_python(report.index_advice);
  fields["slowest"] = each(report.slowest, [](const lf::SlowSample& sample) {
    return fields_of({{"index", sample.index},
                      {"name", name_to_python(sample.name)},
                      {"seconds", stages(sample.seconds)},
                      {"times", sample.times}});
  });
  fields["bad_samples"] = each(report.bad_samples, [](const lf::BadSample& sample) {
    return fields_of({{"index", sample.index},
                      {"name", name_to_python(sample.name)},
                      {"cause", text_to_python(sample.cause)}});
  });
  fields["workers"] = each(report.workers, [](const lf::WorkerReport& worker) {
    return fields_of({{"allowed_cpus", worker.allowed_cpus},
                      {"used_cpus", worker.used_cpus},
                      {"node", if_known(worker.node)},
                      {"samples", worker.samples},
                      {"busy_seconds", worker.busy_seconds},
                      {"cpu_share", if_known(worker.cpu_share)}});
  });
  fields["warnings"] = each(report.warnings, text_to_python);
  fields["_text"] = text_to_python(report.describe());
  return fields;
}

}  // namespace binding
