// Maps between an image as it is stored and as it is shown.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/detail/mirroring.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Each EXIF orientation mirrors the stored image in x, in y, or both, and may then swap its axes.
class Orientation {
 public:
  explicit Orientation(int tag = 1)
      : mirror_x_(tag == 2 || tag == 3 || tag == 7 || tag == 8),
        mirror_y_(tag == 3 || tag == 4 || tag == 6 || tag == 7),
        swap_(tag >= 5) {}

  bool upright() const { return !mirror_x_ && !mirror_y_ && !swap_; }

  // Works in both directions.
  Size turn(Size size) const { return swap_ ? Size{size.height, size.width} : size; }

  Rect stored_window(Rect shown, Size stored) const {
    const Rect window = swap_ ? Rect{shown.y, shown.x, shown.height, shown.width} : shown;
    return mirrored(window, stored, flip_of(mirror_x_, mirror_y_));
  }

  // Copies `strip`, which starts at row `top` of a stored window, to its place in the shown one.
  void place(ImageView<const std::uint8_t> strip, int top, ImageView<std::uint8_t> shown) const {
    const Size stored = turn(shown.size());
    const std::ptrdiff_t channels = shown.channels();
    const std::ptrdiff_t x_step = swap_ ? shown.row_bytes() : channels;
    const std::ptrdiff_t y_step = swap_ ? channels : shown.row_bytes();
    const auto copy = [&](int x, int y) {
      const std::uint8_t* from = strip.row(y) + x * channels;
      std::uint8_t* to = shown.data() + (mirror_x_ ? stored.width - 1 - x : x) * x_step +
                         (mirror_y_ ? stored.height - 1 - top - y : top + y) * y_step;
      to[0] = from[0];
      if (channels == 3) {
        to[1] = from[1];
        to[2] = from[2];
      }
    };
    // The inner loop runs along the rows that are written. The strip is in cache either way.
    if (swap_) {
      for (int x = 0; x < strip.width(); ++x) {
        for (int y = 0; y < strip.height(); ++y) copy(x, y);
      }
    } else {
      for (int y = 0; y < strip.height(); ++y) {
        for (int x = 0; x < strip.width(); ++x) copy(x, y);
      }
    }
  }

 private:
  bool mirror_x_;
  bool mirror_y_;
  bool swap_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
