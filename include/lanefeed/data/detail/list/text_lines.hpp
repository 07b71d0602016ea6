// The lines of a text file, as UTF-8, a block at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/byte_source.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Reads 8-bit text, and UTF-16 in either byte order, with or without a mark. A line ends with LF,
// CRLF or CR.
class TextLines {
 public:
  TextLines(const ByteSource& source, std::size_t max_line_bytes)
      : source_(source), max_line_bytes_(max_line_bytes) {}

  // Without its ending, and valid until the next call. Throws DataError if this is not text.
  std::optional<std::string_view> next() {
    ++number_;
    std::size_t length = 0;
    for (;;) {
      const std::string_view rest = std::string_view{text_}.substr(start_);
      while (length < rest.size() && !is_special(rest[length])) ++length;
      if (length > max_line_bytes_) {
        fail<DataError>("line %zu is over the limit of %zu bytes", number_, max_line_bytes_);
      }
      // The byte after a CR must be at hand too.
      if (length + 1 >= rest.size() && offset_ < source_.size) {
        read_block();
        continue;
      }
      if (rest.empty()) return std::nullopt;
      if (length < rest.size() && rest[length] == '\0') {
        fail<DataError>("line %zu holds a zero byte, so this is not a text file", number_);
      }
      ending_ = "\n";
      if (length < rest.size() && rest[length] == '\r') {
        ending_ = rest.substr(length, 2) == "\r\n" ? "\r\n" : "\r";
      }
      start_ += std::min(length + ending_.size(), rest.size());
      return rest.substr(0, length);
    }
  }

  // Of the line last given, from 1.
  std::size_t number() const { return number_; }
  // Of the same line. It stays valid.
  std::string_view ending() const { return ending_; }

 private:
  enum class Encoding { bytes, utf16_little, utf16_big };

  static bool is_special(unsigned char c) {
    return c <= '\r' && (c == '\n' || c == '\r' || c == 0);
  }

  void read_block() {
    constexpr std::uint64_t block_bytes = 1 << 16;
    text_.erase(0, start_);
    start_ = 0;
    block_.resize(std::min(block_bytes, source_.size - offset_));
    source_.read(offset_, block_);
    if (offset_ == 0) detect_encoding();
    offset_ += block_.size();

    if (encoding_ == Encoding::bytes) {
      text_.append(reinterpret_cast<const char*>(block_.data()), block_.size());
      return;
    }
    if (block_.size() % 2 != 0) fail<DataError>("its UTF-16 text ends in half a character");
    const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
    for (std::size_t i = 0; i < block_.size(); i += 2) {
      append_utf16(std::uint32_t{block_[i + high]} << 8 | block_[i + 1 - high]);
    }
  }

  // Without a mark, UTF-16 shows in the zero bytes of its ASCII characters.
  void detect_encoding() {
    if (block_.size() < 2) return;
    std::size_t zeros[2] = {0, 0};
    for (std::size_t i = 0; i < block_.size(); ++i) zeros[i % 2] += block_[i] == 0 ? 1 : 0;
    const auto mostly = [&](int side) {
      return zeros[side] > block_.size() / 8 && zeros[side] > 4 * zeros[1 - side];
    };
    if ((block_[0] == 0xFF && block_[1] == 0xFE) || mostly(1)) encoding_ = Encoding::utf16_little;
    if ((block_[0] == 0xFE && block_[1] == 0xFF) || mostly(0)) encoding_ = Encoding::utf16_big;
  }

  // A surrogate without its partner is kept as it is, as Windows keeps it in a file's name.
  void append_utf16(std::uint32_t unit) {
    const std::uint32_t lead = std::exchange(lead_surrogate_, 0);
    if (lead != 0 && unit >> 10 == 0x37) {
      append_utf8(text_, 0x10000 + ((lead & 0x3FF) << 10 | (unit & 0x3FF)));
      return;
    }
    if (lead != 0) append_utf8(text_, lead);
    if (unit >> 10 == 0x36) {
      lead_surrogate_ = unit;
    } else {
      append_utf8(text_, unit);
    }
  }

  const ByteSource& source_;
  std::size_t max_line_bytes_;
  std::uint64_t offset_ = 0;
  Vector<std::uint8_t> block_;
  Encoding encoding_ = Encoding::bytes;
  std::uint32_t lead_surrogate_ = 0;
  // What has been decoded, of which the lines before `start_` have been given.
  std::string text_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  std::string_view ending_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
