// Walks a JPEG's markers from end to end, without decoding it (ITU-T T.81, annex B).
//
// A window stops the decoder partway through the file. The walk is what makes a file that is cut
// short, has a bad marker or has too many scans fail for every window alike.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "lanefeed/codec/detail/bytes.hpp"
#include "lanefeed/codec/detail/exif.hpp"
#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/codec/detail/jpeg/stuffing.hpp"
#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct JpegOutline {
  // The code of the start-of-frame marker, or 0.
  int frame = 0;
  int bits = 0;
  int width = 0;
  int height = 0;
  int components = 0;
  std::int64_t scans = 0;
  // Whether an end marker follows the last scan.
  bool complete = false;
  // Whether the first scan has all of the image.
  bool single_scan = false;
  // The place of the first marker after the last scan's coded data, or the file's size.
  std::size_t scans_end = 0;
  // The code of a marker that libjpeg would refuse, if one stopped the walk after a scan had begun,
  // and how much of the file libjpeg would have read by then.
  int bad_marker = 0;
  std::size_t bad_marker_end = 0;
  Metadata metadata;

  // The frame code's low bits tell the coding process.
  bool progressive() const { return (frame & 3) == 2; }
  bool lossless() const { return (frame & 3) == 3; }
  bool hierarchical() const { return (frame & 4) != 0; }
  bool arithmetic() const { return (frame & 8) != 0; }
};

class JpegWalker {
 public:
  // `bytes` starts with the start-of-image marker. Throws DataError for a marker in the header
  // that libjpeg would refuse.
  static JpegOutline walk(Bytes bytes) {
    JpegWalker walker(bytes);
    while (walker.step()) {
    }
    return walker.outline_;
  }

 private:
  enum Marker {
    temporary = 0x01,
    first_frame = 0xC0,
    huffman_tables = 0xC4,
    arithmetic_tables = 0xCC,
    last_frame = 0xCF,
    first_restart = 0xD0,
    last_restart = 0xD7,
    start_of_image = 0xD8,
    end_of_image = 0xD9,
    start_of_scan = 0xDA,
    restart_interval = 0xDD,
    hierarchy = 0xDE,
    application_1 = 0xE1,
    first_extension = 0xF0,
    jpeg_ls_frame = 0xF7,
    comment = 0xFE,
  };

  explicit JpegWalker(Bytes bytes)
      : begin_(bytes.data()), at_(bytes.data() + 2), end_(bytes.end()) {}

  // Passes over coded data, stray bytes and padding alike. Gives 0 at the end of the file.
  int next_marker() {
    while (end_ - at_ >= 2) {
      at_ = jpeg::pass_stuffed(at_, end_);
      const void* found = std::memchr(at_, 0xFF, static_cast<std::size_t>(end_ - at_ - 1));
      if (found == nullptr) break;
      at_ = static_cast<const std::uint8_t*>(found) + 1;
      if (*at_ != 0 && *at_ != 0xFF) return *at_++;
    }
    return 0;
  }

  bool step() {
    const int marker = next_marker();
    if (marker == 0) return false;
    if (marker >= first_restart && marker <= last_restart) {
      if (has_restarts_) outline_.scans_end = place_of(end_);
      return true;
    }
    outline_.scans_end = std::min(outline_.scans_end, place_of(at_ - 2));
    if (marker == temporary) return true;
    if (marker == end_of_image) return after_end_marker();
    // libjpeg passes over these while it looks for the next restart.
    if (marker < first_frame && has_restarts_ && outline_.scans > 0) return true;
    if (marker == hierarchy || marker == jpeg_ls_frame) {
      if (outline_.frame == 0) {
        fail<UnsupportedImage>("%s is not supported",
                               marker == hierarchy ? "hierarchical JPEG" : "JPEG-LS");
      }
    }
    if (marker < first_frame || marker == start_of_image || marker == hierarchy ||
        (marker >= first_extension && marker < comment)) {
      return refuse(marker);
    }

    if (end_ - at_ < 2) return false;
    const std::ptrdiff_t length = std::max<std::ptrdiff_t>(big_endian(at_, 2), 2);
    if (length > end_ - at_) return false;
    const Bytes segment(at_ + 2, static_cast<std::size_t>(length - 2));
    at_ += length;
    return read_segment(marker, segment);
  }

  bool after_end_marker() {
    if (outline_.scans > 0) {
      outline_.complete = true;
      return false;
    }
    // A stream of tables alone may come before the image's own.
    if (outline_.frame != 0 || next_marker() != start_of_image) {
      fail<DataError>("the JPEG is damaged: it ends before any pixels");
    }
    return true;
  }

  bool read_segment(int marker, Bytes segment) {
    constexpr std::string_view xmp_prefix{"http://ns.adobe.com/xap/1.0/\0", 29};
    if (marker <= last_frame && marker != huffman_tables && marker != arithmetic_tables) {
      if (outline_.frame != 0 || segment.size() < 6) return refuse(marker);
      outline_.frame = marker;
      outline_.bits = segment[0];
      outline_.height = static_cast<int>(big_endian(&segment[1], 2));
      outline_.width = static_cast<int>(big_endian(&segment[3], 2));
      outline_.components = segment[5];
    } else if (marker == start_of_scan) {
      const bool is_sound = !segment.empty() && segment.size() == 4 + std::size_t{2} * segment[0];
      if (outline_.frame == 0 || !is_sound || outline_.single_scan) return refuse(marker);
      outline_.scans_end = place_of(end_);
      if (outline_.scans++ == 0) {
        outline_.single_scan = !outline_.progressive() && segment[0] == outline_.components;
      }
    } else if (marker == restart_interval) {
      has_restarts_ = segment.size() >= 2 && big_endian(segment.data(), 2) != 0;
    } else if (marker == application_1 && outline_.scans == 0) {
      Metadata& metadata = outline_.metadata;
      if (metadata.exif.empty() && has_tag(segment, 0, exif_prefix)) metadata.exif = segment;
      if (has_tag(segment, 0, xmp_prefix)) metadata.xmp = segment;
    }
    return true;
  }

  // Ends the walk.
  bool refuse(int marker) {
    if (outline_.scans == 0) {
      fail<DataError>("the JPEG is damaged: it has a bad marker (FF %02X) in its header", marker);
    }
    outline_.bad_marker = marker;
    outline_.bad_marker_end = place_of(at_);
    return false;
  }

  std::size_t place_of(const std::uint8_t* byte) const {
    return static_cast<std::size_t>(byte - begin_);
  }

  const std::uint8_t* begin_;
  const std::uint8_t* at_;
  const std::uint8_t* end_;
  JpegOutline outline_;
  bool has_restarts_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
