// Text as people type it and programs export it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/config.hpp"
#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 'a' - 'A') : c; }

inline std::string to_lower(std::string text) {
  for (char& c : text) c = to_lower(c);
  return text;
}

// `suffix` is in lower case, and `name` in any.
inline bool has_suffix(std::string_view name, std::string_view suffix) {
  return name.size() >= suffix.size() &&
         std::equal(suffix.rbegin(), suffix.rend(), name.rbegin(),
                    [](char wanted, char c) { return wanted == to_lower(c); });
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Drops spaces and what else cannot be seen: control characters, no-break and zero-width spaces,
// and the byte-order marks that joining two files leaves.
inline std::string_view trim(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    const auto is_blank = [](unsigned char c) { return c <= ' '; };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    before = text.size();
    if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) break;
    for (const std::string_view blank : {"\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
      if (starts_with(text, blank)) text.remove_prefix(blank.size());
      if (ends_with(text, blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

inline void append_utf8(std::string& text, std::uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80 >> more | code >> (6 * more)) & 0xFF);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

// Checks the pattern of lead and continuation bytes, which text in a legacy code page breaks.
inline bool is_utf8(std::string_view text) {
  int more = 0;
  for (const unsigned char c : text) {
    if ((more > 0) != ((c & 0xC0) == 0x80)) return false;
    more = more > 0 ? more - 1 : (c >= 0xC0) + (c >= 0xE0) + (c >= 0xF0);
  }
  return more == 0;
}

// The code page in which Western editions of Excel save a CSV file.
inline std::string from_windows_1252(std::string_view text) {
  // From 0x80 to 0x9F. Every other byte is its own code point.
  constexpr std::u16string_view differing =
      u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(differing.size() == 32);
  std::string result;
  for (const unsigned char c : text) append_utf8(result, c >> 5 == 4 ? differing[c - 0x80] : c);
  return result;
}

// A whole number, also as spreadsheets and NumPy write one: "+3", "3.0", "3,00", "3.00e+01". Not
// "3.000", which may mean three thousand.
inline std::optional<std::int64_t> parse_whole_number(std::string_view text) {
  const auto take_digits = [&text] {
    const auto count = std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
    const std::string_view digits = text.substr(0, static_cast<std::size_t>(count));
    text.remove_prefix(digits.size());
    return digits;
  };
  const auto take = [&text](std::string_view any) {
    const bool found = !text.empty() && any.find(text[0]) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };

  const bool negative = starts_with(text, "-");
  take("+-");
  std::string digits(take_digits());
  const bool has_point = take(".,");
  std::string_view fraction = take_digits();
  if (take("eE")) {
    // "3e5" is more likely a name.
    const bool has_sign = take("+");
    const std::string_view exponent = take_digits();
    if (!(has_point || has_sign) || digits.empty() || exponent.empty() || exponent.size() > 2) {
      return std::nullopt;
    }
    std::size_t shift = 0;
    for (const char c : exponent) shift = 10 * shift + static_cast<std::size_t>(c - '0');
    const std::size_t moved = std::min(shift, fraction.size());
    digits.append(fraction.substr(0, moved)).append(shift - moved, '0');
    fraction.remove_prefix(moved);
  } else if (fraction.size() == 3 && digits != "0") {
    return std::nullopt;
  }
  if (fraction.find_first_not_of('0') != std::string_view::npos) return std::nullopt;
  std::int64_t value = 0;
  const char* first = digits.data();
  if (!text.empty() || from_decimal(first, first + digits.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  return negative ? -value : value;
}

// For a message: at most a line's worth.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 200;
  return text.size() <= most ? std::string(text) : std::string(text.substr(0, most)) + "...";
}

}  // namespace detail
LANEFEED_END_NAMESPACE
