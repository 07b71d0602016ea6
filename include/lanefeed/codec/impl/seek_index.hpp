#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/codec/seek_index.hpp"
#include "lanefeed/host/detail/launchers.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE SeekIndex::SeekIndex(std::uint64_t max_bytes)
    : store_(std::make_unique<detail::seek::Store>(
          max_bytes == automatic_max_bytes ? default_max_bytes : max_bytes)) {
  if (max_bytes == automatic_max_bytes) store_->size_for_rank(detail::launcher_rank().count);
}

LANEFEED_INLINE SeekIndex::SeekIndex(const std::string& path, std::uint64_t max_bytes)
    : SeekIndex(max_bytes) {
  store_->open(path);
}

LANEFEED_INLINE SeekIndex::~SeekIndex() = default;

LANEFEED_INLINE SeekIndexStats SeekIndex::stats() const { return store_->stats(); }

LANEFEED_END_NAMESPACE
