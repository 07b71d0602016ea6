// Walks a PNG's chunks from end to end, without inflating any.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lanefeed/codec/detail/bytes.hpp"
#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct PngOutline {
  StoredImage image;
  // Where the chunk starts whose data the file's end cuts, or 0.
  std::size_t cut_chunk = 0;
};

// After the signature, each chunk is a length, a type, the data and a checksum.
inline PngOutline walk_png(Bytes bytes) {
  constexpr std::size_t signature = 8;
  constexpr std::string_view xmp_keyword{"XML:com.adobe.xmp\0", 18};
  if (bytes.size() < signature + 25) fail<DataError>("the PNG is cut short inside its header");
  if (!has_tag(bytes, signature + 4, "IHDR")) {
    if (has_tag(bytes, signature + 4, "CgBI")) {
      fail<UnsupportedImage>("Apple's CgBI variant of PNG is not supported");
    }
    fail<DataError>("the PNG is damaged: it does not start with an IHDR chunk");
  }

  PngOutline outline;
  StoredImage& image = outline.image;
  image.width = big_endian(&bytes[signature + 8], 4);
  image.height = big_endian(&bytes[signature + 12], 4);
  image.truncated = true;
  for (std::size_t at = signature; at + 8 <= bytes.size();) {
    if (has_tag(bytes, at + 4, "IEND")) {
      image.truncated = false;
      break;
    }
    const Bytes data(bytes.data() + at + 8, big_endian(&bytes[at], 4));
    if (data.size() > bytes.size() - at - 8) {
      outline.cut_chunk = at;
      break;
    }
    if (has_tag(bytes, at + 4, "eXIf")) image.metadata.exif = data;
    if (has_tag(bytes, at + 4, "iTXt") && has_tag(data, 0, xmp_keyword)) image.metadata.xmp = data;
    at += 12 + data.size();
  }
  return outline;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
