// How a mask is decoded, and what makes it a bad one.
#pragma once

#include <cstdint>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// For the mask of an image that is decoded with `image`. The other options concern only colours.
inline DecodeOptions mask_decode_options(const DecodeOptions& image) {
  DecodeOptions options;
  options.color = Color::index;
  options.exif_orientation = image.exif_orientation;
  options.accept_truncated = image.accept_truncated;
  options.max_pixels = image.max_pixels;
  options.max_file_bytes = image.max_file_bytes;
  return options;
}

inline void check_mask_channels(int channels) {
  if (channels != 1) fail<DataError>("it has %d channels, but ids come in one", channels);
}

inline void check_mask_size(Size mask, Size image) {
  if (mask == image) return;
  const bool is_turned = mask == Size{image.height, image.width};
  fail<DataError>(
      "it is %dx%d, but its image is %dx%d%s", mask.width, mask.height, image.width, image.height,
      is_turned ? ": if the image has an EXIF orientation, change exif_orientation" : "");
}

// Calls `action`, and says in any DataError that the mask is at fault.
template <class Action>
void for_mask(Action action) {
  try {
    action();
  } catch (const DataError& error) {
    fail<DataError>("the mask: %s", error.what());
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
