// Reading the kernel's small text files, and formatting reports.
#pragma once

#include <algorithm>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/config.hpp"
#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Pass users' text as an argument, never as the format.
[[gnu::format(printf, 1, 2)]] inline std::string formatted(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  std::string text(static_cast<std::size_t>(std::max(length, 0)), '\0');
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

// "1 CPU", "2 CPUs".
inline std::string counted(std::size_t count, const char* noun) {
  return formatted("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

inline std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

// Empty fields count, so there is always at least one.
inline Vector<std::string_view> fields_of(std::string_view text, char separator) {
  Vector<std::string_view> fields;
  for (;;) {
    const std::size_t end = text.find(separator);
    fields.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return fields;
    text.remove_prefix(end + 1);
  }
}

inline bool has_field(std::string_view text, char separator, std::string_view field) {
  const Vector<std::string_view> fields = fields_of(text, separator);
  return std::find(fields.begin(), fields.end(), field) != fields.end();
}

// All of `text` as a decimal number that is not negative.
inline std::optional<long long> parse_count(std::string_view text) {
  text = without_blanks(text);
  if (text.empty() || text.front() == '-') return std::nullopt;
  long long value = 0;
  const auto [end, error] = from_decimal(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Without the final newline. A file that cannot be read is as good as an empty one.
inline std::string read_kernel_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  constexpr std::size_t limit = std::size_t{16} << 20;  // a container host has many mounts
  std::string text;
  char chunk[4096];
  while (text.size() < limit) {
    const std::size_t count = std::fread(chunk, 1, sizeof chunk, file);
    text.append(chunk, count);
    if (count < sizeof chunk) break;
  }
  std::fclose(file);
  return std::string(without_blanks(text));
}

}  // namespace detail
LANEFEED_END_NAMESPACE
