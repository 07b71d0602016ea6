// The ids in a PNG: a palette's indices or grey levels, as they are stored.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_png_has_ids(int color_type) {
  if (color_type == 2 || color_type == 6) {
    fail<DataError>("the PNG holds %s colours, and no ids: only a palette or grey PNG has them",
                    color_type == 2 ? "RGB" : "RGBA");
  }
}

// Turns the big-endian ids from column `first` of a row into bytes at the same columns.
inline void narrow_ids(std::uint8_t* row, std::size_t first, std::size_t count) {
  for (std::size_t x = first; x < first + count; ++x) {
    if (row[2 * x] != 0) {
      fail<DataError>("the PNG holds the id %d, but an id must fit in a byte, from 0 to 255",
                      row[2 * x] * 256 + row[2 * x + 1]);
    }
    row[x] = row[2 * x + 1];
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
