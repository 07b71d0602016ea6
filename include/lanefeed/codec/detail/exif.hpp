// Finds an image's orientation in its metadata, where Pillow looks for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "lanefeed/codec/detail/bytes.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Parts of an image's file. Either may be empty.
struct Metadata {
  Bytes exif;
  Bytes xmp;
};

inline constexpr std::string_view exif_prefix{"Exif\0\0", 6};

// EXIF is a TIFF file: a byte order, then the offset of a directory of 12-byte entries, each a
// tag, a type, a count and a value.
inline std::optional<std::uint32_t> exif_orientation_tag(Bytes exif) {
  constexpr std::uint32_t orientation_tag = 0x0112;
  constexpr std::uint32_t type_short = 3;
  constexpr std::uint32_t type_long = 4;
  constexpr std::uint32_t type_signed_short = 8;
  constexpr std::uint32_t type_signed_long = 9;

  while (has_tag(exif, 0, exif_prefix)) exif = drop_front(exif, exif_prefix.size());
  const bool little = has_tag(exif, 0, "II");
  if (exif.size() < 8 || !(little || has_tag(exif, 0, "MM"))) return std::nullopt;
  const auto number = [&](std::size_t at, int count) {
    return little ? little_endian(&exif[at], count) : big_endian(&exif[at], count);
  };

  std::size_t at = number(4, 4);
  if (at > exif.size() - 2) return std::nullopt;
  std::uint32_t entries = number(at, 2);
  std::optional<std::uint32_t> value;
  for (at += 2; entries > 0 && exif.size() - at >= 12; --entries, at += 12) {
    if (number(at, 2) != orientation_tag) continue;
    const std::uint32_t type = number(at + 2, 2);
    const std::uint32_t count = number(at + 4, 4);
    if ((type == type_short || type == type_signed_short) && (count == 1 || count == 2)) {
      value = number(at + 8, 2);
    } else if ((type == type_long || type == type_signed_long) && count == 1) {
      value = number(at + 8, 4);
    }
  }
  return value;
}

// XMP is XML, with the orientation as an attribute or as an element.
inline std::optional<std::uint32_t> xmp_orientation_tag(Bytes xmp) {
  constexpr std::string_view name = "tiff:Orientation";
  const std::string_view text = as_text(xmp);
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    for (const std::string_view opening : {"=\"", ">"}) {
      const std::size_t digit = at + name.size() + opening.size();
      if (has_tag(xmp, at + name.size(), opening) && digit < text.size() && text[digit] >= '0' &&
          text[digit] <= '9') {
        return text[digit] - '0';
      }
    }
  }
  return std::nullopt;
}

// From 1 to 8. Metadata that is missing or damaged gives 1, which is upright.
inline int orientation_of(const Metadata& metadata) {
  std::optional<std::uint32_t> tag = exif_orientation_tag(metadata.exif);
  if (!tag) tag = xmp_orientation_tag(metadata.xmp);
  return tag && *tag >= 1 && *tag <= 8 ? static_cast<int>(*tag) : 1;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
