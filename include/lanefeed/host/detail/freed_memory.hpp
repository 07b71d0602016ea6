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

// Takes blocks of `size` from malloc, about `bytes` in all, and frees them without their pages.
inline void empty_blocks(std::size_t size, std::size_t bytes) noexcept {
  constexpr std::size_t most = 256;
  void* blocks[most] = {};
  for (std::size_t i = 0; i < std::min(bytes / size, most); ++i) {
    blocks[i] = std::malloc(size);
    if (blocks[i] != nullptr) drop_pages(blocks[i], size);
  }
  for (void* block : blocks) {
    if (block == nullptr) continue;
    // Freeing a large mapping would make glibc keep blocks of that size from then on.
    void* const shrunk = std::realloc(block, 2048);
    std::free(shrunk != nullptr ? shrunk : block);
  }
}

// This thread has freed at most `bytes`, in a few large blocks.
inline void drop_freed_pages(std::uint64_t bytes) noexcept {
  // Twice as much is taken, since some holes are empty already. Small blocks fill holes of any
  // size, but malloc writes to a page of each. Larger ones then drop most of those.
  constexpr std::size_t kib = 1024;
  const auto taken = static_cast<std::size_t>(2 * std::min<std::uint64_t>(bytes, 128 * kib * kib));
  const std::size_t size = std::clamp(taken / 128, 256 * kib, 1024 * kib);
  empty_blocks(size, taken);
  empty_blocks(8 * size, taken);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
