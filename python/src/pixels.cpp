#include "pixels.hpp"

#include <cstdlib>
#include <cstring>

namespace binding {

Pixels::Pixels(const ImageArray& array)
    : data_(array.data()),
      size_{side(array.shape(1)), side(array.shape(0))},
      channels_(side(array.shape(2))),
      row_(stride_or(array, 0, std::ptrdiff_t{size_.width} * channels_)),
      column_(stride_or(array, 1, channels_)),
      channel_(stride_or(array, 2, 1)),
      packed_(channel_ == 1 && column_ == channels_ && std::abs(row_) >= column_ * size_.width) {
  lf::detail::check_shape(size_, channels_, "the image");
}

lf::ImageView<const std::uint8_t> Pixels::view(lf::Rect rect, lf::Image& scratch) const {
  lf::detail::check_inside(rect, size_, "the window");
  if (packed_) return {data_ + rect.y * row_ + rect.x * column_, rect.size(), channels_, row_};
  scratch.reshape(rect.size(), channels_);
  gather(rect, scratch);
  return scratch;
}

void Pixels::copy_to(lf::ImageView<std::uint8_t> destination) const {
  if (destination.size() != size_ || destination.channels() != channels_) {
    lf::detail::fail<lf::ArgumentError>(
        "got an image of shape (%d, %d, %d) where (%d, %d, %d) is needed", size_.height,
        size_.width, channels_, destination.height(), destination.width(), destination.channels());
  }
  gather({0, 0, size_.width, size_.height}, destination);
}

void Pixels::gather(lf::Rect rect, lf::ImageView<std::uint8_t> destination) const {
  // Locals, since a store of a byte might change a member for all that the compiler knows.
  const std::ptrdiff_t channels = channels_;
  const std::ptrdiff_t column = column_;
  for (int y = 0; y < rect.height; ++y) {
    const std::uint8_t* from = data_ + (rect.y + y) * row_ + rect.x * column;
    std::uint8_t* to = destination.row(y);
    if (packed_) {
      std::memcpy(to, from, rect.width * channels);
      continue;
    }
    for (std::ptrdiff_t c = 0; c < channels; ++c) {
      const std::uint8_t* plane = from + c * channel_;
      for (int x = 0; x < rect.width; ++x) to[x * channels + c] = plane[x * column];
    }
  }
}

lf::ImageView<const std::uint8_t> StripReader::read(int count) {
  const lf::Rect strip = {left_.x, left_.y, left_.width, count};
  left_.y += count;
  left_.height -= count;
  return pixels_.view(strip, strip_);
}

lf::ImageView<const std::uint8_t> StripReader::unread() const {
  return pixels_.packed() && left_.height > 0 ? pixels_.view(left_, strip_) : RowReader::unread();
}

}  // namespace binding
