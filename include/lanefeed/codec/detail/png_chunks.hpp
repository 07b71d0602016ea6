// Walks a PNG's chunks from end to end, without inflating any.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lanefeed/codec/detail/bytes.hpp"
#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The CRC-32 of each single byte.
struct CrcTable {
  constexpr CrcTable() {
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      of[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) of[byte] = of[byte] >> 1 ^ of[byte] % 2 * 0xEDB88320U;
    }
  }
  std::uint32_t of[256] = {};
};

// A length, a type, the data and a checksum.
class PngChunk {
 public:
  PngChunk() = default;
  // `rest` runs from the chunk's first byte to the file's last.
  explicit PngChunk(Bytes rest) : rest_(rest) {}

  // Whether the file has its length and type.
  bool exists() const { return rest_.size() >= 8; }
  bool is(std::string_view type) const { return has_tag(rest_, 4, type); }

  // The rest need it to exist.

  bool has_valid_type() const {
    return std::all_of(&rest_[4], &rest_[4] + 4, [](int c) {
      return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_';
    });
  }

  bool is_cut() const { return length() > rest_.size() - 8; }
  // As much as the file has.
  Bytes data() const { return {rest_.data() + 8, std::min(length(), rest_.size() - 8)}; }
  PngChunk next() const {
    return PngChunk(drop_front(rest_, std::min(data().size() + 12, rest_.size())));
  }

  bool has_right_checksum() const {
    const std::size_t end = 8 + data().size();
    if (rest_.size() - end < 4) return false;
    static constexpr CrcTable table;
    std::uint32_t crc = UINT32_MAX;
    for (std::size_t i = 4; i < end; ++i) crc = table.of[(crc ^ rest_[i]) % 256] ^ crc >> 8;
    return ~crc == big_endian(&rest_[end], 4);
  }

 private:
  std::size_t length() const { return big_endian(rest_.data(), 4); }

  Bytes rest_;
};

// All that the pixels depend on. As in Pillow, other chunks may be anything and stand anywhere.
struct PngOutline {
  static constexpr std::size_t header_bytes = 13;

  StoredImage image;
  Bytes header;
  Bytes palette;
  // It does not exist in a file that stops before its pixels.
  PngChunk first_pixels;

  int color_type() const { return header[9]; }
  bool has_palette() const { return color_type() == 3; }
};

inline void read_leading_chunk(const PngChunk& chunk, PngOutline& outline) {
  if (chunk.is("CgBI")) fail<UnsupportedImage>("Apple's CgBI variant of PNG is not supported");
  if (chunk.is("fdAT")) fail<UnsupportedImage>("an animated PNG with no IDAT is not supported");
  if (chunk.is("IEND")) fail<DataError>("the PNG is damaged: it ends before any pixels");
  if (!chunk.has_valid_type()) {
    fail<DataError>("the PNG is damaged or cut short: a chunk in its header has no valid type");
  }
  const bool is_header = chunk.is("IHDR");
  const bool is_palette = chunk.is("PLTE") && !outline.header.empty() && outline.has_palette();
  if (!is_header && !is_palette) return;
  if (!chunk.has_right_checksum()) {
    if (!chunk.next().exists()) fail<DataError>("the PNG is cut short inside its header");
    fail<DataError>("the PNG is damaged: its %s has a wrong checksum", is_header ? "IHDR" : "PLTE");
  }
  const Bytes data = chunk.data();
  if (is_header ? data.size() < PngOutline::header_bytes : data.size() / 3 > 256) {
    fail<DataError>("the PNG is damaged: its %s has %zu bytes", is_header ? "IHDR" : "PLTE",
                    data.size());
  }
  (is_header ? outline.header : outline.palette) = data;
}

// `bytes` starts with the signature.
inline PngOutline walk_png(Bytes bytes) {
  constexpr std::string_view xmp_keyword{"XML:com.adobe.xmp\0", 18};
  PngOutline outline;
  StoredImage& image = outline.image;
  PngChunk chunk(drop_front(bytes, 8));
  for (; chunk.exists(); chunk = chunk.next()) {
    if (!outline.first_pixels.exists()) {
      read_leading_chunk(chunk, outline);
      if (chunk.is("IDAT")) outline.first_pixels = chunk;
    }
    if (chunk.is("IEND") || chunk.is_cut()) break;
    const Bytes data = chunk.data();
    if (chunk.is("eXIf")) image.metadata.exif = data;
    if (chunk.is("iTXt") && has_tag(data, 0, xmp_keyword)) image.metadata.xmp = data;
  }
  if (outline.header.empty()) {
    fail<DataError>("the PNG is %s", outline.first_pixels.exists()
                                         ? "damaged: it has no IHDR chunk before its pixels"
                                         : "cut short inside its header");
  }
  image.width = big_endian(outline.header.data(), 4);
  image.height = big_endian(&outline.header[4], 4);
  image.lacks_end = !chunk.is("IEND");
  // libpng holds two rows, of up to eight bytes a pixel.
  image.library_bytes = std::uint64_t{16} * image.width;
  return outline;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
