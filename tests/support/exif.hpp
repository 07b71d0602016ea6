// Makes EXIF blocks, and puts segments into JPEGs.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/bytes.hpp"

namespace support {

// A TIFF directory with an image width, then the orientation.
inline ByteVector make_exif(int orientation, bool little_endian = true) {
  ByteVector exif = bytes_of(little_endian ? "II" : "MM");
  const auto put = [&](int value, int count) {
    (little_endian ? append_little : append_big)(exif, value, count);
  };
  put(42, 2);
  put(8, 4);
  put(2, 2);
  for (const int tag : {0x0100, 0x0112}) {
    put(tag, 2);
    put(3, 2);
    put(1, 4);
    put(tag == 0x0112 ? orientation : 3, 2);
    put(0, 2);
  }
  put(0, 4);
  return exif;
}

// Puts the segment right after the start marker.
inline ByteVector with_segment(const ByteVector& jpeg, std::uint8_t marker, std::string_view prefix,
                               const ByteVector& data) {
  ByteVector result = {0xFF, 0xD8, 0xFF, marker};
  append_big(result, 2 + prefix.size() + data.size(), 2);
  append(result, bytes_of(prefix));
  append(result, data);
  append(result, ByteVector(jpeg.begin() + 2, jpeg.end()));
  return result;
}

inline ByteVector with_exif(const ByteVector& jpeg, const ByteVector& exif) {
  return with_segment(jpeg, 0xE1, {"Exif\0\0", 6}, exif);
}

}  // namespace support
