#pragma once

#include <cinttypes>
#include <memory>
#include <optional>

#include "lanefeed/loader/detail/feed.hpp"
#include "lanefeed/loader/epoch.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Epoch::Epoch(const std::shared_ptr<detail::Feed>& feed)
    : feed_(feed),
      ticket_(feed->ticket()),
      number_(feed->state().epoch),
      size_(feed->epoch_batches()) {}

LANEFEED_INLINE std::shared_ptr<detail::Feed> Epoch::current_feed() const {
  std::shared_ptr<detail::Feed> feed = feed_.lock();
  if (!feed) detail::fail<ArgumentError>("the loader of epoch %" PRIu64 " is gone", number_);
  feed->check_process();
  if (feed->ticket() != ticket_) {
    detail::fail<ArgumentError>("epoch %" PRIu64 " is over: its loader has started epoch %" PRIu64,
                                number_, feed->state().epoch);
  }
  return feed;
}

LANEFEED_INLINE std::optional<Batch> Epoch::next() { return current_feed()->next(); }

LANEFEED_INLINE bool Epoch::wait(double seconds) { return current_feed()->wait(seconds); }

LANEFEED_END_NAMESPACE
