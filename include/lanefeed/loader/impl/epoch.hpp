#pragma once

#include <cinttypes>
#include <memory>
#include <optional>

#include "lanefeed/loader/detail/loader_impl.hpp"
#include "lanefeed/loader/epoch.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Epoch::Epoch(const std::shared_ptr<detail::LoaderImpl>& loader)
    : loader_(loader),
      start_(loader->epoch().starts()),
      number_(loader->epoch().number()),
      size_(loader->epoch().batches()) {}

LANEFEED_INLINE std::shared_ptr<detail::LoaderImpl> Epoch::loader_if_current() const {
  std::shared_ptr<detail::LoaderImpl> loader = loader_.lock();
  if (!loader) detail::fail<ArgumentError>("the loader of epoch %" PRIu64 " is gone", number_);
  loader->check_process();
  if (loader->epoch().starts() != start_) {
    detail::fail<ArgumentError>("epoch %" PRIu64 " is over: its loader has started epoch %" PRIu64,
                                number_, loader->epoch().number());
  }
  return loader;
}

LANEFEED_INLINE std::optional<Batch> Epoch::next() { return loader_if_current()->stream().next(); }

LANEFEED_INLINE bool Epoch::wait(double seconds) {
  return loader_if_current()->stream().wait(seconds);
}

LANEFEED_END_NAMESPACE
