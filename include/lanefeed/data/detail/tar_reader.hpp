// Walks the members of a tar file: POSIX's ustar and pax formats, and GNU's.
//
// A member is a 512-byte header, then its data, padded to a multiple of 512. A name or size that
// does not fit in the header comes in a member of its own, just before.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/byte_source.hpp"
#include "lanefeed/data/detail/fingerprint.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t tar_block = 512;

// Octal digits, or GNU's big-endian binary after a byte of 0x80.
inline std::optional<std::uint64_t> tar_number(std::string_view field) {
  std::uint64_t value = 0;
  if (field[0] == '\x80') {
    for (const unsigned char c : field.substr(1)) {
      if (value >> 55 != 0) return std::nullopt;
      value = value << 8 | c;
    }
    return value;
  }
  for (const char c : trim(field.substr(0, field.find('\0')))) {
    if (c < '0' || c > '7') return std::nullopt;
    value = value << 3 | static_cast<unsigned>(c - '0');
  }
  return value;
}

// The checksum counts its own field as spaces. Some old writers summed signed bytes.
inline bool is_tar_header(std::string_view block) {
  if (block.size() < tar_block) return false;
  std::int64_t unsigned_sum = 0;
  std::int64_t signed_sum = 0;
  for (std::size_t i = 0; i < tar_block; ++i) {
    const char c = i >= 148 && i < 156 ? ' ' : block[i];
    unsigned_sum += static_cast<unsigned char>(c);
    signed_sum += static_cast<signed char>(c);
  }
  const std::optional<std::uint64_t> stored = tar_number(block.substr(148, 8));
  return stored && (static_cast<std::int64_t>(*stored) == unsigned_sum ||
                    static_cast<std::int64_t>(*stored) == signed_sum);
}

inline std::uint32_t hash_tar_header(std::string_view block) {
  Fingerprint hash;
  hash.add(block);
  return static_cast<std::uint32_t>(hash.value());
}

inline std::string unpacker_of(std::string_view compressor) {
  if (compressor == "gzip") return "gunzip";
  return compressor == "zip" ? "unzip" : std::string(compressor) + " -d";
}

// The name of the compressor whose signature starts a file, or null.
inline const char* compressor_of(std::string_view start) {
  if (starts_with(start, "\x1F\x8B")) return "gzip";
  if (starts_with(start, "BZh") && start.size() > 10 && start.substr(4, 6) == "1AY&SY") {
    return "bzip2";
  }
  if (starts_with(start, "\xFD\x37zXZ")) return "xz";
  if (starts_with(start, "\x28\xB5\x2F\xFD")) return "zstd";
  if (starts_with(start, "\x04\x22\x4D\x18")) return "lz4";
  if (starts_with(start, "PK\x03\x04")) return "zip";
  return nullptr;
}

struct TarMember {
  enum class Kind { file, hard_link, folder, other };

  Kind kind = Kind::file;
  std::string name;
  // The member that a hard link shares its data with.
  std::string target;
  // Of the data, which the header comes just before.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t header_hash = 0;
};

// Errors are DataErrors that leave the file's name to the caller.
class TarReader {
 public:
  explicit TarReader(const ByteSource& source) : source_(source) {}

  // The member's data lies inside the file. Nothing at the file's end.
  std::optional<TarMember> next() {
    Overrides overrides;
    while (find_header()) {
      const std::string_view header = peek(position_, tar_block);
      const char type = header[156];
      const bool is_extension = std::string_view("xXgLK").find(type) != std::string_view::npos;
      TarMember member = parse_header(header, is_extension ? Overrides() : overrides);
      last_name_ = member.name;
      if (member.size > source_.size - member.offset) {
        fail<DataError>("it is cut short or damaged: %s claims %" PRIu64 " bytes, and only %" PRIu64
                        " follow",
                        excerpt(member.name).c_str(), member.size, source_.size - member.offset);
      }
      position_ = member.offset + (member.size + tar_block - 1) / tar_block * tar_block;
      if (!is_extension) return member;
      read_extension(type, member, overrides);
    }
    return std::nullopt;
  }

  // A range inside the file, valid until the next call of either function. Reading a little more
  // than is asked gets a header, a label and the next header in one system call.
  std::string_view peek(std::uint64_t offset, std::size_t count) {
    if (offset < window_offset_ || offset + count > window_offset_ + window_.size()) {
      window_.resize(
          std::min<std::uint64_t>(std::max(count, 8 * tar_block), source_.size - offset));
      window_offset_ = offset;
      source_.read(offset, window_);
    }
    return {reinterpret_cast<const char*>(window_.data()) + (offset - window_offset_), count};
  }

 private:
  struct Overrides {
    std::optional<std::string> name;
    std::optional<std::string> target;
    std::optional<std::uint64_t> size;
    bool sparse = false;
  };

  static constexpr std::uint64_t max_extension_bytes = 1 << 20;
  static constexpr std::uint64_t max_padding_bytes = 16 << 20;

  // Zeros end an archive, but the search goes on past them. Archives may have been joined, and a
  // size that lies may have led here from the middle of a member.
  bool find_header() {
    const std::uint64_t start = position_;
    for (; position_ < source_.size; position_ += tar_block) {
      const std::string_view block =
          peek(position_, std::min<std::uint64_t>(tar_block, source_.size - position_));
      if (block.find_first_not_of('\0') != std::string_view::npos) {
        if (!is_tar_header(block)) refuse_block(block);
        return true;
      }
      if (position_ - start > max_padding_bytes) {
        fail<DataError>("it is damaged or unfinished: over 16 MiB of zeros start at byte %" PRIu64,
                        start);
      }
    }
    if (source_.size == 0) fail<DataError>("the file is empty");
    if (position_ == start) {
      fail<DataError>("it is cut short: no end marker follows %s", excerpt(last_name_).c_str());
    }
    return false;
  }

  [[noreturn]] void refuse_block(std::string_view block) const {
    if (position_ > 0) {
      fail<DataError>("it is %s: there is no header at byte %" PRIu64 ", where %s claims to end",
                      block.size() < tar_block ? "cut short" : "damaged", position_,
                      excerpt(last_name_).c_str());
    }
    if (const char* compressor = compressor_of(block)) {
      fail<DataError>(
          "it is compressed with %s, and only a plain tar file can be read in place: "
          "unpack it first, with %s",
          compressor, unpacker_of(compressor).c_str());
    }
    fail<DataError>("it is not a tar file");
  }

  static std::string_view until_nul(std::string_view field) {
    return field.substr(0, field.find('\0'));
  }

  TarMember parse_header(std::string_view header, const Overrides& overrides) const {
    TarMember member;
    member.name = until_nul(header.substr(0, 100));
    // GNU's format has another signature, and keeps times where POSIX's has the prefix.
    if (until_nul(header.substr(257, 6)) == "ustar" && header[345] != '\0') {
      member.name = std::string(until_nul(header.substr(345, 155))) + '/' + member.name;
    }
    if (overrides.name) member.name = *overrides.name;
    member.target = overrides.target.value_or(std::string(until_nul(header.substr(157, 100))));
    member.offset = position_ + tar_block;
    member.header_hash = hash_tar_header(header);

    const std::optional<std::uint64_t> size =
        overrides.size ? overrides.size : tar_number(header.substr(124, 12));
    if (!size) {
      fail<DataError>("it is damaged: the size of %s is not a valid number",
                      excerpt(member.name).c_str());
    }
    const char type = header[156];
    if (type == 'S' || overrides.sparse) {
      fail<DataError>("%s is stored sparse, which cannot be read in place",
                      excerpt(member.name).c_str());
    }
    // Links, devices, folders and pipes have no data, whatever their size field says.
    member.size = type >= '1' && type <= '6' ? 0 : *size;
    if (type == '5' || type == 'D' || ends_with(member.name, "/")) {
      member.kind = TarMember::Kind::folder;
    } else if (type == '1') {
      member.kind = TarMember::Kind::hard_link;
    } else if (type != '0' && type != '\0' && type != '7') {
      member.kind = TarMember::Kind::other;
    }
    return member;
  }

  void read_extension(char type, const TarMember& member, Overrides& overrides) {
    if (member.size > max_extension_bytes) {
      fail<DataError>("the extended header at byte %" PRIu64 " is over the limit of 1 MiB",
                      member.offset);
    }
    const std::string_view data = peek(member.offset, member.size);
    if (type == 'L') overrides.name = until_nul(data);
    if (type == 'K') overrides.target = until_nul(data);
    if ((type == 'x' || type == 'X') && !read_pax(data, overrides)) {
      fail<DataError>("it is damaged: the extended header at byte %" PRIu64 " cannot be read",
                      member.offset);
    }
  }

  // Each record is "LENGTH KEY=VALUE\n", and its length counts all of that.
  static bool read_pax(std::string_view data, Overrides& overrides) {
    const auto read_decimal = [](std::string_view text, std::uint64_t& value) {
      const auto result = from_decimal(text.data(), text.data() + text.size(), value);
      return result.ec == std::errc() && result.ptr == text.data() + text.size();
    };
    while (!data.empty() && data[0] != '\0') {
      const std::size_t space = data.find(' ');
      std::uint64_t length = 0;
      if (space == std::string_view::npos || !read_decimal(data.substr(0, space), length) ||
          length > data.size() || length < space + 2 || data[length - 1] != '\n') {
        return false;
      }
      const std::string_view record = data.substr(space + 1, length - space - 2);
      data.remove_prefix(length);
      if (starts_with(record, "path=")) overrides.name = until_nul(record.substr(5));
      if (starts_with(record, "linkpath=")) overrides.target = until_nul(record.substr(9));
      if (starts_with(record, "GNU.sparse.")) overrides.sparse = true;
      if (starts_with(record, "size=") &&
          !read_decimal(record.substr(5), overrides.size.emplace())) {
        return false;
      }
    }
    return true;
  }

  const ByteSource& source_;
  // Of the next header.
  std::uint64_t position_ = 0;
  std::string last_name_;
  Vector<std::uint8_t> window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
