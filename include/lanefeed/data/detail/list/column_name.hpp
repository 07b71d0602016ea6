// What a list file's header says that a column holds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/list_fields.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ColumnName {
 public:
  explicit ColumnName(std::string_view text) : text_(text) {
    bool in_word = false;
    char previous = ' ';
    for (const char c : text) {
      const bool parts_words = std::string_view(" _-#:./()[]").find(c) != std::string_view::npos;
      const bool is_hump = c != to_lower(c) && previous >= 'a' && previous <= 'z';
      if (!parts_words) {
        if (!in_word || is_hump) words_.emplace_back();
        words_.back() += to_lower(c);
        letters_ += to_lower(c);
      }
      in_word = !parts_words;
      previous = c;
    }
  }

  const std::string& text() const { return text_; }

  bool is_label() const { return letters_ == "label"; }

  bool is_like_label() const {
    return is_among(letters_, {"label", "labels", "labelid", "class", "classid", "classidx",
                               "classindex", "classname", "category", "categoryid", "target", "y"});
  }

  bool is_row_number() const { return is_among(letters_, {"", "id", "index", "row", "unnamed0"}); }

  bool is_path() const {
    return !words_.empty() &&
           std::all_of(words_.begin(), words_.end(), [](const std::string& word) {
             return is_among(word, {"path", "paths", "file", "files", "filename", "filepath",
                                    "fname", "name", "image", "images", "img", "id"});
           });
  }

  // Any name may be a label's, such as "breed" or "Klasse". These seldom are, and their values
  // repeat as labels do. Captions, addresses and hashes need no word here: label_checks.hpp knows
  // them by their values.
  bool is_bookkeeping() const {
    if (is_among(letters_, {"id", "index", "row", "imageid", "w", "h"})) return true;
    for (const std::string& word : words_) {
      if (is_among(word, {"label", "labels", "class", "category", "target"})) return false;
    }
    return std::any_of(words_.begin(), words_.end(), [](const std::string& word) {
      return is_among(
          word, {"width",    "height", "size",  "filesize",  "bytes",     "channels",  "format",
                 "split",    "fold",   "kfold", "set",       "subset",    "partition", "train",
                 "valid",    "date",   "time",  "timestamp", "source",    "license",   "comment",
                 "comments", "note",   "notes", "weight",    "confidence"});
    });
  }

 private:
  static bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  }

  std::string text_;
  // "Class ID", "class_id" and "classId" all give "class" and "id", and "classid".
  Vector<std::string> words_;
  std::string letters_;
};

// The column that `header`, which is line `line`, calls `name`. Case counts only if some name
// matches exactly.
inline std::optional<std::size_t> find_column(const ListFields& header, const std::string& name,
                                              std::size_t line) {
  std::optional<std::size_t> found;
  for (const bool folds : {false, true}) {
    for (std::size_t column = 0; column < header.size(); ++column) {
      const std::string_view field = header[column];
      const std::string text = is_utf8(field) ? std::string(field) : from_windows_1252(field);
      if (folds ? to_lower(text) != to_lower(name) : text != name) continue;
      if (found) {
        fail<DataError>(
            "line %zu: two columns are called \"%s\": give the number of the one that is meant, "
            "such as path_column or label_column as %zu or %zu, counting from 0",
            line, excerpt(name).c_str(), *found, column);
      }
      found = column;
    }
    if (found) break;
  }
  return found;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
