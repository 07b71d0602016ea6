// Makes WebPs: the pixels with libwebp's encoder, and the container by its specification.
#pragma once

#include <webp/encode.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/bytes.hpp"

namespace support {

// Lossless takes RGB or RGBA, and lossy RGB.
inline ByteVector encode_webp(ConstView image, bool lossless) {
  std::uint8_t* memory = nullptr;
  const auto stride = static_cast<int>(image.row_bytes());
  const auto encode_lossless =
      image.channels() == 4 ? WebPEncodeLosslessRGBA : WebPEncodeLosslessRGB;
  const std::size_t size =
      lossless ? encode_lossless(image.data(), image.width(), image.height(), stride, &memory)
               : WebPEncodeRGB(image.data(), image.width(), image.height(), stride, 80, &memory);
  ByteVector bytes(memory, memory + size);
  WebPFree(memory);
  return bytes;
}

inline ByteVector riff_chunk(std::string_view type, const ByteVector& data) {
  ByteVector chunk = bytes_of(type);
  append_little(chunk, data.size(), 4);
  append(chunk, data);
  if (data.size() % 2 != 0) chunk.push_back(0);
  return chunk;
}

// An animation of lossless frames, which all have their corner at (x, y). Both are even.
inline ByteVector encode_animated_webp(lanefeed::Size canvas, int x, int y,
                                       std::initializer_list<ConstView> frames,
                                       const ByteVector& exif = {}) {
  ByteVector features;
  append_little(features, exif.empty() ? 0x02 : 0x0A, 4);
  append_little(features, canvas.width - 1, 3);
  append_little(features, canvas.height - 1, 3);
  ByteVector body = bytes_of("WEBP");
  append(body, riff_chunk("VP8X", features));
  append(body, riff_chunk("ANIM", {255, 255, 255, 255, 0, 0}));
  for (const ConstView& frame : frames) {
    ByteVector data;
    for (const int field : {x / 2, y / 2, frame.width() - 1, frame.height() - 1, 100}) {
      append_little(data, field, 3);
    }
    data.push_back(0);
    const ByteVector still = encode_webp(frame, true);
    append(data, ByteVector(still.begin() + 12, still.end()));
    append(body, riff_chunk("ANMF", data));
  }
  if (!exif.empty()) append(body, riff_chunk("EXIF", exif));
  return riff_chunk("RIFF", body);
}

}  // namespace support
