#pragma once

#include <memory>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/shard_pattern.hpp"
#include "lanefeed/data/detail/tar_listing.hpp"
#include "lanefeed/data/tar_shards.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE TarShards::TarShards(const std::string& pattern, const CatalogOptions& options)
    : TarShards(from_paths(detail::to_public(detail::expand_shard_pattern(pattern)), options)) {}

LANEFEED_INLINE TarShards::TarShards(std::shared_ptr<const detail::Listing> listing)
    : Catalog(std::move(listing)) {}

LANEFEED_INLINE TarShards TarShards::from_paths(const std::vector<std::string>& paths,
                                                const CatalogOptions& options) {
  return TarShards(std::make_shared<detail::TarListing>(paths, options));
}

LANEFEED_END_NAMESPACE
