#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lanefeed/codec/detail/seek/store.hpp"
#include "lanefeed/codec/seek_index.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE SeekIndex::SeekIndex(std::uint64_t max_bytes)
    : store_(std::make_unique<detail::seek::Store>(max_bytes)) {}

LANEFEED_INLINE SeekIndex::SeekIndex(const std::string& path, std::uint64_t max_bytes)
    : SeekIndex(max_bytes) {
  store_->map(path);
}

LANEFEED_INLINE SeekIndex::~SeekIndex() = default;

LANEFEED_INLINE SeekIndexStats SeekIndex::stats() const { return store_->stats(); }

LANEFEED_END_NAMESPACE
