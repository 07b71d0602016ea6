#pragma once

#include <utility>

#include "lanefeed/data/catalog.hpp"
#include "lanefeed/data/detail/check_index.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/option_checks.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Catalog::Catalog(std::shared_ptr<const detail::Listing> listing)
    : listing_(std::move(listing)) {}

LANEFEED_INLINE std::size_t Catalog::size() const { return listing_->size(); }

LANEFEED_INLINE void Catalog::read(std::size_t index, Sample& sample) const {
  detail::check_index(index, size());
  const auto start = detail::ColdCacheDetector::Clock::now();
  listing_->read(index, sample);
  listing_->cache.observe(start, sample.bytes().size());
}

LANEFEED_INLINE void Catalog::read_ahead(std::size_t index) const noexcept {
  if (!listing_->cache.take_hint() || index >= size()) return;
  const auto start = detail::ColdCacheDetector::Clock::now();
  listing_->read_ahead(index);
  listing_->cache.observe(start, 0);
}

LANEFEED_INLINE bool Catalog::has_masks() const { return listing_->has_masks(); }

LANEFEED_INLINE void Catalog::read_mask(std::size_t index, Sample& mask) const {
  detail::check_index(index, size());
  if (!has_masks()) detail::fail<ArgumentError>("the catalog has no masks: give it a mask_column");
  listing_->read_mask(index, mask);
}

LANEFEED_INLINE std::optional<std::string> Catalog::field(std::size_t index,
                                                          const Column& column) const {
  detail::check_index(index, size());
  if (!detail::is_chosen(column)) detail::fail<ArgumentError>("give the column's name or number");
  detail::check_column(column, "the column");
  return listing_->field(index, column);
}

LANEFEED_INLINE std::int64_t Catalog::label(std::size_t index) const {
  detail::check_index(index, size());
  return listing_->label(index);
}

LANEFEED_INLINE std::string Catalog::name(std::size_t index) const {
  detail::check_index(index, size());
  return listing_->name(index);
}

LANEFEED_INLINE std::uint64_t Catalog::fingerprint() const { return listing_->fingerprint(); }

LANEFEED_INLINE const std::vector<std::string>& Catalog::classes() const {
  return listing_->classes;
}

LANEFEED_INLINE std::size_t Catalog::left_out() const { return listing_->left_out; }

LANEFEED_INLINE std::vector<std::string> Catalog::warnings() const {
  return detail::to_public(listing_->warnings);
}

LANEFEED_END_NAMESPACE
