// Owns a loader's parts, and sees to their lifetime: starting, closing, and the child of a fork.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/loader/detail/batch_stream.hpp"
#include "lanefeed/loader/detail/epoch_state.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/make_report.hpp"
#include "lanefeed/loader/detail/start_workers.hpp"
#include "lanefeed/loader/detail/watchdog.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Only `report` may run beside another call.
class LoaderImpl {
 public:
  // The workers start last, and the deleter stops them: nothing between can leave them running.
  static std::shared_ptr<LoaderImpl> make(std::shared_ptr<const Source> source, Pipeline pipeline,
                                          const LoaderOptions& options, const CallerTerms& terms) {
    std::shared_ptr<LoaderImpl> loader(new LoaderImpl(source.get(), pipeline, options), destroy);
    loader->start(std::move(source), std::move(pipeline), terms);
    return loader;
  }

  void check_process() const {
    if (process_ == process_id()) return;
    fail<Error>(
        "this loader was made before a fork, which leaves its threads behind: make a new "
        "one in the child");
  }

  const EpochState& epoch() const { return epoch_; }

  BatchStream& stream() {
    if (closed_) fail<ArgumentError>("the loader is closed");
    return *stream_;
  }

  Report report() { return make_report(journal_, workers_, epoch_, options_); }

  bool close(double seconds) {
    const Clock::time_point start = Clock::now();
    return close_while([&] { return seconds_of(Clock::now() - start) < seconds; });
  }

 private:
  LoaderImpl(const Source* source, const Pipeline& pipeline, const LoaderOptions& options)
      : options_(checked_options(options, source)),
        format_(batch_format(pipeline, options, source->has_masks())),
        epoch_(first_state(*source, pipeline, options), options_),
        journal_(options.on_warning),
        watchdog_(options.timeout_seconds, [this] { return report(); }) {}

  void start(std::shared_ptr<const Source> source, Pipeline pipeline, const CallerTerms& terms) {
    for (const std::string& told : SourceAccess::warnings_of(*source)) journal_.keep(told);
    workers_ = start_workers(std::move(source), std::move(pipeline), options_, terms, journal_);
    stream_.emplace(options_, format_, epoch_, *workers_.pool, journal_, watchdog_);
    warn_of_placement(workers_, journal_);
  }

  static void destroy(LoaderImpl* loader) {
    // In the child of a fork its threads do not exist, and may hold any of its locks: leak it.
    if (loader->process_ != process_id()) return;
    // A source may refer to the caller's variables, so a worker is left in it only as a last
    // resort.
    const Clock::time_point start = Clock::now();
    const Watchdog& watchdog = loader->watchdog_;
    loader->close_while([&] {
      const Clock::time_point now = Clock::now();
      return seconds_of(now - start) < std::min(watchdog.timeout(), 1.0) ||
             (!watchdog.saw_stuck_sample() &&
              seconds_of(now - loader->workers_.pool->newest()) < watchdog.timeout());
    });
    delete loader;
  }

  template <class Patient>
  bool close_while(Patient patient) {
    if (process_ != process_id() || !workers_.pool) return true;
    if (!closed_) {
      closed_ = true;
      journal_.turn_to(Journal::Turn::nobody);
      all_ended_ = workers_.pool->stop(patient);
      if (stream_) stream_->release_buffers();
    }
    return all_ended_;
  }

  const LoaderOptions options_;
  const std::shared_ptr<const BatchFormat> format_;
  const long process_ = process_id();
  EpochState epoch_;
  Journal journal_;
  Watchdog watchdog_;
  StartedWorkers workers_;
  std::optional<BatchStream> stream_;

  bool closed_ = false;
  bool all_ended_ = true;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
