// Where a loader's time went, and what limits it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/codec/seek_index_stats.hpp"
#include "lanefeed/core/config.hpp"
#include "lanefeed/pipeline/stage_seconds.hpp"

namespace lanefeed {

/// What limits the rate.
enum class Bottleneck {
  unknown,   ///< nothing has been loaded yet
  consumer,  ///< the batches are ready before they are wanted
  source,    ///< storage, or the caller's function that reads a sample
  decode,    ///< with the library's steps
  lambda,    ///< the caller's own steps
  cpus,      ///< the workers have too few
  augment,   ///< the steps that change colours, blur, warp or erase
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// A step is the consumer's time with one batch, and its wait for the next.
struct StepSeconds {
  /// Of the last 4096 steps.
  double median = 0;
  double p90 = 0;
  double p99 = 0;
  /// Of all.
  double max = 0;
};

/// A sample that took long, by its index and name in the source.
struct SlowSample {
  std::size_t index = 0;
  std::string name;
  /// Of its slowest load, which may still be going on.
  StageSeconds seconds;
  /// How often it was among the slowest.
  std::uint64_t times = 1;
};

/// A sample that could not be loaded.
struct BadSample {
  std::size_t index = 0;
  std::string name;
  std::string cause;
};

/// One worker thread.
struct WorkerReport {
  /// The CPUs that the kernel lets it use, and those that it was seen on. Empty if unknown.
  std::vector<int> allowed_cpus;
  std::vector<int> used_cpus;
  /// The NUMA node that it is pinned to, or -1.
  int node = -1;
  std::uint64_t samples = 0;
  /// The time that it had a sample in hand.
  double busy_seconds = 0;
  /// The share of that time that it ran on a CPU, from 0 to 1. Negative if unknown.
  double cpu_share = -1;
};

/// A snapshot. Everything counts from the loader's construction.
struct Report {
  Bottleneck bottleneck = Bottleneck::unknown;
  /// One sentence: what limits the rate, and what to try.
  std::string verdict;

  /// Handed to the consumer.
  std::uint64_t batches = 0;
  std::uint64_t samples = 0;

  /// The consumer's waits for the first batch of each epoch that was not prefetched.
  double startup_seconds = 0;
  /// The steady state, which is every other step: the consumer's waits, and its own time.
  std::uint64_t steps = 0;
  double wait_seconds = 0;
  double consumer_seconds = 0;
  StepSeconds step_seconds;

  /// Summed over the workers, for all that they loaded, which includes what was prefetched.
  std::uint64_t samples_loaded = 0;
  StageSeconds stage_seconds;

  /// Unless the seek index is off. The advice is a sentence on how to raise its hit rate, or empty.
  std::optional<SeekIndexStats> index;
  std::string index_advice;

  /// Up to five, the slowest first.
  std::vector<SlowSample> slowest;
  /// Each one met in a batch that was asked for, once.
  std::vector<BadSample> bad_samples;
  std::vector<WorkerReport> workers;
  std::vector<std::string> warnings;

  /// As lines for people to read, with the verdict last.
  std::string describe() const;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/loader/impl/report.hpp"
#endif
