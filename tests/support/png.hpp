// Makes PNGs by the specification, without libpng or zlib.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"

namespace support {

inline ByteVector png_chunk(std::string_view type, const ByteVector& data) {
  ByteVector chunk;
  append_big(chunk, data.size(), 4);
  append(chunk, bytes_of(type));
  append(chunk, data);
  append_big(chunk, crc32({chunk.data() + 4, chunk.size() - 4}), 4);
  return chunk;
}

// A zlib stream of stored blocks.
inline ByteVector store_in_zlib(const ByteVector& data) {
  ByteVector stream = {0x78, 0x01};
  std::size_t low = 1;
  std::size_t high = 0;
  for (std::size_t at = 0; at < data.size();) {
    const std::size_t count = std::min<std::size_t>(data.size() - at, 65535);
    stream.push_back(at + count == data.size() ? 1 : 0);
    append_little(stream, count, 2);
    append_little(stream, ~count, 2);
    for (const std::size_t end = at + count; at < end; ++at) {
      stream.push_back(data[at]);
      low = (low + data[at]) % 65521;
      high = (high + low) % 65521;
    }
  }
  append_big(stream, high << 16 | low, 4);
  return stream;
}

enum class PngType { gray = 0, rgb = 2, palette = 3, gray_alpha = 4, rgba = 6 };

struct PngOptions {
  PngType type = PngType::rgb;
  int bits = 8;
  bool interlaced = false;
  // Whole chunks, to stand before the pixels.
  ByteVector chunks;
  // Zeros after the last row.
  std::size_t surplus = 0;
  // At 16 bits, the byte is the whole sample.
  bool small_samples = false;
};

inline int samples_in(PngType type) {
  constexpr int by_type[] = {1, 0, 3, 1, 2, 0, 4};
  return by_type[static_cast<int>(type)];
}

inline std::array<std::uint8_t, 3> palette_color(int index) {
  return {static_cast<std::uint8_t>(255 - index), static_cast<std::uint8_t>(7 * index + 1),
          static_cast<std::uint8_t>(90 + 31 * index)};
}

inline ByteVector png_header(lanefeed::Size size, const PngOptions& options = {}) {
  ByteVector header;
  append_big(header, size.width, 4);
  append_big(header, size.height, 4);
  append_big(header, options.bits, 1);
  append_big(header, static_cast<int>(options.type), 1);
  append_big(header, options.interlaced ? 1 : 0, 3);
  ByteVector file = bytes_of("\x89PNG\r\n\x1A\n");
  append(file, png_chunk("IHDR", header));
  return file;
}

// Stores the first channels of `image`, as many as the type has. Under 8 bits a sample is the
// byte's high bits. At 16 the byte is its high half, and the low half is unlike it.
inline ByteVector encode_png(ConstView image, const PngOptions& options = {}) {
  // Each pass's first pixel and steps.
  std::vector<lanefeed::Rect> passes = {{0, 0, 1, 1}};
  if (options.interlaced) {
    passes = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
              {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  }
  ByteVector rows;
  for (const lanefeed::Rect pass : passes) {
    for (int y = pass.y; y < image.height() && pass.x < image.width(); y += pass.height) {
      rows.push_back(0);  // unfiltered
      int used_bits = 0;
      for (int x = pass.x; x < image.width(); x += pass.width) {
        for (int c = 0; c < samples_in(options.type); ++c) {
          const std::uint8_t value = image.row(y)[x * image.channels() + c];
          const int spare = 8 - std::min(options.bits, 8);
          if (options.small_samples) rows.push_back(0);
          if (used_bits == 0) rows.push_back(0);
          rows.back() |= static_cast<std::uint8_t>(value >> spare << spare >> used_bits);
          used_bits = (used_bits + options.bits) % 8;
          if (options.bits == 16 && !options.small_samples) {
            rows.push_back(static_cast<std::uint8_t>(~value));
          }
        }
      }
    }
  }
  rows.resize(rows.size() + options.surplus);

  ByteVector file = png_header(image.size(), options);
  if (options.type == PngType::palette) {
    ByteVector colors;
    for (int i = 0; i < 1 << options.bits; ++i) {
      for (const std::uint8_t sample : palette_color(i)) colors.push_back(sample);
    }
    append(file, png_chunk("PLTE", colors));
  }
  append(file, options.chunks);
  append(file, png_chunk("IDAT", store_in_zlib(rows)));
  append(file, png_chunk("IEND", {}));
  return file;
}

}  // namespace support
