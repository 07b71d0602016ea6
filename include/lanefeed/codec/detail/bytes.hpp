// Reading numbers and tags out of encoded bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// False if `tag` would run past the end.
inline bool has_tag(Bytes bytes, std::size_t offset, std::string_view tag) {
  return offset <= bytes.size() && as_text(bytes).substr(offset, tag.size()) == tag;
}

// `count` is at most the size.
inline Bytes drop_front(Bytes bytes, std::size_t count) {
  return {bytes.data() + count, bytes.size() - count};
}

// These take up to four bytes, unchecked.
inline std::uint32_t big_endian(const std::uint8_t* bytes, int count) {
  std::uint32_t value = 0;
  for (int i = 0; i < count; ++i) value = value << 8 | bytes[i];
  return value;
}

inline std::uint32_t little_endian(const std::uint8_t* bytes, int count) {
  std::uint32_t value = 0;
  for (int i = count - 1; i >= 0; --i) value = value << 8 | bytes[i];
  return value;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
