// Pillow's conversions from what a file holds to RGB or grey.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct RgbPixel {
  unsigned red;
  unsigned green;
  unsigned blue;
};

// Four channels are CMYK as Adobe writes it, where 255 is no ink.
template <int Channels>
RgbPixel load_as_rgb(const std::uint8_t* pixel) {
  if constexpr (Channels == 1) {
    return {pixel[0], pixel[0], pixel[0]};
  } else if constexpr (Channels == 3) {
    return {pixel[0], pixel[1], pixel[2]};
  } else {
    // A product over 255, rounded. It never lies halfway, since 255 is odd.
    const auto darken = [black = unsigned{pixel[3]}](unsigned c) {
      return (c * black + 127) / 255;
    };
    return {darken(pixel[0]), darken(pixel[1]), darken(pixel[2])};
  }
}

template <int From, int To>
void convert_rows(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination) {
  const int width = source.width();
  for (int y = 0; y < source.height(); ++y) {
    const std::uint8_t* from = source.row(y);
    std::uint8_t* to = destination.row(y);
    for (int x = 0; x < width; ++x, from += From, to += To) {
      const RgbPixel pixel = load_as_rgb<From>(from);
      if constexpr (To == 1) {
        // BT.601's weights in 16 fractional bits.
        to[0] = static_cast<std::uint8_t>(
            (19595 * pixel.red + 38470 * pixel.green + 7471 * pixel.blue + 32768) >> 16);
      } else {
        to[0] = static_cast<std::uint8_t>(pixel.red);
        to[1] = static_cast<std::uint8_t>(pixel.green);
        to[2] = static_cast<std::uint8_t>(pixel.blue);
      }
    }
  }
}

// The views have one size and different channels, and `destination` has 1 or 3.
inline void convert_color(ImageView<const std::uint8_t> source,
                          ImageView<std::uint8_t> destination) {
  if (source.channels() == 1) {
    convert_rows<1, 3>(source, destination);
  } else if (source.channels() == 3) {
    convert_rows<3, 1>(source, destination);
  } else if (destination.channels() == 3) {
    convert_rows<4, 3>(source, destination);
  } else {
    convert_rows<4, 1>(source, destination);
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
