#pragma once

#include <cstring>

#include "lanefeed/kernels/detail/mirroring.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/kernels/impl/dispatch.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A vertical flip costs nothing: the rows are read from the bottom up.
inline InRows flipped_rows(ImageView<const std::uint8_t> image, Flip flip) {
  if (mirrors_rows(flip)) return {image.row(image.height() - 1), -image.row_bytes()};
  return {image.data(), image.row_bytes()};
}

// Swaps each piece of the image's first half with its mirror image, through a small buffer.
inline void flip_in_place(const Kernels& kernels, ImageView<std::uint8_t> image, Flip flip) {
  constexpr int piece = 1024;
  std::uint8_t held[piece * 4];
  const int channels = image.channels();
  const bool mirror = mirrors_columns(flip);
  for (int y = 0; y < (mirrors_rows(flip) ? divide_up(image.height(), 2) : image.height()); ++y) {
    const int other = mirrors_rows(flip) ? image.height() - 1 - y : y;
    const int width = other != y ? image.width() : mirror ? image.width() / 2 : 0;
    for (int x = 0; x < width; x += piece) {
      const int count = lesser(piece, width - x);
      std::uint8_t* a = image.row(y) + std::ptrdiff_t{x} * channels;
      std::uint8_t* b =
          image.row(other) + std::ptrdiff_t{mirror ? image.width() - x - count : x} * channels;
      kernels.rearrange(
          {{a, 0}, {count, 1}, channels, channels, mirror, false, false, {held, 0}, 0});
      kernels.rearrange({{b, 0}, {count, 1}, channels, channels, mirror, false, false, {a, 0}, 0});
      // It always fits. Without the bound, GCC 13 warns that it might not.
      const std::size_t bytes = static_cast<std::size_t>(count) * channels;
      std::memcpy(b, held, bytes < sizeof held ? bytes : sizeof held);
    }
  }
}

}  // namespace detail

LANEFEED_INLINE void flip(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                          Flip direction) {
  detail::check_size(source.size(), "the source of the flip");
  const int channels = source.channels();
  if (source.size() != destination.size() || channels != destination.channels()) {
    detail::fail<ArgumentError>("cannot flip %dx%d with %d channels into %dx%d with %d",
                                source.width(), source.height(), channels, destination.width(),
                                destination.height(), destination.channels());
  }
  const detail::Kernels kernels = detail::active_kernels();
  if (source.data() == destination.data())
    return detail::flip_in_place(kernels, destination, direction);
  kernels.rearrange({detail::flipped_rows(source, direction),
                     source.size(),
                     channels,
                     channels,
                     detail::mirrors_columns(direction),
                     false,
                     false,
                     {destination.data(), destination.row_bytes()},
                     0});
}

LANEFEED_END_NAMESPACE
