// Which epoch a loader is in, how far the consumer has got, and where a saved state resumes.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "lanefeed/data/detail/epoch_order.hpp"
#include "lanefeed/loader/detail/settings.hpp"
#include "lanefeed/loader/detail/state.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Where an epoch starts or resumes.
struct EpochStart {
  std::shared_ptr<const EpochOrder> order;
  std::size_t batch = 0;
  std::uint64_t bad = 0;  // among the samples before that batch
};

// Only for the consumer's thread, but for `has_several_ranks`.
class EpochState {
 public:
  EpochState(const LoaderState& first, const LoaderOptions& options)
      : options_(options),
        state_(first),
        usual_batches_(batches_in(EpochOrder(first.samples, order_options(options), 0), options)) {}

  const LoaderState& to_save() const { return state_; }
  // Tells the current Epoch from earlier ones, even of the same number.
  std::uint64_t starts() const { return starts_; }
  // Of an epoch without a caller's order.
  std::size_t usual_batches() const { return usual_batches_; }
  // A caller who gives this rank's part of an order has ranks that the options do not show.
  bool has_several_ranks() const { return options_.world_size > 1 || given_shards_; }

  // These are of this rank's part of the current epoch.
  std::uint64_t number() const { return state_.epoch; }
  std::size_t samples() const { return samples_; }
  std::size_t batches() const { return batches_; }
  std::uint64_t bad_so_far() const { return state_.bad; }
  bool is_over() const { return state_.batches == batches_; }
  std::size_t samples_in_next_batch() const {
    return std::min<std::size_t>(options_.batch_size,
                                 samples_ - state_.batches * options_.batch_size);
  }

  // These two change nothing, so the current epoch goes on if they throw.
  EpochStart start_of(std::uint64_t epoch, std::optional<Order> given) const {
    return {std::make_shared<EpochOrder>(state_.samples, order_options(options_), epoch,
                                         std::move(given))};
  }

  EpochStart start_of(const LoaderState& saved, std::optional<Order> given) const {
    check_same_run(saved, state_);
    EpochStart start = start_of(saved.epoch, std::move(given));
    const EpochOrder& order = *start.order;
    const bool own_rank = saved.rank == state_.rank;
    if (saved.batches > 0 && order.given() != (saved.order != 0)) {
      fail<ArgumentError>("the state was saved %s a caller's order: resume likewise",
                          order.given() ? "without" : "with");
    }
    if (saved.batches > 0 && (own_rank || !order.sharded()) && order.fingerprint() != saved.order) {
      fail<ArgumentError>("the state is for a different order than the one given");
    }
    // Under Sharding::exact, the rank that saved it may have had one batch more.
    start.batch = std::min<std::uint64_t>(saved.batches, batches_in(order, options_));
    start.bad = own_rank ? saved.bad : 0;
    return start;
  }

  void move_to(const EpochStart& start) {
    const EpochOrder& order = *start.order;
    ++starts_;
    state_.epoch = order.epoch();
    state_.order = order.fingerprint();
    state_.batches = start.batch;
    state_.bad = start.bad;
    if (order.given() && order.sharded()) given_shards_ = true;
    samples_ = order.size();
    batches_ = batches_in(order, options_);
  }

  // The consumer has had a batch, or its error.
  void count_batch(std::uint64_t bad_slots) {
    ++state_.batches;
    state_.bad += bad_slots;
  }

 private:
  const LoaderOptions& options_;
  LoaderState state_;
  const std::size_t usual_batches_;
  std::uint64_t starts_ = 0;
  std::size_t samples_ = 0;
  std::size_t batches_ = 0;
  std::atomic<bool> given_shards_{false};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
