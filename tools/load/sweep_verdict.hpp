// The figures of a sweep, and what they say: where scaling stops, and why. It measures nothing, so
// it serves any host's figures.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/loader/detail/duration_text.hpp"
#include "lanefeed/loader/report.hpp"

namespace load {

// What this rank may use of the host.
struct SweptHost {
  int cpus = 1;
  int cores = 1;
  int fast_cores = 1;  // as fast as the fastest
  int nodes = 1;
  double quota = 0;  // in CPUs, or 0 for none
};

// One loader, with one number of threads.
struct SweepPoint {
  int threads = 1;
  double images_per_second = 0;
  lanefeed::StepSeconds step;
  // The share of the time that the consumer waited for a batch.
  double wait_share = 1;
  // For each sample: the wall-clock time of its stages, and the CPU time of them all.
  lanefeed::StageSeconds stages;
  double cpu_seconds = 0;

  // These four add up to a worker's time from one sample to the next.
  double idle() const { return std::max(threads / images_per_second - stages.total(), 0.0); }
  double reading() const { return stages.source; }
  double computing() const { return std::min(cpu_seconds, stages.total() - reading()); }
  double kept_waiting() const { return stages.total() - reading() - computing(); }
};

// In rising order of threads, from one.
struct SweepSeries {
  std::string pinning;
  std::vector<SweepPoint> points;

  double speedup(const SweepPoint& point) const {
    return point.images_per_second / points.front().images_per_second;
  }
  const SweepPoint& fastest() const {
    return *std::max_element(points.begin(), points.end(), [](const auto& a, const auto& b) {
      return a.images_per_second < b.images_per_second;
    });
  }
};

struct SweepVerdict {
  // Of the series that the rest is about.
  std::string pinning;
  // The last number of threads that was worth its threads.
  int threads = 1;
  // One of none, consumer, prefetch, storage, quota, cpus, busy_host, smt, slow_cores and memory.
  std::string cause;
  std::string text;
  // False if other work took the CPUs. The figures then show neither scaling nor a best pinning.
  bool trusted = true;

  bool shows_stop() const { return trusted && cause != "none"; }
};

// 1, 2, 4, 8, 12, 16, 24, 32, 48, ... and `most`, with the counts at which the host changes.
inline std::vector<int> sweep_thread_counts(int most, const SweptHost& host) {
  std::vector<int> counts;
  for (int count = 1; count < most; count *= 2) {
    counts.push_back(count);
    if (count >= 8 && count * 3 / 2 < most) counts.push_back(count * 3 / 2);
  }
  std::vector<int> marks = {most};
  for (const int mark : {host.fast_cores, host.cores, host.cpus}) {
    if (mark < most) marks.push_back(mark);
  }
  // The gain from a few more threads would be lost in the noise.
  for (const int mark : marks) {
    const auto near = [&](int count) { return 8 * std::max(count - mark, mark - count) < mark; };
    counts.erase(std::remove_if(counts.begin(), counts.end(), near), counts.end());
  }
  counts.insert(counts.end(), marks.begin(), marks.end());
  std::sort(counts.begin(), counts.end());
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

namespace sweep_rules {

using lanefeed::detail::counted;
using lanefeed::detail::duration_text;
using lanefeed::detail::formatted;

// Rates that are closer than this count as equal.
inline constexpr double noise = 0.05;
// From this share of the CPUs on, other work spoils a sweep.
inline constexpr double busy_share = 0.2;

// The first point beyond which no other gains half of a lone thread's rate for each added thread.
inline std::size_t knee_of(const SweepSeries& series) {
  const std::vector<SweepPoint>& points = series.points;
  std::size_t knee = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double gain = series.speedup(points[i]) - series.speedup(points[knee]);
    if (gain >= 0.5 * (points[i].threads - points[knee].threads)) knee = i;
  }
  return knee;
}

struct Cause {
  const char* name;
  std::string text;
};

inline std::string change(double before, double after) {
  return "from " + duration_text(before) + " to " + duration_text(after);
}

inline Cause why_idle(const SweepPoint& past) {
  if (past.wait_share <= 0.1) {
    return {"consumer", "the batches are ready before the step wants them, so the workers idle"};
  }
  return {"prefetch", formatted("the workers idle %.0f%% of the time, while a batch waits for its "
                                "slowest sample. Raise --prefetch or --batch-size",
                                100 * past.idle() * past.images_per_second / past.threads)};
}

inline Cause why_kept_waiting(const SweepPoint& past, const SweptHost& host) {
  if (host.quota > 0 && past.threads > host.quota && host.quota < host.cpus) {
    return {"quota", formatted("the container's quota is %g CPUs", host.quota)};
  }
  if (past.threads > host.cpus) {
    return {"cpus", "this process has only " + counted(host.cpus, "CPU")};
  }
  return {"busy_host",
          formatted("the workers are kept off their CPUs %.0f%% of the time that they have work. "
                    "Look for other processes on them",
                    100 * past.kept_waiting() / past.stages.total())};
}

inline Cause why_slower(const SweepPoint& knee, const SweepPoint& past, const SweptHost& host) {
  const std::string slower =
      "a sample's CPU time goes " + change(knee.computing(), past.computing());
  if (past.threads > host.cores && host.cpus > host.cores) {
    return {"smt", formatted("threads past the %s share one with another thread, and %s",
                             counted(host.cores, "core").c_str(), slower.c_str())};
  }
  if (past.threads > host.fast_cores && host.cores > host.fast_cores) {
    return {"slow_cores", formatted("only %d of the %d cores are of the fastest kind, and %s",
                                    host.fast_cores, host.cores, slower.c_str())};
  }
  const double in_store = past.stages.collate - knee.stages.collate;
  return {"memory",
          slower +
              (2 * in_store >= past.computing() - knee.computing()
                   ? ", mostly in writing the batch, which points to memory bandwidth. Try "
                     "--dtype u8"
                   : ". The cores share something: memory bandwidth, a cache, a power limit, "
                     "or hardware threads that a virtual machine hides") +
              (host.nodes > 1 ? ". A rank for each NUMA node keeps its memory local" : "")};
}

// By the part of a worker's time for a sample that has grown most.
inline Cause cause_of(const SweepPoint& knee, const SweepPoint& past, const SweptHost& host) {
  const double idle = past.idle() - knee.idle();
  const double reading = past.reading() - knee.reading();
  const double kept_waiting = past.kept_waiting() - knee.kept_waiting();
  const double most = std::max({idle, reading, kept_waiting, past.computing() - knee.computing()});
  if (most == idle || past.wait_share <= 0.1) return why_idle(past);
  if (most == kept_waiting) return why_kept_waiting(past, host);
  if (most == reading) {
    return {"storage", "reading a sample goes " + change(knee.reading(), past.reading()) +
                           ". Try tar shards, or a local disk"};
  }
  return why_slower(knee, past, host);
}

// The median share of their working time for which the workers had no CPU, over the runs that had
// a CPU for each thread.
inline double share_taken_by_others(const std::vector<SweepSeries>& all, const SweptHost& host) {
  std::vector<double> shares;
  for (const SweepSeries& series : all) {
    for (const SweepPoint& point : series.points) {
      if (point.threads > host.cpus || (host.quota > 0 && point.threads > host.quota)) continue;
      if (point.stages.total() > 0) shares.push_back(point.kept_waiting() / point.stages.total());
    }
  }
  std::sort(shares.begin(), shares.end());
  return shares.empty() ? 0 : shares[shares.size() / 2];
}

inline std::string compare_pinnings(const std::vector<SweepSeries>& all, const SweepSeries& best) {
  std::string slower;
  for (const SweepSeries& other : all) {
    const double gain = best.fastest().images_per_second / other.fastest().images_per_second - 1;
    if (gain <= noise) continue;
    slower += formatted("%s%.0f%% faster than %s", slower.empty() ? "" : " and ", 100 * gain,
                        other.pinning.c_str());
  }
  if (!slower.empty()) return " At its best, --pinning " + best.pinning + " is " + slower + ".";
  return all.size() > 1 ? formatted(" Pinning changes the best rate by under %.0f%%.", 100 * noise)
                        : "";
}

}  // namespace sweep_rules

// Of the first series that is as fast as any.
inline SweepVerdict judge_sweep(const std::vector<SweepSeries>& all, const SweptHost& host) {
  using namespace sweep_rules;
  double top = 0;
  for (const SweepSeries& series : all) top = std::max(top, series.fastest().images_per_second);
  const SweepSeries& best = *std::find_if(all.begin(), all.end(), [&](const SweepSeries& series) {
    return series.fastest().images_per_second * (1 + noise) >= top;
  });
  if (const double taken = share_taken_by_others(all, host); taken >= busy_share) {
    return {best.pinning, 1, "busy_host",
            formatted("These figures cannot be trusted: other work took the CPUs, and in a typical "
                      "run the workers had none for %.0f%% of the time that they had work. Sweep "
                      "again when the host is quiet.",
                      100 * taken),
            false};
  }
  const std::size_t place = knee_of(best);
  const SweepPoint& knee = best.points[place];
  const std::string rate =
      formatted("%s, at %.0f images/s", counted(knee.threads, "thread").c_str(),
                knee.images_per_second) +
      (place > 0 ? formatted(" (%.1f times one thread's)", best.speedup(knee)) : "");
  SweepVerdict verdict{best.pinning, knee.threads, "none", {}};
  if (best.points.size() == 1) {
    verdict.text = "There is no scaling to measure with " + rate + ".";
  } else if (place + 1 == best.points.size()) {
    verdict.text = "Scaling holds up to the last count: " + rate + ".";
  } else {
    const SweepPoint& past = best.points[place + 1];
    const Cause cause = cause_of(knee, past, host);
    verdict.cause = cause.name;
    verdict.text = formatted("Scaling stops at %s. With %d it is %.0f images/s: %s.", rate.c_str(),
                             past.threads, past.images_per_second, cause.text.c_str());
  }
  verdict.text += compare_pinnings(all, best);
  return verdict;
}

}  // namespace load
