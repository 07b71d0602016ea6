// Splits a row of a list file into fields.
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
// label that comes first. Only where the caller gives columns may every run of them part it.
enum class Separator : char {
  tab = '\t',
  comma = ',',
  semicolon = ';',
  bar = '|',
  space_after_path = ' ',
  space_after_label = '_',
  spaces = 's',
};

inline bool is_split_in_two(Separator separator) {
  return separator == Separator::space_after_path || separator == Separator::space_after_label;
}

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
        !images_.matches(fields_[0]) && line.find_first_of("\r\n") == std::string_view::npos) {
      cell_ = fields_[0];
      line = cell_;
    }
    ends_in_quote_ = false;
    if (separator == Separator::spaces) return split_at_spaces(line);
    if (!is_split_in_two(separator)) return split_at(line, static_cast<char>(separator));
    line = trim(line);
    split_in_two(line, separator == Separator::space_after_path ? end_of_path(line)
                                                                : line.find_first_of(" \t"));
    return true;
  }

  // Whether the last split failed only because the text ended inside a quoted field.
  bool ends_in_quote() const { return ends_in_quote_; }

  // As `split`, for a line that continues such a field. The separator is a character.
  bool split_from_inside_quote(std::string_view line, Separator separator) {
    ends_in_quote_ = false;
    return split_at(cell_.assign(1, '"').append(line), static_cast<char>(separator));
  }

  // Drops the character at `at`, which may also be past the end.
  void split_in_two(std::string_view line, std::size_t at) {
    count_ = 0;
    next_field() = unquote(trim(line.substr(0, at)));
    if (at < line.size()) next_field() = unquote(trim(line.substr(at + 1)));
    drop_empty_end();
  }

  std::size_t size() const { return count_; }
  // With the empty fields at the end.
  std::size_t width() const { return width_; }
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
    width_ = count_;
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
        ends_in_quote_ = after == std::string_view::npos;
        if (ends_in_quote_) return false;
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

  bool split_at_spaces(std::string_view line) {
    count_ = 0;
    while (!(line = trim(line)).empty()) {
      std::string& field = next_field();
      const bool is_quoted = line[0] == '"';
      const std::size_t end = is_quoted ? read_quoted(line, 1, field)
                                        : std::min(line.find_first_of(" \t"), line.size());
      if (end == std::string_view::npos) return false;
      if (!is_quoted) field = unquote(line.substr(0, end));
      line.remove_prefix(end);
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
  std::size_t width_ = 0;
  bool ends_in_quote_ = false;
  std::string cell_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
