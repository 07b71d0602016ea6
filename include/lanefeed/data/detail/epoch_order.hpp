// Which sample one rank loads at each place of one epoch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/data/detail/permutation.hpp"
#include "lanefeed/data/order.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// `rank` is below `world_size`.
struct OrderOptions {
  std::uint64_t seed = 0;
  bool shuffle = false;
  std::size_t rank = 0;
  std::size_t world_size = 1;
  Sharding sharding = Sharding::pad;
};

// Immutable, so thread-safe.
class EpochOrder {
 public:
  struct Entry {
    std::size_t index;       // in the data set
    std::uint64_t position;  // in the epoch, over all ranks: the key of the sample's draws
    bool padding;
  };

  // Streams of a sample's Rng. A pipeline's steps use those from 2^32 up.
  static constexpr std::uint64_t shuffle_stream = 1;
  static constexpr std::uint64_t substitute_stream = 2;

  // The caller's order, if any, is never shuffled. Throws ArgumentError if it names a sample that
  // is not one of `samples`.
  EpochOrder(std::size_t samples, const OrderOptions& options, std::uint64_t epoch,
             std::optional<Order> given = std::nullopt)
      : options_(options),
        epoch_(epoch),
        length_(given ? given->indices.size() : samples),
        given_(std::move(given)) {
    if (given_) {
      Rng hash(length_);
      for (std::size_t i = 0; i < length_; ++i) {
        const std::size_t index = given_->indices[i];
        if (index >= samples) {
          fail<ArgumentError>("entry %zu of the order is sample %zu, but the data set has only %zu",
                              i, index, samples);
        }
        hash = hash.stream(index);
      }
      fingerprint_ = hash.bits();
    } else if (options.shuffle) {
      shuffle_.emplace(samples, Rng(options.seed, epoch).stream(shuffle_stream));
    }
  }

  std::uint64_t epoch() const { return epoch_; }
  bool given() const { return given_.has_value(); }
  bool sharded() const { return given_ && given_->sharded; }
  // Of the caller's order, or 0.
  std::uint64_t fingerprint() const { return fingerprint_; }

  // This rank's samples.
  std::size_t size() const {
    if (sharded()) return length_;
    const std::size_t rest = length_ % options_.world_size;
    const bool one_more = options_.sharding == Sharding::pad
                              ? rest > 0
                              : options_.sharding == Sharding::exact && options_.rank < rest;
    return length_ / options_.world_size + (one_more ? 1 : 0);
  }

  // `place` is below `size()`.
  Entry operator[](std::size_t place) const {
    const std::size_t position = place * options_.world_size + options_.rank;
    if (sharded()) return {listed(place), position, false};
    return {listed(position % length_), position, position >= length_};
  }

  Rng rng(const Entry& entry) const { return Rng(options_.seed, epoch_, entry.position); }

  // A stand-in for a bad sample. It comes from the order, which may keep a held-out part apart.
  std::size_t substitute(const Entry& entry, std::uint64_t attempt) const {
    return listed(rng(entry).stream(substitute_stream).stream(attempt).below(length_));
  }

 private:
  std::size_t listed(std::size_t i) const {
    return given_ ? given_->indices[i] : shuffle_ ? (*shuffle_)[i] : i;
  }

  OrderOptions options_;
  std::uint64_t epoch_;
  std::size_t length_;
  std::optional<Order> given_;
  std::optional<Permutation> shuffle_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
