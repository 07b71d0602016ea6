// Takes apart text that programs wrote.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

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

}  // namespace detail
LANEFEED_END_NAMESPACE
