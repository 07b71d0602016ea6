// Tells what a file is from its first bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lanefeed/codec/detail/bytes.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

enum class Content { jpeg, png, webp, other_image, not_an_image };

struct Sniffed {
  Content content;
  // An image format's name, or else a phrase that follows "the file is".
  const char* name;
};

// The ISO base media format lists its brands in the first box. AVIF files carry HEIF's too.
inline Sniffed sniff_brands(Bytes bytes) {
  const std::size_t end = std::min<std::size_t>({big_endian(bytes.data(), 4), bytes.size(), 256});
  Sniffed result{Content::not_an_image, "a video"};
  for (std::size_t at = 8; at + 4 <= end; at += 4) {
    if (has_tag(bytes, at, "avi")) return {Content::other_image, "AVIF"};
    if (has_tag(bytes, at, "hei") || has_tag(bytes, at, "hev") || has_tag(bytes, at, "mif1")) {
      result = {Content::other_image, "HEIC"};
    }
  }
  return result;
}

// What failed downloads and checkouts leave behind.
inline const char* describe_other(Bytes bytes) {
  std::string_view start = as_text(bytes).substr(0, 256);
  if (start.find_first_not_of('\0') == std::string_view::npos) return "filled with zeros";
  const auto is_text = [](unsigned char c) { return c >= ' ' || (c >= '\t' && c <= '\r'); };
  if (!std::all_of(start.begin(), start.end(), is_text)) return "in no format that we know";
  if (has_tag(bytes, 0, "version https://git-lfs")) return "a Git LFS pointer";
  start.remove_prefix(std::min(start.size(), start.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
  return start.substr(0, 1) == "<" ? "an HTML or XML page" : "text";
}

inline Sniffed sniff(Bytes bytes) {
  using std::string_view_literals::operator""sv;
  struct MagicNumber {
    std::string_view tag;
    Sniffed result;
  };
  static constexpr MagicNumber magic_numbers[] = {
      {"\xFF\xD8\xFF"sv, {Content::jpeg, "JPEG"}},
      {"\x89PNG\r\n\x1A\n"sv, {Content::png, "PNG"}},
      {"GIF87a"sv, {Content::other_image, "GIF"}},
      {"GIF89a"sv, {Content::other_image, "GIF"}},
      {"BM"sv, {Content::other_image, "BMP"}},
      {"II*\0"sv, {Content::other_image, "TIFF"}},
      {"MM\0*"sv, {Content::other_image, "TIFF"}},
      {"II+\0"sv, {Content::other_image, "TIFF"}},
      {"MM\0+"sv, {Content::other_image, "TIFF"}},
      {"\xFF\x0A"sv, {Content::other_image, "JPEG XL"}},
      {"\0\0\0\x0CJXL "sv, {Content::other_image, "JPEG XL"}},
      {"\0\0\0\x0CjP  "sv, {Content::other_image, "JPEG 2000"}},
      {"\xFF\x4F\xFF\x51"sv, {Content::other_image, "JPEG 2000"}},
      {"8BPS"sv, {Content::other_image, "PSD"}},
      {"%PDF"sv, {Content::not_an_image, "a PDF document"}},
      {"\x1F\x8B"sv, {Content::not_an_image, "compressed with gzip"}},
      {"PK\x03\x04"sv, {Content::not_an_image, "a zip archive"}},
      {"\0\x05\x16\x07"sv, {Content::not_an_image, "macOS metadata"}},
  };
  if (bytes.empty()) return {Content::not_an_image, "empty"};
  for (const MagicNumber& magic : magic_numbers) {
    if (has_tag(bytes, 0, magic.tag)) return magic.result;
  }
  if (has_tag(bytes, 0, "RIFF") && has_tag(bytes, 8, "WEBP")) return {Content::webp, "WebP"};
  if (has_tag(bytes, 4, "ftyp")) return sniff_brands(bytes);
  if (bytes.size() > 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '7' &&
      bytes[2] <= ' ') {
    return {Content::other_image, "Netpbm"};
  }
  if (bytes.size() < 12) return {Content::not_an_image, "cut short after a few bytes"};
  return {Content::not_an_image, describe_other(bytes)};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
