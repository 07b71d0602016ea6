#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "lanefeed/loader/detail/feed.hpp"
#include "lanefeed/loader/loader.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Loader::Loader(std::shared_ptr<const Source> source, Pipeline pipeline,
                               const LoaderOptions& options)
    : feed_(detail::Feed::make(std::move(source), std::move(pipeline), options)) {}

LANEFEED_INLINE detail::Feed& Loader::feed() const {
  if (!feed_) detail::fail<ArgumentError>("the loader has been moved from");
  feed_->check_process();
  return *feed_;
}

LANEFEED_INLINE Epoch Loader::epoch(std::uint64_t number, std::optional<Order> order) {
  feed().start_epoch(number, std::move(order));
  return Epoch(feed_);
}

LANEFEED_INLINE std::string Loader::state() const {
  return detail::format_loader_state(feed().state());
}

LANEFEED_INLINE Epoch Loader::resume(const std::string& state, std::optional<Order> order) {
  feed().resume(detail::parse_loader_state(state), std::move(order));
  return Epoch(feed_);
}

LANEFEED_INLINE std::size_t Loader::size() const { return feed().batches_per_epoch(); }

LANEFEED_INLINE Report Loader::report() const { return feed().report(); }

LANEFEED_INLINE bool Loader::close(double seconds) { return !feed_ || feed_->close(seconds); }

LANEFEED_END_NAMESPACE
