// Building and summing up binary files.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lanefeed/core/span.hpp"
#include "support/pictures.hpp"

namespace support {

// As zlib's. Pass the last result to go on.
inline std::uint32_t crc32(lanefeed::Bytes bytes, std::uint32_t crc = 0) {
  static const std::array<std::uint32_t, 256> table = [] {
    std::array<std::uint32_t, 256> entries{};
    for (std::uint32_t i = 0; i < 256; ++i) {
      std::uint32_t entry = i;
      for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1) * 0xEDB88320;
      entries[i] = entry;
    }
    return entries;
  }();
  crc = ~crc;
  for (const std::uint8_t byte : bytes) crc = crc >> 8 ^ table[(crc ^ byte) & 255];
  return ~crc;
}

inline ByteVector bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

inline void append(ByteVector& bytes, const ByteVector& more) {
  for (const std::uint8_t byte : more) bytes.push_back(byte);
}

inline void append_big(ByteVector& bytes, std::size_t value, int count) {
  for (int i = count - 1; i >= 0; --i) bytes.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

inline void append_little(ByteVector& bytes, std::size_t value, int count) {
  for (int i = 0; i < count; ++i) bytes.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

}  // namespace support
