// Gives the system the pages of memory that has been freed.
//
// malloc keeps freed blocks for later: glibc up to 64 MB at the top of each thread's arena, where
// malloc_trim does not reach. The codecs' libraries allocate for themselves, so their blocks are
// known to no one else. But malloc hands a thread what that thread has freed before it asks the
// system for more. So the blocks can be taken again and emptied, with no setting changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "lanefeed/host/detail/system.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// This thread has freed at most `bytes`, in any few blocks.
inline void drop_freed_pages(std::uint64_t bytes) noexcept {
  constexpr std::size_t least = std::size_t{64} << 10;
  // Larger blocks are mappings of their own, which are gone already.
  constexpr std::size_t most = std::size_t{128} << 20;
  // Two blocks each of a half, a quarter and so on fill holes of any size.
  void* blocks[24] = {};
  std::size_t size = bytes < most ? static_cast<std::size_t>(bytes) : most;
  for (std::size_t i = 0; i < sizeof blocks / sizeof *blocks; ++i) {
    if (i % 2 == 0) size /= 2;
    if (size < least) break;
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
