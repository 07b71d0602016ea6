// Gives the JPEG decoder an image's checkpoints from an index, and adds those that the index lacks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/baseline_decoder.hpp"
#include "lanefeed/codec/detail/seek/store.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// The MCUs from one checkpoint to the next, in the order of the scan. They are as dense as the
// file's share allows: 2.9% of its bytes, less what a record costs besides. Index files rely on
// this formula.
inline int checkpoint_spacing(const jpeg::Scan& scan, std::size_t file_bytes) {
  constexpr std::int64_t record_bytes = 64;
  constexpr int least = 4;
  const std::int64_t share = static_cast<std::int64_t>(file_bytes) * 29 / 1000 - record_bytes;
  const std::int64_t affordable = std::max<std::int64_t>(share / 8, 1);
  const int spacing = std::max(static_cast<int>((scan.mcus() - 1) / affordable + 1), least);
  // Restarts are checkpoints that cost nothing.
  return scan.restart_interval > 0 && scan.restart_interval <= spacing ? scan.mcus() : spacing;
}

// `decoder` has `file` open. False if its stream is known to be irregular. The store must outlive
// the last `read`.
inline bool look_up(Store& store, Bytes file, jpeg::BaselineDecoder& decoder) {
  const int spacing = checkpoint_spacing(decoder.scan(), file.size());
  const std::size_t count = jpeg::checkpoint_count(decoder.scan(), spacing);
  const Hash image = hash_bytes(file.data(), file.size());
  Record record;
  if (store.find(image, count, decoder.checkpoint_room(spacing), record)) {
    decoder.use(record, spacing);
  } else if (store.is_too_full_for(count)) {
    return true;  // nothing would be kept, so the decoder need survey only as far as its window
  } else {
    record = decoder.survey(spacing);
    store.add(image, record);
  }
  return !record.empty();
}

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
