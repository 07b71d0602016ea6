// Rows of bytes next to pages that fault, to catch a kernel that steps outside its view.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "lanefeed/core/image_view.hpp"

namespace support {

enum class Guard {
  before,      // the first row starts a page
  after,       // the last row ends a page
  each_start,  // every row starts one, which catches reads between rows too
  each_end,
};

class GuardedRows {
 public:
  static constexpr std::uint8_t sentinel = 0xa5;

  // `padding` is between rows, where they share pages. Everything starts as `sentinel`.
  GuardedRows(std::size_t row_bytes, int rows, Guard guard, std::size_t padding = 0)
      : row_bytes_(row_bytes), rows_(rows) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const bool each = guard == Guard::each_start || guard == Guard::each_end;
    const std::size_t content = each ? row_bytes : (row_bytes + padding) * rows - padding;
    island_ = (content + page - 1) / page * page;
    pitch_ = island_ + page;
    islands_ = each ? rows : 1;
    bytes_ = page + pitch_ * islands_;
    mapping_ = mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) throw std::runtime_error("mmap failed");
    first_island_ = static_cast<std::uint8_t*>(mapping_) + page;
    for (std::size_t i = 0; i < islands_; ++i) {
      if (mprotect(first_island_ + i * pitch_, island_, PROT_READ | PROT_WRITE) != 0)
        throw std::runtime_error("mprotect failed");
      std::memset(first_island_ + i * pitch_, sentinel, island_);
    }
    stride_ = static_cast<std::ptrdiff_t>(each ? pitch_ : row_bytes + padding);
    data_ =
        first_island_ + (guard == Guard::after || guard == Guard::each_end ? island_ - content : 0);
  }
  GuardedRows(const GuardedRows&) = delete;
  GuardedRows& operator=(const GuardedRows&) = delete;
  ~GuardedRows() { munmap(mapping_, bytes_); }

  std::uint8_t* row(int y) const { return data_ + y * stride_; }
  std::ptrdiff_t stride() const { return stride_; }

  lanefeed::ImageView<std::uint8_t> image(int channels, bool bottom_up = false) const {
    return {row(bottom_up ? rows_ - 1 : 0),
            {static_cast<int>(row_bytes_) / channels, rows_},
            channels,
            bottom_up ? -stride_ : stride_};
  }

  // Resets the rows, and says whether every byte around them was left alone.
  bool wipe() const {
    for (int y = 0; y < rows_; ++y) std::memset(row(y), sentinel, row_bytes_);
    for (std::size_t i = 0; i < islands_; ++i) {
      const std::uint8_t* start = first_island_ + i * pitch_;
      if (*start != sentinel || std::memcmp(start, start + 1, island_ - 1) != 0) return false;
    }
    return true;
  }

 private:
  std::size_t row_bytes_;
  int rows_;
  void* mapping_;
  std::size_t bytes_;
  std::uint8_t* first_island_;  // of readable pages
  std::size_t island_;
  std::size_t islands_;
  std::size_t pitch_;
  std::uint8_t* data_;
  std::ptrdiff_t stride_;
};

inline void copy_pixels(lanefeed::ImageView<const std::uint8_t> from,
                        lanefeed::ImageView<std::uint8_t> to) {
  for (int y = 0; y < from.height(); ++y) {
    std::memcpy(to.row(y), from.row(y), static_cast<std::size_t>(from.width()) * from.channels());
  }
}

}  // namespace support
