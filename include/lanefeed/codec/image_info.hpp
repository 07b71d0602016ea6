// What a decoder learns before it decodes.
#pragma once

#include "lanefeed/core/geometry.hpp"

namespace lanefeed {

/// What an image's header says.
struct ImageInfo {
  /// After the EXIF orientation, if that is applied.
  Size size;
  /// Of the decoded pixels: 3, or 1 for Color::gray and Color::index.
  int channels = 0;
  /// "JPEG", "PNG" or "WebP". From a custom decoder, another name that we know, or "custom".
  const char* format = "";
};

}  // namespace lanefeed
