// Splits a line of a list file into fields.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/image_names.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Spaces also occur inside paths, so they part a line only once: after the path, or after a
// label that comes first.
enum class Separator : char {
  tab = '\t',
  comma = ',',
  semicolon = ';',
  bar = '|',
  space_after_path = ' ',
  space_after_label = '_',
};

// Drops one pair of quotes, straight or as a word processor curls them.
inline std::string_view unquote(std::string_view text) {
  static constexpr std::string_view pairs[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
  if (text.empty() || (text[0] > '\'' && text[0] <= '~')) return text;
  for (const auto& [open, close] : pairs) {
    if (text.size() >= 2 * open.size() && starts_with(text, open) && ends_with(text, close)) {
      return trim(text.substr(open.size(), text.size() - 2 * open.size()));
    }
  }
  return text;
}

class ListFields {
 public:
  explicit ListFields(const ImageNames& images) : images_(images) {}

  // The fields lose their padding and quotes, and empty ones at the end are dropped. False if a
  // quote is not closed.
  bool split(std::string_view line, Separator separator) {
    // A spreadsheet that took a whole line for one cell saves it in quotes.
    if (starts_with(line, "\"") && split_at(line, '\n') && count_ == 1 &&
        !images_.matches(fields_[0])) {
      cell_ = fields_[0];
      line = cell_;
    }
    if (separator != Separator::space_after_path && separator != Separator::space_after_label) {
      return split_at(line, static_cast<char>(separator));
    }
    line = trim(line);
    split_in_two(line, separator == Separator::space_after_path ? end_of_path(line)
                                                                : line.find_first_of(" \t"));
    return true;
  }

  // Drops the character at `at`, which may also be past the end.
  void split_in_two(std::string_view line, std::size_t at) {
    count_ = 0;
    next_field() = unquote(trim(line.substr(0, at)));
    if (at < line.size()) next_field() = unquote(trim(line.substr(at + 1)));
    drop_empty_end();
  }

  std::size_t size() const { return count_; }
  // Empty past the end.
  std::string_view operator[](std::size_t column) const {
    if (column >= count_) return {};
    return fields_[column];
  }

 private:
  std::string& next_field() {
    if (count_ == fields_.size()) fields_.emplace_back();
    fields_[count_].clear();
    return fields_[count_++];
  }

  void drop_empty_end() {
    while (count_ > 0 && fields_[count_ - 1].empty()) --count_;
  }

  // After the last image extension that ends a word, or else before the last word.
  std::size_t end_of_path(std::string_view line) const {
    constexpr auto none = std::string_view::npos;
    const auto space_before = [&](std::size_t end) {
      while (end > 0 && line[end - 1] != ' ' && line[end - 1] != '\t') --end;
      return end > 0 ? end - 1 : none;
    };
    for (std::size_t end = line.size(); end != none; end = space_before(end)) {
      if (images_.matches(unquote(line.substr(0, end)))) return end;
    }
    return space_before(line.size());
  }

  // As in CSV, a field in double quotes may hold the separator, and "" stands for a quote.
  bool split_at(std::string_view line, char separator) {
    count_ = 0;
    for (std::size_t at = 0; at <= line.size();) {
      std::string& field = next_field();
      std::size_t end = std::min(line.find(separator, at), line.size());
      const std::string_view plain = trim(line.substr(at, end - at));
      if (starts_with(plain, "\"")) {
        const std::size_t after = read_quoted(line, line.find('"', at) + 1, field);
        if (after == std::string_view::npos) return false;
        end = std::min(line.find(separator, after), line.size());
        if (!trim(line.substr(after, end - after)).empty()) return false;
        field = std::string(trim(field));
      } else {
        field = unquote(plain);
      }
      at = end + 1;
    }
    drop_empty_end();
    return true;
  }

  // Returns the place after the closing quote.
  static std::size_t read_quoted(std::string_view line, std::size_t at, std::string& field) {
    for (;;) {
      const std::size_t quote = line.find('"', at);
      if (quote == std::string_view::npos) return quote;
      field += line.substr(at, quote - at);
      if (line.substr(quote + 1, 1) != "\"") return quote + 1;
      field += '"';
      at = quote + 2;
    }
  }

  const ImageNames& images_;
  // Kept from line to line, for their memory. Only the first `count_` are this line's.
  Vector<std::string> fields_;
  std::size_t count_ = 0;
  std::string cell_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
