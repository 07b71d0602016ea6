// What the parsers of lists and tar files read from.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>

#include "lanefeed/core/span.hpp"
#include "lanefeed/data/detail/file.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A file or some memory, which must outlive it.
struct ByteSource {
  explicit ByteSource(const File& file)
      : size(file.size()),
        read([&file](std::uint64_t offset, Span<std::uint8_t> room) { file.read(offset, room); }) {}

  explicit ByteSource(Bytes bytes)
      : size(bytes.size()), read([bytes](std::uint64_t offset, Span<std::uint8_t> room) {
          if (!room.empty()) std::memcpy(room.data(), &bytes[offset], room.size());
        }) {}

  std::uint64_t size;
  // The range must lie within `size`.
  std::function<void(std::uint64_t offset, Span<std::uint8_t> room)> read;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
