// Gives the system the pages of memory that has been freed.
//
// malloc keeps freed blocks for later: glibc up to 64 MB at the top of each thread's arena, where
// malloc_trim does not reach. The codecs' libraries allocate for themselves, so their blocks are
// known to no one else. But malloc hands a thread what that thread has freed before it asks the
// system for more. So the blocks can be taken again and emptied, with no setting changed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "lanefeed/host/detail/system.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// This thread has freed at most `bytes`, in a few large blocks.
inline void drop_freed_pages(std::uint64_t bytes) noexcept {
  // Small blocks fill holes of any size, but malloc writes to a page of each. Twice the bytes are
  // taken, since some holes are empty already.
  constexpr std::uint64_t least = std::uint64_t{256} << 10;
  constexpr std::uint64_t most = std::uint64_t{1} << 20;
  constexpr std::uint64_t most_blocks = 256;
  const auto size = static_cast<std::size_t>(std::clamp(bytes / 64, least, most));
  const auto count = static_cast<std::size_t>(std::min(2 * (bytes / size), most_blocks));
  void* blocks[most_blocks] = {};
  for (std::size_t i = 0; i < count; ++i) {
    blocks[i] = std::malloc(size);
    if (blocks[i] != nullptr) drop_pages(blocks[i], size);
  }
  for (void* block : blocks) {
    if (block == nullptr) continue;
    // Freeing a large mapping would make glibc keep blocks of that size from then on.
    void* const shrunk = std::realloc(block, 4096);
    std::free(shrunk != nullptr ? shrunk : block);
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
