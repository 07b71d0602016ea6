// What becomes of a batch's bad samples. They count only when the batch is asked for, and in the
// order of its slots, so that neither prefetching nor the workers' timing shows.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/reading.hpp"
#include "lanefeed/loader/detail/slot_filler.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Sorts `failures`, as the functions below need. A sample is recorded and told of only once.
inline void record_failures(std::vector<Failure>& failures, const Source& source,
                            Journal& journal) {
  // They are nearly in order. std::stable_sort makes Clang 19 warn inside GCC 12's library.
  const auto by_slot = [](const Failure& a, const Failure& b) { return a.slot < b.slot; };
  for (auto next = failures.begin(); next != failures.end(); ++next) {
    std::rotate(std::upper_bound(failures.begin(), next, *next, by_slot), next, next + 1);
  }
  bool all_replaced = true;
  for (const Failure& failure : failures) {
    all_replaced = all_replaced && failure.replaced;
    const BadSample sample{failure.index, name_of(source, failure.index), failure.cause};
    if (journal.add_bad(sample) && all_replaced) {
      journal.tell("skipped " + sample.name + ": " + sample.cause);
    }
  }
}

inline std::uint64_t bad_slots(const std::vector<Failure>& failures) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (i == 0 || failures[i].slot != failures[i - 1].slot) ++count;
  }
  return count;
}

// The sample's name, the cause, and the caller's advice for it.
inline std::string describe_failure(const Failure& failure, const WorkerInputs& inputs) {
  std::string text = name_of(*inputs.source, failure.index) + ": " + failure.cause;
  if (failure.kind == Failure::Kind::timeout) return with_advice(text, inputs.terms.timeout_advice);
  if (failure.kind == Failure::Kind::size) return with_advice(text, inputs.terms.size_advice);
  return text;
}

[[noreturn]] inline void throw_failure(const Failure& failure, const WorkerInputs& inputs) {
  const std::string text = describe_failure(failure, inputs);
  if (failure.kind == Failure::Kind::timeout) fail<TimeoutError>("%s", text.c_str());
  if (failure.kind == Failure::Kind::memory) fail<Error>("%s", text.c_str());
  if (inputs.on_error == OnError::skip) {
    fail<DataError>("gave up skipping: %" PRIu64 " samples in a row were bad. The last was %s",
                    SlotFiller::max_attempts, text.c_str());
  }
  if (failure.kind == Failure::Kind::data) fail<DataError>("%s", text.c_str());
  fail<ArgumentError>("%s", text.c_str());
}

// Of this rank's epoch.
struct EpochTally {
  std::uint64_t bad;  // so far
  std::size_t samples;
};

// Throws if a slot was left empty, or if too many have been skipped.
inline void check_failures(const std::vector<Failure>& failures, const WorkerInputs& inputs,
                           double max_bad_share, EpochTally epoch) {
  // A share of a small data set would be no sample at all.
  constexpr std::uint64_t always_skipped = 10;
  for (const Failure& failure : failures) {
    if (!failure.replaced) throw_failure(failure, inputs);
  }
  if (!failures.empty() && epoch.bad > always_skipped &&
      static_cast<double>(epoch.bad) > max_bad_share * static_cast<double>(epoch.samples)) {
    fail<DataError>("gave up skipping: %" PRIu64
                    " of the epoch's %zu samples were bad, over the "
                    "share of %g (max_bad_share). The last was %s",
                    epoch.bad, epoch.samples, max_bad_share,
                    describe_failure(failures.back(), inputs).c_str());
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
