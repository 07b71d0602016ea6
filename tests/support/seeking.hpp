// Seek indexes for tests and fuzzers.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/seek/file_writer.hpp"
#include "lanefeed/codec/detail/seek/store.hpp"
#include "support/pictures.hpp"

namespace support {

// The reference for Lanefeed's own JPEG decoder.
inline lanefeed::DecodeOptions libjpeg_alone() {
  lanefeed::DecodeOptions options;
  options.libjpeg_only = true;
  return options;
}

// Options with a new index, which serves even the small files that tests make.
template <class... Arguments>
lanefeed::DecodeOptions with_index(const Arguments&... arguments) {
  lanefeed::DecodeOptions options;
  options.index = std::make_shared<lanefeed::SeekIndex>(arguments...);
  lanefeed::detail::seek::StoreAccess::of(*options.index).least_file_bytes = 0;
  return options;
}

inline void write_index(const std::string& path, const std::vector<ByteVector>& jpegs) {
  namespace seek = lanefeed::detail::seek;
  seek::FileWriter writer(path);
  if (!writer.try_lock()) throw lanefeed::Error("cannot lock " + path);
  const lanefeed::DecodeOptions options = with_index();
  seek::StoreAccess::of(*options.index).sink = [&](seek::Hash image, seek::Record record) {
    writer.add(image, record);
  };
  for (const ByteVector& jpeg : jpegs) lanefeed::decode(jpeg, options);
  writer.commit(0);
}

// Makes a changed index file pass its checks again, as far as it still names `jpegs`.
inline void repair_checksums(ByteVector& file, const std::vector<ByteVector>& jpegs) {
  namespace seek = lanefeed::detail::seek;
  std::vector<std::uint64_t> words(file.size() / 8);
  if (words.size() < seek::header_words) return;
  std::memcpy(words.data(), file.data(), 8 * words.size());
  seek::FileHeader header;
  std::memcpy(&header, file.data(), sizeof header);
  words[seek::header_words - 1] = header.expected_checksum();
  for (const ByteVector& jpeg : jpegs) {
    const seek::Hash image = seek::hash_bytes(jpeg.data(), jpeg.size());
    for (std::uint64_t at = header.table; at < words.size() - 1; at += 2) {
      const seek::TableEntry entry = {words[at], words[at + 1]};
      if (entry.key != image.key || entry.start() + entry.count() >= words.size()) continue;
      words[entry.start()] =
          seek::record_checksum(image, {words.data() + entry.start() + 1, entry.count()});
    }
  }
  std::memcpy(file.data(), words.data(), 8 * words.size());
}

}  // namespace support
