// Decides when to give back what the formats' libraries have allocated and freed for large images.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "lanefeed/host/detail/freed_memory.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class LibraryMemory {
 public:
  // An image calls for about `bytes`, and the libraries hold nothing at the moment. While images
  // stay large the pages are kept, since new ones would have to be zeroed for each.
  void note_image(std::uint64_t bytes) {
    outlier_ = bytes > always_kept * 4 && last_ < bytes / 4 ? bytes : 0;
    last_ = bytes;
    most_ = std::max(most_, bytes);
    light_in_a_row_ = bytes < most_ / 4 ? light_in_a_row_ + 1 : 0;
    if (light_in_a_row_ == patience) give_back(0);
  }

  // A window has been decoded. A large image after a much smaller one does not wait for others to
  // follow, since one of many threads may get no more for a long time.
  void note_window() noexcept {
    if (outlier_ != 0) drop_freed_pages(std::exchange(outlier_, 0));
  }

  // The decoder has just freed `own_bytes` too.
  void give_back(std::uint64_t own_bytes) noexcept {
    if (most_ + own_bytes > always_kept) drop_freed_pages(most_ + own_bytes);
    most_ = 0;
    light_in_a_row_ = 0;
  }

 private:
  static constexpr std::uint64_t always_kept = std::uint64_t{2} << 20;
  static constexpr int patience = 8;

  std::uint64_t most_ = 0;
  std::uint64_t last_ = 0;
  std::uint64_t outlier_ = 0;
  int light_in_a_row_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
