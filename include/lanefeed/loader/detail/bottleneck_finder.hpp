// Reads a report's figures, and says in one sentence what limits the rate.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/loader/detail/caller_terms.hpp"
#include "lanefeed/loader/detail/duration_text.hpp"
#include "lanefeed/loader/report.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The step of the pipeline that has spent the longest on augmenting.
struct CostliestStep {
  const char* name = "";
  std::size_t place = 0;
  double seconds = 0;
};

class BottleneckFinder {
 public:
  using Verdict = std::pair<Bottleneck, std::string>;

  BottleneckFinder(const Report& report, const Placement& placement, bool synthetic,
                   CallerTerms terms = {}, CostliestStep costliest = {})
      : report_(report),
        placement_(placement),
        synthetic_(synthetic),
        terms_(std::move(terms)),
        costliest_(costliest),
        stages_(report.stage_seconds),
        busy_(stages_.total()) {
    for (const WorkerReport& worker : report.workers) {
      if (worker.cpu_share < 0) continue;
      cpu_ = std::max(cpu_, 0.0) + worker.cpu_share * worker.busy_seconds;
    }
  }

  Verdict verdict() const {
    if (busy_ <= 0) return {Bottleneck::unknown, "Nothing has been loaded yet."};
    if (consumer_is_limit()) return {Bottleneck::consumer, about_consumer()};
    if (one_sample_is_limit()) return about_one_sample();
    const bool callers_code = stages_.source + stages_.lambda >= busy_ / 2;
    if (placement_.narrowed && (!callers_code || computing())) {
      return {Bottleneck::cpus, about_narrowed_mask()};
    }
    if (callers_code && stages_.source >= stages_.lambda) {
      return {Bottleneck::source, about_source()};
    }
    if (callers_code) return {Bottleneck::lambda, about_lambda()};
    // The library's own stages never block, so time there without a CPU was spent queueing for one.
    const double own = stages_.decode + stages_.resize + stages_.collate + stages_.augment;
    if (cpu_ >= 0 && cpu_ < 0.6 * own) return {Bottleneck::cpus, about_crowding()};
    if (stages_.augment >= own / 2) return {Bottleneck::augment, about_augmenting()};
    return {Bottleneck::decode, about_decoding()};
  }

 private:
  double loaded() const { return std::max(static_cast<double>(report_.samples_loaded), 1.0); }
  double threads() const { return static_cast<double>(report_.workers.size()); }
  double percent(double seconds) const { return 100 * seconds / busy_; }
  std::string each(double seconds) const { return duration_text(seconds / loaded()); }
  bool computing() const { return cpu_ >= busy_ / 2; }
  double waited_share() const {
    return report_.wait_seconds / std::max(report_.wait_seconds + report_.consumer_seconds, 1e-12);
  }

  bool consumer_is_limit() const {
    if (report_.steps == 0) return false;
    if (synthetic_) return true;
    // Taking a few prefetched batches at once involves no wait either, and shows nothing.
    const double batch =
        static_cast<double>(report_.samples) / static_cast<double>(report_.batches);
    const double loading =
        busy_ / loaded() * batch / threads() * static_cast<double>(report_.steps);
    return waited_share() <= 0.1 && report_.consumer_seconds >= loading / 2;
  }

  // It is far slower than the rest, and accounts for half of the consumer's waiting.
  bool one_sample_is_limit() const {
    if (report_.slowest.empty()) return false;
    const SlowSample& sample = report_.slowest.front();
    const auto times = static_cast<double>(sample.times);
    const double cost = sample.seconds.total() * times;
    const double others = std::max(busy_ - cost, 0.0) / std::max(loaded() - times, 1.0);
    return loaded() > times && sample.seconds.total() >= 20 * others &&
           cost >= (report_.startup_seconds + report_.wait_seconds) / 2;
  }

  std::string about_consumer() const {
    const std::string step =
        duration_text(report_.consumer_seconds / static_cast<double>(report_.steps));
    if (synthetic_) {
      return formatted(
          "The consumer alone takes %s a step on a synthetic batch; compare that with a real run.",
          step.c_str());
    }
    return formatted(
        "The consumer is the limit: it takes %s a step and waits for batches %.1f%% of the time, "
        "so a faster loader would not help; speed up the model or the training step.",
        step.c_str(), 100 * waited_share());
  }

  Verdict about_one_sample() const {
    const SlowSample& sample = report_.slowest.front();
    const double total = sample.seconds.total();
    const auto sentence = [&](const char* stage, const char* advice) {
      return formatted(
          "One sample is the limit: %s took %s, mostly in %s; %s, or raise %s to hide it.",
          sample.name.c_str(), duration_text(total).c_str(), stage, advice,
          terms_.prefetch.c_str());
    };
    if (sample.seconds.source >= total / 2) {
      return {Bottleneck::source, sentence("the source", "see why it is slow to read")};
    }
    if (sample.seconds.lambda >= total / 2) {
      return {Bottleneck::lambda, sentence("your own steps", "profile them on it")};
    }
    if (sample.seconds.augment >= total / 2) {
      return {Bottleneck::augment, sentence("augmenting", "resize before you augment")};
    }
    return {Bottleneck::decode, sentence("decoding", "store it smaller")};
  }

  std::string about_narrowed_mask() const {
    return formatted(
        "Too few CPUs are the limit: the workers have only CPU %s, because the thread that made "
        "the loader was bound there; set the option cpus to \"all\", or unset OMP_PROC_BIND.",
        format_cpu_list(placement_.cpus).c_str());
  }

  std::string about_source() const {
    return formatted(
        "Storage or the source is the limit: reading takes %s a sample, %.0f%% of the workers' "
        "time%s.",
        each(stages_.source).c_str(), percent(stages_.source),
        computing() ? ", mostly computing; profile the function that reads a sample"
                    : "; try more threads to overlap the waits, or faster storage, and look for a "
                      "lock in the source");
  }

  std::string about_lambda() const {
    return formatted(
        "Your own steps are the limit: they take %s a sample, %.0f%% of the workers' time; %s.",
        each(stages_.lambda).c_str(), percent(stages_.lambda),
        cpu_ < 0 || computing() ? "profile them, or move them after the resize"
                                : "they mostly wait, so look for a lock that they share, such as "
                                  "Python's GIL, or try more threads");
  }

  std::string about_crowding() const {
    const std::string advice =
        threads() > placement_.default_threads
            ? formatted("lower %s to %d", terms_.threads.c_str(), placement_.default_threads)
            : "move other work off them";
    return formatted(
        "Too few CPUs are the limit: the %s on CPUs %s ran for only %.0f%% of their working time; "
        "give the loader more CPUs or quota, or %s.",
        counted(report_.workers.size(), "worker").c_str(), format_cpu_list(placement_.cpus).c_str(),
        percent(cpu_), advice.c_str());
  }

  std::string more_workers() const {
    if (threads() < placement_.default_threads) {
      return formatted("raise %s to %d", terms_.threads.c_str(), placement_.default_threads);
    }
    const bool reads_block = cpu_ >= 0 && cpu_ < 0.8 * busy_ && stages_.source > 0.2 * busy_;
    return reads_block ? "try more threads to overlap the reads" : "add CPUs";
  }

  std::string costliest() const {
    return formatted("the costliest step is %s (number %zu), at %s", costliest_.name,
                     costliest_.place + 1, each(costliest_.seconds).c_str());
  }

  std::string about_augmenting() const {
    return formatted(
        "Augmenting is the limit: it takes %s a sample, %.0f%% of the time of %s, and %s; %s, or "
        "run that step on a smaller image.",
        each(stages_.augment).c_str(), percent(stages_.augment),
        counted(report_.workers.size(), "worker").c_str(), costliest().c_str(),
        more_workers().c_str());
  }

  std::string about_decoding() const {
    const double seconds = stages_.decode + stages_.resize + stages_.collate;
    const std::string augmenting = costliest_.seconds > 0
                                       ? formatted(" (augmenting takes %.0f%%, and %s)",
                                                   percent(stages_.augment), costliest().c_str())
                                       : "";
    return formatted(
        "Decoding is the limit: with resizing it takes %s a sample, %.0f%% of the time of %s%s; "
        "%s, "
        "or store smaller images.",
        each(seconds).c_str(), percent(seconds), counted(report_.workers.size(), "worker").c_str(),
        augmenting.c_str(), more_workers().c_str());
  }

  const Report& report_;
  const Placement& placement_;
  bool synthetic_;
  CallerTerms terms_;
  CostliestStep costliest_;
  StageSeconds stages_;
  double busy_;
  double cpu_ = -1;  // negative if unknown
};

}  // namespace detail
LANEFEED_END_NAMESPACE
