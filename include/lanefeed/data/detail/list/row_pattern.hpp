// What a list file's good rows look like, to tell a bad row above them from a title.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/list_fields.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class RowPattern {
 public:
  explicit RowPattern(std::size_t path_column) : path_column_(path_column) {}

  void learn(const ListFields& row) {
    const std::string_view path = row[path_column_];
    folders_.emplace_back(first_folder(path));
    outlines_.push_back(outline(path));
    values_.resize(std::max(values_.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (column != path_column_) values_[column].emplace_back(row[column]);
    }
  }

  // Whether a field beside the path holds what a row could, and so is no column's name.
  bool fits_values(const ListFields& line) const {
    const bool is_phrase = line[path_column_].find(' ') != std::string_view::npos;
    for (std::size_t column = 0; column < values_.size(); ++column) {
      const std::string_view field = line[column];
      if (field.empty()) continue;
      const std::optional<std::int64_t> number = parse_whole_number(field);
      const bool may_end_title = is_phrase || (number && *number >= 1900 && *number < 2100);
      for (const std::string& value : values_[column]) {
        if (field == value || (number && (!may_end_title || field.size() <= value.size()))) {
          return true;
        }
      }
    }
    return false;
  }

  bool fits_path(const ListFields& line) const {
    const std::string_view path = line[path_column_];
    const std::string_view folder = first_folder(path);
    const std::string_view base = stem(path);
    if (!folder.empty() && has(folders_, folder)) return true;
    if (std::any_of(base.begin(), base.end(), is_digit) && has(outlines_, outline(path)))
      return true;
    // A title may name a file too, but has nothing like a label beside it.
    if (!could_have_values(line)) return false;
    const bool is_word = path.find(' ') == std::string_view::npos &&
                         std::any_of(path.begin(), path.end(), is_letter);
    return (!folder.empty() && is_word) || base.size() < path.size();
  }

 private:
  // It has a field wherever the rows all do, and a number wherever they all do.
  bool could_have_values(const ListFields& line) const {
    const auto is_filled = [](std::string_view field) { return !field.empty(); };
    const auto is_number = [](std::string_view field) {
      return parse_whole_number(field).has_value();
    };
    for (std::size_t column = 0; column < values_.size(); ++column) {
      const Vector<std::string>& values = values_[column];
      const auto stands_out = [&](auto holds) {
        return !holds(line[column]) && std::all_of(values.begin(), values.end(), holds);
      };
      if (!values.empty() && (stands_out(is_filled) || stands_out(is_number))) return false;
    }
    return true;
  }

  static bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

  static bool has(const Vector<std::string>& texts, std::string_view text) {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
  }

  // With its slash, or empty.
  static std::string_view first_folder(std::string_view path) {
    return path.substr(0, path.find_first_of("/\\") + 1);
  }

  // Without an extension: a dot, a letter, and the rest of the last word.
  static std::string_view stem(std::string_view path) {
    const std::size_t dot = path.find_last_of(". ");
    const bool has_extension = dot != std::string_view::npos && path[dot] == '.' &&
                               dot + 1 < path.size() && is_letter(path[dot + 1]);
    return has_extension ? path.substr(0, dot) : path;
  }

  // "img 9" and "img 10.jpg" both give "img 0".
  static std::string outline(std::string_view path) {
    std::string result;
    for (const char c : stem(path)) {
      if (!is_digit(c) || !ends_with(result, "0")) result += is_digit(c) ? '0' : c;
    }
    return result;
  }

  std::size_t path_column_;
  Vector<std::string> folders_;
  Vector<std::string> outlines_;
  // For each column. The path's has none.
  Vector<Vector<std::string>> values_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
