// Makes tar files by their specifications.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace support {

enum class TarFormat { ustar, gnu, pax };

class TarWriter {
 public:
  explicit TarWriter(TarFormat format = TarFormat::ustar) : format_(format) {}

  // `type` is '0' for a file, '1' for a hard link, '2' for a symbolic one and '5' for a folder.
  TarWriter& add(const std::string& name, std::string_view data, char type = '0',
                 const std::string& target = "") {
    if (format_ == TarFormat::pax) {
      add_raw("PaxHeader",
              record("mtime=1.5") + record("path=" + name) +
                  record("size=" + std::to_string(data.size())),
              'x');
      // As for a member of 8 GiB, only the extended header has the size.
      header(name.substr(0, 10), 0, type, target);
      return pad(data);
    }
    if (format_ == TarFormat::gnu && name.size() > 100) add_raw("././@LongLink", name + '\0', 'L');
    header(name, data.size(), type, target);
    return pad(data);
  }

  TarWriter& add_raw(const std::string& name, std::string_view data, char type) {
    return header(name, data.size(), type).pad(data);
  }

  // The size need not be the truth.
  TarWriter& header(const std::string& name, std::uint64_t size, char type = '0',
                    const std::string& target = "") {
    std::string block(512, '\0');
    const auto put = [&](std::size_t at, std::string_view text) {
      text.copy(&block[at], text.size());
    };
    const bool split = format_ == TarFormat::ustar && name.size() > 100;
    put(0, split ? name.substr(name.rfind('/') + 1) : name.substr(0, 100));
    if (split) put(345, name.substr(0, name.rfind('/')));
    for (const std::size_t at : {100, 108, 116}) put(at, octal(at == 100 ? 0644 : 0, 7));
    put(124, octal(size, 11));
    if (size >> 33 != 0) {
      put(124, {"\x80\0\0\0", 4});
      for (int i = 0; i < 8; ++i) block[135 - i] = static_cast<char>(size >> 8 * i);
    }
    put(136, octal(1, 11));
    put(148, "        ");
    block[156] = type;
    put(157, target);
    put(257, "ustar");
    put(format_ == TarFormat::gnu ? 262 : 263, format_ == TarFormat::gnu ? "  " : "00");
    if (format_ == TarFormat::gnu) put(345, octal(1, 11));  // its time of last access
    std::uint64_t sum = 0;
    for (const unsigned char c : block) sum += c;
    put(148, octal(sum, 6) + '\0');
    bytes_ += block;
    return *this;
  }

  TarWriter& pad(std::string_view data) {
    bytes_.append(data).append((512 - data.size() % 512) % 512, '\0');
    return *this;
  }

  std::string finish() const { return bytes_ + std::string(1024, '\0'); }

 private:
  static std::string octal(std::uint64_t value, int digits) {
    std::string text;
    for (int i = digits - 1; i >= 0; --i) text += static_cast<char>('0' + (value >> 3 * i & 7));
    return text;
  }

  static std::string record(const std::string& text) {
    std::size_t length = text.size() + 3;
    while (std::to_string(length).size() + text.size() + 2 != length) ++length;
    return std::to_string(length) + ' ' + text + '\n';
  }

  TarFormat format_;
  std::string bytes_;
};

}  // namespace support
