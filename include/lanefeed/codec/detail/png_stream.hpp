// A PNG as libpng gets to read it: the header, the palette and the pixel data, and nothing else.
//
// libpng refuses files that Pillow loads, over chunks that no pixel depends on. It also loses the
// last part of a chunk that is cut. Here it sees neither. All checksums are left as zeros.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lanefeed/codec/detail/png_chunks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class PngStream {
 public:
  enum class LastByte { with_the_rest, alone };

  // The file has a chunk of pixels.
  void start(const PngOutline& outline, LastByte last_byte) {
    last_byte_ = last_byte;
    chunk_ = outline.first_pixels;
    unread_ = chunk_.data();
    pieces_ = 0;

    std::fill_n(made_, sizeof made_, 0);
    std::uint8_t* out = put_tag(made_, "\x89PNG\r\n\x1A\n");
    out = put_chunk_start(out, "IHDR", PngOutline::header_bytes);
    std::copy_n(outline.header.data(), PngOutline::header_bytes, out);
    out[10] = 0;                     // there is one method of compression
    out[12] = out[12] != 0 ? 1 : 0;  // and one of interlacing
    out += PngOutline::header_bytes + checksum_bytes;
    if (outline.has_palette()) {
      // The colours that the file lacks are black.
      out = put_chunk_start(out, "PLTE", palette_bytes);
      std::copy_n(outline.palette.data(), outline.palette.size() / 3 * 3, out);
      out += palette_bytes + checksum_bytes;
    }
    parts_[0] = Bytes(made_, static_cast<std::size_t>(out - made_));
    parts_[1] = parts_[2] = {};
  }

  // False past the end of the pixel data.
  bool read(std::uint8_t* destination, std::size_t count) {
    for (;;) {
      for (Bytes& part : parts_) {
        const std::size_t taken = std::min(count, part.size());
        destination = std::copy_n(part.data(), taken, destination);
        part = drop_front(part, taken);
        count -= taken;
      }
      if (count == 0) return true;
      if (!start_piece()) return false;
    }
  }

  // The pixel data comes in pieces, each as a chunk of its own. These are their number so far, and
  // the file's chunk that the last is from.
  std::size_t pieces() const { return pieces_; }
  const PngChunk& chunk() const { return chunk_; }

 private:
  static constexpr std::size_t checksum_bytes = 4;
  static constexpr std::size_t palette_bytes = 768;
  // What libpng gives zlib at a time. Pillow gives it a multiple, so it looks no less far ahead.
  static constexpr std::size_t piece_bytes = 8192;

  static std::uint8_t* put_tag(std::uint8_t* out, std::string_view tag) {
    for (const char c : tag) *out++ = static_cast<std::uint8_t>(c);
    return out;
  }

  static std::uint8_t* put_chunk_start(std::uint8_t* out, std::string_view type, std::size_t size) {
    for (int shift = 24; shift >= 0; shift -= 8) *out++ = static_cast<std::uint8_t>(size >> shift);
    return put_tag(out, type);
  }

  bool start_piece() {
    // The first may be empty, so that the header always ends.
    while (unread_.empty() && pieces_ > 0) {
      if (!chunk_.next().is("IDAT")) return false;
      chunk_ = chunk_.next();
      unread_ = chunk_.data();
    }
    std::size_t size = std::min(unread_.size(), piece_bytes);
    if (last_byte_ == LastByte::alone && size > 1 && size == unread_.size()) --size;
    static constexpr std::uint8_t no_checksum[checksum_bytes] = {};
    put_chunk_start(made_, "IDAT", size);
    parts_[0] = Bytes(made_, 8);
    parts_[1] = Bytes(unread_.data(), size);
    parts_[2] = Bytes(no_checksum, checksum_bytes);
    unread_ = drop_front(unread_, size);
    ++pieces_;
    return true;
  }

  // Whether the last byte of each of the file's chunks is a piece of its own.
  LastByte last_byte_ = LastByte::with_the_rest;
  PngChunk chunk_;
  Bytes unread_;
  std::size_t pieces_ = 0;
  // What comes next, in order.
  Bytes parts_[3];
  // Room for the signature and two chunks.
  std::uint8_t made_[8 + 12 + PngOutline::header_bytes + 12 + palette_bytes] = {};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
