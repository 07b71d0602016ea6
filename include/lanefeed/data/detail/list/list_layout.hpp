// Works out a list file's separator and columns from its first lines.
//
// The paths are the anchor. Each separator is tried, and the one wins that most often leaves, in
// one column, the name of an image, above all of one that exists.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/column_name.hpp"
#include "lanefeed/data/detail/list/list_fields.hpp"
#include "lanefeed/data/detail/list/row_pattern.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct ListLine {
  std::size_t number;
  std::string text;
};

struct ListLayout {
  Separator separator = Separator::tab;
  std::size_t columns = 1;
  std::size_t path_column = 0;
  std::optional<std::size_t> label_column;
  // How many of the lines are a title or a header, and the header's text if there is one.
  std::size_t skipped = 0;
  std::string header;
};

// Whether a path, as the list spells it, names a file.
using FileExists = std::function<bool(std::string_view path)>;

class LayoutFinder {
 public:
  LayoutFinder(const std::vector<ListLine>& lines, const ImageNames& images,
               const FileExists& exists)
      : lines_(lines), images_(images), exists_(exists), fields_(images) {}

  // `lines` is not empty. Throws DataError if the layout is ambiguous.
  ListLayout find() {
    find_paths();
    find_rows();
    check_titles();
    find_header();
    find_labels();
    return layout_;
  }

 private:
  // A line that has no image's name is searched for a file without an extension only this far.
  static constexpr std::size_t most_columns_tried = 4;

  void find_paths() {
    int best = 0;
    for (const Separator separator :
         {Separator::tab, Separator::comma, Separator::semicolon, Separator::bar,
          Separator::space_after_path, Separator::space_after_label}) {
      std::map<std::size_t, int> scores;
      for (const ListLine& line : lines_) {
        if (!fields_.split(line.text, separator)) continue;
        for (std::size_t column = 0; column < fields_.size(); ++column) {
          const bool named = images_.matches(fields_[column]);
          const bool found = (named || column < most_columns_tried) && exists_(fields_[column]);
          if (named || found) scores[column] += (named ? 2 : 0) + (found ? 3 : 0);
          if (named && found) break;
        }
      }
      for (const auto& [column, score] : scores) {
        if (score <= best) continue;
        best = score;
        layout_.separator = separator;
        layout_.path_column = column;
      }
    }
    if (best == 0) {
      fail<DataError>("line %zu: neither \"%s\" nor the lines after it name an image file",
                      lines_[0].number, excerpt(lines_[0].text).c_str());
    }
  }

  // Leaves the line's fields in `fields_`.
  bool is_row(const ListLine& line) {
    if (!fields_.split(line.text, layout_.separator)) return false;
    const std::string_view path = fields_[layout_.path_column];
    return images_.matches(path) || exists_(path);
  }

  // Even if the line cannot be split, or has the name in another column.
  bool names_image(const ListLine& line) {
    for (std::size_t end = 0; end <= line.text.size(); ++end) {
      const bool ends_word = end == line.text.size() ||
                             std::string_view(" \t,;|\"").find(line.text[end]) != std::string::npos;
      if (ends_word && images_.matches(std::string_view{line.text}.substr(0, end))) return true;
    }
    return is_row(line);
  }

  void find_rows() {
    while (layout_.skipped + 1 < lines_.size() && !names_image(lines_[layout_.skipped])) {
      ++layout_.skipped;
    }
    std::map<std::size_t, int> widths;
    pattern_ = RowPattern(layout_.path_column);
    for (std::size_t i = layout_.skipped; i < lines_.size(); ++i) {
      if (!is_row(lines_[i])) continue;
      pattern_.learn(fields_);
      const int count = ++widths[fields_.size()];
      if (count > widths[layout_.columns]) layout_.columns = fields_.size();
      filled_.resize(std::max(filled_.size(), fields_.size()));
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        if (!fields_[column].empty()) filled_[column] = true;
      }
    }
  }

  // Spaces part any title in two, such as "Training set".
  bool spaces_separate() const {
    return layout_.separator == Separator::space_after_path ||
           layout_.separator == Separator::space_after_label;
  }

  // Such as "====" or "----,----".
  static bool is_rule(const ListLine& line) {
    return line.text.find_first_not_of("-=_*~+: \t,;|") == std::string::npos;
  }

  // Leaves the line's fields in `fields_`.
  bool is_as_wide_as_rows(const ListLine& line) {
    return !is_rule(line) && fields_.split(line.text, layout_.separator) &&
           fields_.size() >= layout_.columns;
  }

  // It has a usual name for the path or the label, or the numbers that pandas gives columns.
  bool is_surely_header(const ListLine& line) {
    if (!is_as_wide_as_rows(line)) return false;
    const bool names_path = ColumnName(fields_[layout_.path_column]).is_path();
    bool names_label = false;
    bool numbered = true;
    const std::size_t first = fields_[0].empty() ? 1 : 0;
    for (std::size_t column = first; column < fields_.size(); ++column) {
      const std::string_view last_part = fields_[column].substr(fields_[column].rfind('/') + 1);
      names_label =
          names_label || (column != layout_.path_column && ColumnName(last_part).is_like_label());
      numbered = numbered &&
                 parse_whole_number(fields_[column]) == static_cast<std::int64_t>(column - first);
    }
    const bool named = spaces_separate() ? names_path && names_label : names_path || names_label;
    return (numbered && layout_.path_column >= first) || (named && !pattern_.fits_values(fields_));
  }

  // A bad row above the good ones must get its error, and not pass for a title. Below a sure
  // header, every line is a row. Without one, a row is known by its likeness to the others.
  void check_titles() {
    std::size_t below_header = layout_.skipped;
    while (below_header > 0 && !is_surely_header(lines_[below_header - 1])) --below_header;
    for (std::size_t i = below_header; i < layout_.skipped; ++i) {
      if (is_rule(lines_[i])) continue;
      fields_.split(lines_[i].text, layout_.separator);
      if (below_header == 0 && !pattern_.fits_path(fields_) && !pattern_.fits_values(fields_)) {
        continue;
      }
      const std::string_view path = fields_[layout_.path_column];
      fail<DataError>(
          "line %zu: \"%s\" is not the path of an image: correct it, or start the line with # if "
          "it is a title",
          lines_[i].number, excerpt(path.empty() ? lines_[i].text : path).c_str());
    }
  }

  // The header is the last line above the rows that is as wide as they are.
  void find_header() {
    for (std::size_t i = layout_.skipped; i-- > 0 && names_.empty();) {
      if (!is_as_wide_as_rows(lines_[i])) continue;
      layout_.header = lines_[i].text;
      header_number_ = lines_[i].number;
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        names_.emplace_back(fields_[column]);
      }
    }
    layout_.columns = std::max(layout_.columns, names_.size());
    filled_.resize(layout_.columns);
  }

  // A column called "label" beats one with a like name, and that beats any other but a row number.
  int label_rank(std::size_t column) const {
    if (column == layout_.path_column) return 0;
    if (names_.empty()) return filled_[column] ? 1 : 0;
    const ColumnName& name = names_[column];
    if (name.is_like_label()) return name.is_label() ? 3 : 2;
    const bool numbers_rows = column < layout_.path_column && name.is_row_number();
    return filled_[column] && !numbers_rows ? 1 : 0;
  }

  void find_labels() {
    int best = 0;
    std::size_t rival = 0;  // a later column of the same rank, if any
    for (std::size_t column = 0; column < layout_.columns; ++column) {
      const int rank = label_rank(column);
      if (rank > best) {
        best = rank;
        layout_.label_column = column;
        rival = 0;
      } else if (rank == best && rank > 0 && rival == 0) {
        rival = column;
      }
    }
    if (rival != 0) {
      fail<DataError>(
          "line %zu: the label could be in column %zu or %zu: name one \"label\" in a header, and "
          "quote any path that holds the separator",
          lines_[layout_.skipped].number, *layout_.label_column + 1, rival + 1);
    }
    if (best == 1 && !names_.empty()) check_label_name(names_[*layout_.label_column]);
  }

  void check_label_name(const ColumnName& name) const {
    const bool may_be_title = (spaces_separate() || name.text().find(' ') != std::string::npos) &&
                              !names_[layout_.path_column].is_path();
    if (may_be_title || !name.is_bookkeeping()) return;
    fail<DataError>(
        "line %zu: the only column that could be the label is called \"%s\": name it \"label\" if "
        "it is one, or else remove it",
        header_number_, excerpt(name.text()).c_str());
  }

  const std::vector<ListLine>& lines_;
  const ImageNames& images_;
  const FileExists& exists_;
  ListFields fields_;
  ListLayout layout_;
  RowPattern pattern_{0};
  // For each column: whether any row has a value in it, and its name in the header.
  Vector<bool> filled_;
  Vector<ColumnName> names_;
  std::size_t header_number_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
