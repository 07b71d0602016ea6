// Crops that reach outside their image.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/pipeline/steps.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// What lies outside. RandomCrop pads up to twice, and the second padding mirrors the first rather
// than the image, so the extent of the first matters.
struct Border {
  PaddingMode mode = PaddingMode::constant;
  Fill fill;
  Padding first;
};

inline bool is_inside(Rect rect, Size image) {
  return rect.x >= 0 && rect.y >= 0 && rect.x + rect.width <= image.width &&
         rect.y + rect.height <= image.height;
}

// The columns, or the rows, of a padded image.
struct BorderAxis {
  PaddingMode mode;
  int length;
  int before;
  int after;

  // The pixel that `index` shows, or -1 for the fill.
  int source(int index) const {
    if (index >= 0 && index < length) return index;
    if (mode == PaddingMode::constant) return -1;
    return fold(fold(index + before, before + length + after) - before, length);
  }

  struct Extent {
    int start;
    int count;
  };

  // The pixels that a run of indices shows. The first alone, if that run is all fill.
  Extent sources(int start, int count) const {
    int low = length;
    int high = -1;
    for (int index = start; index < start + count; ++index) {
      const int pixel = source(index);
      if (pixel < 0) continue;
      low = std::min(low, pixel);
      high = std::max(high, pixel);
    }
    return high < 0 ? Extent{0, 1} : Extent{low, high - low + 1};
  }

 private:
  // As numpy.pad: mirror images repeat for as far as it takes.
  int fold(int index, int size) const {
    if (mode == PaddingMode::edge || size == 1) return std::clamp(index, 0, size - 1);
    const bool repeats_edge = mode == PaddingMode::symmetric;
    const int period = repeats_edge ? 2 * size : 2 * size - 2;
    const int phase = (index % period + period) % period;
    return phase < size ? phase : period - phase - (repeats_edge ? 1 : 0);
  }
};

inline BorderAxis columns_of(const Border& border, Size image) {
  return {border.mode, image.width, border.first.left, border.first.right};
}
inline BorderAxis rows_of(const Border& border, Size image) {
  return {border.mode, image.height, border.first.top, border.first.bottom};
}

// The part of the image that `rect` shows.
inline Rect padded_source_window(const Border& border, Size image, Rect rect) {
  const auto columns = columns_of(border, image).sources(rect.x, rect.width);
  const auto rows = rows_of(border, image).sources(rect.y, rect.height);
  return {columns.start, rows.start, columns.count, rows.count};
}

// Writes `rect` of the padded image. `source` holds `window`, from padded_source_window.
inline void copy_padded(const Border& border, Size image, Rect rect, Rect window,
                        ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination) {
  const BorderAxis columns = columns_of(border, image);
  const BorderAxis rows = rows_of(border, image);
  const int channels = source.channels();
  for (int y = 0; y < rect.height; ++y) {
    const int row = rows.source(rect.y + y);
    for (int x = 0; x < rect.width;) {
      const int column = row < 0 ? -1 : columns.source(rect.x + x);
      const bool within = column >= 0 && column == rect.x + x;
      const int run = within ? std::min(image.width - column, rect.width - x) : 1;
      const std::uint8_t* from = column < 0
                                     ? border.fill.levels
                                     : source.row(row - window.y) + (column - window.x) * channels;
      std::memcpy(destination.row(y) + x * channels, from,
                  static_cast<std::size_t>(run) * static_cast<std::size_t>(channels));
      x += run;
    }
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
