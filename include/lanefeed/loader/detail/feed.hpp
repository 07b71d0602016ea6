// The consumer's side of a loader: starting epochs, and waiting for their batches.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/descriptor.hpp"
#include "lanefeed/loader/batch.hpp"
#include "lanefeed/loader/detail/bottleneck_finder.hpp"
#include "lanefeed/loader/detail/failures.hpp"
#include "lanefeed/loader/detail/journal.hpp"
#include "lanefeed/loader/detail/loader_index.hpp"
#include "lanefeed/loader/detail/prefetcher.hpp"
#include "lanefeed/loader/detail/watchdog.hpp"
#include "lanefeed/loader/detail/worker_pool.hpp"
#include "lanefeed/pipeline/detail/pipeline_access.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Only `report` may run beside another call.
class Feed {
 public:
  static constexpr double forever = std::numeric_limits<double>::max();

  // The workers start last, and the deleter stops them: nothing between can leave them running.
  static std::shared_ptr<Feed> make(std::shared_ptr<const Source> source, Pipeline pipeline,
                                    const LoaderOptions& options) {
    std::shared_ptr<Feed> feed(new Feed(source.get(), pipeline, options), destroy);
    feed->start_workers(std::move(source), std::move(pipeline));
    return feed;
  }

  void check_process() const {
    if (process_ == process_id()) return;
    fail<Error>(
        "this loader was made before a fork, which leaves its threads behind: make a new "
        "one in the child");
  }

  std::size_t batches_per_epoch() const { return batches_per_epoch_; }
  std::uint64_t ticket() const { return ticket_; }
  const LoaderState& state() const { return state_; }
  std::size_t epoch_batches() const { return epoch_batches_; }

  void start_epoch(std::uint64_t epoch, std::optional<Order> order) {
    start(make_order(epoch, std::move(order)), 0, 0);
  }

  void resume(const LoaderState& saved, std::optional<Order> given) {
    check_same_run(saved, state_);
    std::shared_ptr<const EpochOrder> order = make_order(saved.epoch, std::move(given));
    const bool own_rank = saved.rank == state_.rank;
    if (saved.batches > 0 && order->given() != (saved.order != 0)) {
      fail<ArgumentError>("the state was saved %s a caller's order: resume likewise",
                          order->given() ? "without" : "with");
    }
    if (saved.batches > 0 && (own_rank || !order->sharded()) &&
        order->fingerprint() != saved.order) {
      fail<ArgumentError>("the state is for a different order than the one given");
    }
    // Under Sharding::exact, the rank that saved it may have had one batch more.
    const std::size_t batch = std::min<std::uint64_t>(saved.batches, batches_in(*order, options_));
    start(std::move(order), batch, own_rank ? saved.bad : 0);
  }

  bool wait(double seconds) {
    const LoadersTurn turn(*this);
    return wait_for_batch(seconds);
  }

  std::optional<Batch> next() {
    const LoadersTurn turn(*this);
    wait_for_batch(forever);
    if (state_.batches == epoch_batches_) {
      finished_ = true;
      return std::nullopt;
    }
    const std::size_t count = samples_in_next_batch();
    std::shared_ptr<const BatchData> data = ready_made_;
    if (data) {
      ++state_.batches;
    } else {
      if (!options_.synthetic) prefetcher_->fill(1);
      // First, so that the batch is still to come if `on_warning` throws.
      record_failures(workers_->queue().front().failures, source(), journal_);
      const std::unique_ptr<BatchJob> job = workers_->queue().pop();
      ++state_.batches;
      state_.bad += bad_slots(job->failures);
      check_failures(job->failures, source(), options_, {state_.bad, epoch_samples_});
      data = job->data;
      if (options_.synthetic) ready_made_ = data;
    }
    journal_.delivered(count);
    return Batch(std::move(data), count);
  }

  Report report() {
    Report report = journal_.report();
    workers_->add_to(report);
    if (const std::shared_ptr<SeekIndex>& index =
            workers_->inputs().pipeline.options().decode.index) {
      report.index = index->stats();
      report.index_advice = index_advice(*index, options_.world_size > 1 || given_shards_);
    }
    for (SlowSample& sample : report.slowest) sample.name = name_of(source(), sample.index);
    std::tie(report.bottleneck, report.verdict) =
        BottleneckFinder(report, placement_, options_.synthetic).verdict();
    return report;
  }

  bool close(double seconds) {
    const Clock::time_point start = Clock::now();
    return close_while([&] { return seconds_of(Clock::now() - start) < seconds; });
  }

 private:
  // Time inside the loader's calls is waiting. The rest of an epoch is the consumer's.
  class LoadersTurn {
   public:
    explicit LoadersTurn(Feed& feed) : feed_(feed) {
      feed_.check_open();
      feed_.journal_.turn_to(Journal::Turn::loader);
    }
    LoadersTurn(const LoadersTurn&) = delete;
    LoadersTurn& operator=(const LoadersTurn&) = delete;
    ~LoadersTurn() {
      feed_.journal_.turn_to(feed_.finished_ ? Journal::Turn::nobody : Journal::Turn::consumer);
    }

   private:
    Feed& feed_;
  };

  Feed(const Source* source, const Pipeline& pipeline, const LoaderOptions& options)
      : options_(checked_options(options, source)),
        shape_(batch_shape(pipeline, options)),
        timeout_(options.timeout_seconds > 0 ? options.timeout_seconds : forever),
        state_(first_state(*source, pipeline, options)),
        batches_per_epoch_(
            batches_in(EpochOrder(state_.samples, order_options(options), 0), options)),
        journal_(options.on_warning),
        watchdog_(timeout_) {}

  static void destroy(Feed* feed) {
    // In the child of a fork its threads do not exist, and may hold any of its locks: leak it.
    if (feed->process_ != process_id()) return;
    // A source may refer to the caller's variables, so a worker is left in it only as a last
    // resort.
    const Clock::time_point start = Clock::now();
    feed->close_while([&] {
      const Clock::time_point now = Clock::now();
      return seconds_of(now - start) < std::min(feed->timeout_, 1.0) ||
             (!feed->watchdog_.saw_stuck_sample() &&
              seconds_of(now - feed->workers_->newest()) < feed->timeout_);
    });
    delete feed;
  }

  template <class Patient>
  bool close_while(Patient patient) {
    if (process_ != process_id() || !workers_) return true;
    if (!closed_) {
      closed_ = true;
      journal_.turn_to(Journal::Turn::nobody);
      all_ended_ = workers_->stop(patient);
      prefetcher_.reset();
      ready_made_.reset();
    }
    return all_ended_;
  }

  void start_workers(std::shared_ptr<const Source> source, Pipeline pipeline) {
    const Topology topology = host_topology();
    placement_ = place_workers(topology, options_.placement, options_.threads);
    const std::size_t threads = placement_.workers.size();
    pipeline = PipelineAccess::with_index(
        pipeline, choose_index(*source, pipeline.options().decode, options_, journal_));
    workers_ = WorkerPool::start(
        {std::move(source), std::move(pipeline), options_.on_error, read_ahead_distance(threads)},
        placement_.workers, topology.mask);
    prefetcher_.emplace(workers_->queue(), options_, shape_, state_.samples,
                        options_.synthetic ? 1 : prefetch_depth(options_, threads));
    for (const std::string& warning : placement_.warnings) journal_.warn(warning);
    if (workers_->pin_error() != 0) {
      journal_.warn("the workers run unpinned, since pinning was refused: " +
                    system_message(workers_->pin_error()));
    }
  }

  const Source& source() const { return *workers_->inputs().source; }

  void check_open() const {
    if (closed_) fail<ArgumentError>("the loader is closed");
  }

  std::shared_ptr<const EpochOrder> make_order(std::uint64_t epoch,
                                               std::optional<Order> given) const {
    check_open();
    return std::make_shared<EpochOrder>(state_.samples, order_options(options_), epoch,
                                        std::move(given));
  }

  std::size_t samples_in_next_batch() const {
    return std::min<std::size_t>(options_.batch_size,
                                 epoch_samples_ - state_.batches * options_.batch_size);
  }

  void start(std::shared_ptr<const EpochOrder> order, std::size_t batch, std::uint64_t bad) {
    journal_.turn_to(Journal::Turn::nobody);
    ++ticket_;
    state_.epoch = order->epoch();
    state_.order = order->fingerprint();
    state_.batches = batch;
    state_.bad = bad;
    if (order->given() && order->sharded()) given_shards_ = true;
    epoch_samples_ = order->size();
    epoch_batches_ = batches_in(*order, options_);
    finished_ = false;
    if (ready_made_ && batch < epoch_batches_ &&
        ready_made_->labels.size() < samples_in_next_batch()) {
      ready_made_.reset();
    }
    if (!ready_made_) {
      if (!prefetcher_->seek(std::move(order), batch)) journal_.start_up();
      prefetcher_->fill();
    }
    if (epoch_batches_ == 0 && !std::exchange(warned_of_empty_epoch_, true)) {
      journal_.warn(formatted("the epoch has no batch: this rank has %s%s",
                              counted(epoch_samples_, "sample").c_str(),
                              epoch_samples_ > 0 ? ", which drop_last leaves out" : ""));
    }
  }

  bool wait_for_batch(double seconds) {
    if (state_.batches == epoch_batches_ || ready_made_) return true;
    const Clock::time_point start = Clock::now();
    for (double left = seconds;; left = seconds - seconds_of(Clock::now() - start)) {
      prefetcher_->fill();
      prefetcher_->check_not_starved();
      const std::chrono::duration<double> slice(left > 0 ? std::min({left, timeout_ / 4, 0.25})
                                                         : 0);
      if (workers_->queue().wait(std::chrono::ceil<Clock::duration>(slice))) return true;
      watchdog_.check(*workers_, journal_, [this] { return report(); });
      if (!(left > 0)) return false;
    }
  }

  const LoaderOptions options_;
  const BatchShape shape_;
  const double timeout_;
  const long process_ = process_id();
  LoaderState state_;
  const std::size_t batches_per_epoch_;
  Journal journal_;
  Watchdog watchdog_;
  Placement placement_;
  std::shared_ptr<WorkerPool> workers_;
  std::optional<Prefetcher> prefetcher_;

  std::uint64_t ticket_ = 0;  // tells the current Epoch from earlier ones
  std::size_t epoch_samples_ = 0;
  std::size_t epoch_batches_ = 0;
  std::atomic<bool> given_shards_{false};
  bool finished_ = false;  // the consumer has been told that the epoch is over
  std::shared_ptr<const BatchData> ready_made_;  // in synthetic mode

  bool warned_of_empty_epoch_ = false;
  bool closed_ = false;
  bool all_ended_ = true;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
