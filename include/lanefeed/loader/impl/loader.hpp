#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "lanefeed/loader/detail/loader_impl.hpp"
#include "lanefeed/loader/loader.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Loader::Loader(std::shared_ptr<const Source> source, Pipeline pipeline,
                               const LoaderOptions& options)
    : Loader(std::move(source), std::move(pipeline), options, {}) {}

LANEFEED_INLINE Loader::Loader(std::shared_ptr<const Source> source, Pipeline pipeline,
                               const LoaderOptions& options, const detail::CallerTerms& terms)
    : impl_(detail::LoaderImpl::make(std::move(source), std::move(pipeline), options, terms)) {}

LANEFEED_INLINE detail::LoaderImpl& Loader::impl() const {
  if (!impl_) detail::fail<ArgumentError>("the loader has been moved from");
  impl_->check_process();
  return *impl_;
}

LANEFEED_INLINE Epoch Loader::epoch(std::uint64_t number, std::optional<Order> order) {
  detail::BatchStream& stream = impl().stream();
  stream.start(impl_->epoch().start_of(number, std::move(order)));
  return Epoch(impl_);
}

LANEFEED_INLINE std::string Loader::state() const {
  return detail::format_loader_state(impl().epoch().to_save());
}

LANEFEED_INLINE Epoch Loader::resume(const std::string& state, std::optional<Order> order) {
  const detail::EpochState& epoch = impl().epoch();
  const detail::LoaderState saved = detail::parse_loader_state(state);
  detail::BatchStream& stream = impl_->stream();
  stream.start(epoch.start_of(saved, std::move(order)));
  return Epoch(impl_);
}

LANEFEED_INLINE std::size_t Loader::size() const { return impl().epoch().usual_batches(); }

LANEFEED_INLINE Report Loader::report() const { return impl().report(); }

LANEFEED_INLINE bool Loader::close(double seconds) { return !impl_ || impl_->close(seconds); }

LANEFEED_END_NAMESPACE
