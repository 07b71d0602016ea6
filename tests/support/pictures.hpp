// Pixels for tests to encode, and ways to compare what comes back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "lanefeed/core/image.hpp"
#include "lanefeed/core/rng.hpp"

namespace support {

using ByteVector = std::vector<std::uint8_t>;
using ConstView = lanefeed::ImageView<const std::uint8_t>;

// Ramps that wrap into sharp edges, under noise. Every channel and pixel differs from its
// neighbours, so a shift, a flip or a wrong chroma sample shows.
inline lanefeed::Image make_picture(lanefeed::Size size, int channels = 3, std::uint64_t seed = 0) {
  lanefeed::Image image(size, channels);
  lanefeed::Rng rng(seed);
  const auto phase = static_cast<int>(rng.below(256));
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* row = image.view().row(y);
    for (int x = 0; x < size.width; ++x) {
      const std::uint64_t noise = rng.bits();
      for (int c = 0; c < channels; ++c) {
        const int ramp = phase + 70 * c + x * (2 + 3 * c) + y * (7 - 4 * c);
        *row++ = static_cast<std::uint8_t>(ramp + static_cast<int>(noise >> (8 * c) & 31));
      }
    }
  }
  return image;
}

inline ConstView part_of(ConstView image, lanefeed::Rect window) {
  return {image.row(window.y) + static_cast<std::ptrdiff_t>(window.x) * image.channels(),
          window.size(), image.channels(), image.row_bytes()};
}

inline bool same_pixels(ConstView a, ConstView b) {
  if (a.size() != b.size() || a.channels() != b.channels()) return false;
  const auto bytes = static_cast<std::size_t>(a.width()) * a.channels();
  for (int y = 0; y < a.height(); ++y) {
    if (std::memcmp(a.row(y), b.row(y), bytes) != 0) return false;
  }
  return true;
}

// Every other side is at most 4 pixels, since narrow windows are where decoders go wrong.
inline lanefeed::Rect random_window(lanefeed::Size image, lanefeed::Rng& rng) {
  const auto below = [&](int count) { return static_cast<int>(rng.below(count)); };
  const auto side = [&](int most) { return 1 + below(below(2) == 0 ? most : std::min(most, 4)); };
  const int width = side(image.width);
  const int height = side(image.height);
  const int x = below(image.width - width + 1);
  return {x, below(image.height - height + 1), width, height};
}

}  // namespace support
