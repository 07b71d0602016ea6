// Works out a list file's separator and columns from its first lines.
//
// The paths are the anchor. Each separator is tried, and the one wins that most often leaves, in
// one column, the name of an image, above all of one that exists.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list_fields.hpp"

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

  // A first row that is mistyped must get its error, and not pass for a title.
  bool resembles_row(const ListLine& line) {
    if (is_row(line)) return true;
    const std::string_view path = fields_[layout_.path_column];
    const std::size_t last_word = line.text.find_last_of(" \t,;|") + 1;
    const bool ends_in_number = parse_whole_number(trim(line.text.substr(last_word))).has_value();
    for (std::size_t end = 0; end <= line.text.size(); ++end) {
      const bool ends_word = end == line.text.size() ||
                             std::string_view(" \t,;|\"").find(line.text[end]) != std::string::npos;
      if (ends_word && images_.matches(std::string_view{line.text}.substr(0, end))) return true;
    }
    const bool pathlike = path.find_first_of("/\\.") != std::string_view::npos &&
                          path.find(' ') == std::string_view::npos;
    return pathlike && ends_in_number && fields_.size() > 1;
  }

  void find_rows() {
    while (layout_.skipped + 1 < lines_.size() && !resembles_row(lines_[layout_.skipped])) {
      ++layout_.skipped;
    }
    std::map<std::size_t, int> widths;
    for (std::size_t i = layout_.skipped; i < lines_.size(); ++i) {
      if (!is_row(lines_[i])) continue;
      const int count = ++widths[fields_.size()];
      if (count > widths[layout_.columns]) layout_.columns = fields_.size();
      filled_.resize(std::max(filled_.size(), fields_.size()));
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        if (!fields_[column].empty()) filled_[column] = true;
      }
    }

    // The header is the last line above the rows that is as wide as they are.
    for (std::size_t i = layout_.skipped; i-- > 0 && names_.empty();) {
      if (!fields_.split(lines_[i].text, layout_.separator) || fields_.size() < layout_.columns) {
        continue;
      }
      layout_.header = lines_[i].text;
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        names_.push_back(simplify(fields_[column]));
      }
    }
    layout_.columns = std::max(layout_.columns, names_.size());
    filled_.resize(layout_.columns);
  }

  // "Class ID" and "class_id" both give "classid".
  static std::string simplify(std::string_view name) {
    std::string letters;
    for (const char c : name) {
      if (std::string_view(" _-#:").find(c) == std::string_view::npos) letters += to_lower(c);
    }
    return letters;
  }

  static bool is_among(const std::string& name, std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  }

  // A column called "label" beats one with a like name, and that beats any other but a row number.
  int label_rank(std::size_t column) const {
    if (column == layout_.path_column) return 0;
    if (names_.empty()) return filled_[column] ? 1 : 0;
    const std::string& name = names_[column];
    if (name == "label") return 3;
    if (is_among(name, {"labels", "labelid", "class", "classid", "classidx", "classindex",
                        "classname", "category", "categoryid", "target", "y"})) {
      return 2;
    }
    const bool numbers_rows =
        column < layout_.path_column && is_among(name, {"", "id", "index", "row", "unnamed0"});
    return filled_[column] && !numbers_rows ? 1 : 0;
  }

  void find_labels() {
    int best = 0;
    std::optional<std::size_t> rival;
    for (std::size_t column = 0; column < layout_.columns; ++column) {
      const int rank = label_rank(column);
      if (rank > best) {
        best = rank;
        layout_.label_column = column;
        rival.reset();
      } else if (rank == best && rank > 0 && !rival) {
        rival = column;
      }
    }
    if (rival) {
      fail<DataError>(
          "line %zu: the label could be in column %zu or %zu: name one \"label\" in a header, and "
          "quote any path that holds the separator",
          lines_[layout_.skipped].number, *layout_.label_column + 1, *rival + 1);
    }
  }

  const std::vector<ListLine>& lines_;
  const ImageNames& images_;
  const FileExists& exists_;
  ListFields fields_;
  ListLayout layout_;
  // For each column: whether any row has a value in it, and its name in the header.
  Vector<bool> filled_;
  Vector<std::string> names_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
