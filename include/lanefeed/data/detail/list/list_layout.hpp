// Works out a list file's title, header and labels from its first rows, once its paths are found.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/column_name.hpp"
#include "lanefeed/data/detail/list/list_fields.hpp"
#include "lanefeed/data/detail/list/path_search.hpp"
#include "lanefeed/data/detail/list/row_pattern.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct ListLayout {
  Separator separator = Separator::tab;
  std::size_t columns = 1;
  std::size_t path_column = 0;
  std::optional<std::size_t> label_column;
  // What a message calls that column.
  std::string label_column_text;
  std::optional<std::size_t> mask_column;
  std::optional<std::size_t> other_column;
  // The caller wants nothing that follows the first field, which may then hold anything.
  bool reads_only_first_field = false;
  // The line at which the title and the header are over, and the header's text if there is one.
  std::size_t first_row = 0;
  std::string header;
  NamedHeader named_header;
};

class LayoutFinder {
 public:
  LayoutFinder(const ByteSource& source, const CatalogOptions& options, ListPaths& paths)
      : options_(options),
        paths_(paths),
        reading_(PathSearch(source, paths, options).find()),
        lines_(reading_.rows),
        fields_(paths.images()) {}

  // Throws DataError if the layout is ambiguous, or if `other` is chosen and is no column.
  ListLayout find(const Column& other) {
    layout_.separator = reading_.separator;
    layout_.path_column = *reading_.path_column;
    layout_.label_column = reading_.label_column;
    layout_.mask_column = reading_.mask_column;
    skip_titles();
    learn_rows();
    if (reading_.header) {
      // Names are of no use for rows that have more fields than the header.
      take_header(lines_[*reading_.header]);
      layout_.columns = fields_.width();
      // Before a path, a '#' is part of it only if that file exists.
      if (layout_.path_column > 0) layout_.named_header = reading_.named_header;
    } else {
      check_titles();
      find_header();
    }
    filled_.resize(layout_.columns);
    if (guesses_labels(options_)) find_labels();
    if (is_chosen(other)) layout_.other_column = find_other(other);
    layout_.reads_only_first_field = layout_.path_column == 0 && !layout_.label_column &&
                                     !guesses_labels(options_) && !layout_.mask_column &&
                                     !layout_.other_column;
    layout_.first_row = lines_[skipped_].number;
    return layout_;
  }

 private:
  // Leaves the line's fields in `fields_`.
  bool is_row(const ListRow& line) {
    if (!fields_.split(line.text, layout_.separator)) return false;
    const std::string_view path = fields_[layout_.path_column];
    return paths_.is_image_name(path) || paths_.is_file(path);
  }

  // Even if the line cannot be split, or has the name in another column.
  bool names_image(const ListRow& line) {
    for (std::size_t end = 0; end <= line.text.size(); ++end) {
      const bool ends_word = end == line.text.size() ||
                             std::string_view(" \t,;|\"").find(line.text[end]) != std::string::npos;
      if (ends_word && paths_.is_image_name(std::string_view{line.text}.substr(0, end)))
        return true;
    }
    return is_row(line);
  }

  void skip_titles() {
    skipped_ = reading_.header ? *reading_.header + 1 : 0;
    while (skipped_ + 1 < lines_.size() &&
           (reading_.header ? is_rule(lines_[skipped_]) : !names_image(lines_[skipped_]))) {
      ++skipped_;
    }
  }

  void learn_rows() {
    std::map<std::size_t, int> widths;
    pattern_ = RowPattern(layout_.path_column);
    for (std::size_t i = skipped_; i < lines_.size(); ++i) {
      if (!is_row(lines_[i])) continue;
      pattern_.learn(fields_);
      // Where nothing is guessed from it, an empty field at the end is a column like any other.
      const std::size_t width = guesses_labels(options_) ? fields_.size() : fields_.width();
      const int count = ++widths[width];
      if (count > widths[layout_.columns]) layout_.columns = width;
      filled_.resize(std::max(filled_.size(), fields_.size()));
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        if (!fields_[column].empty()) filled_[column] = true;
      }
    }
  }

  // Spaces part any title in two, such as "Training set".
  bool spaces_separate() const {
    return is_split_in_two(layout_.separator) || layout_.separator == Separator::spaces;
  }

  // Such as "====" or "----,----".
  static bool is_rule(const ListRow& line) {
    return line.text.find_first_not_of("-=_*~+: \t,;|") == std::string::npos;
  }

  // Leaves the line's fields in `fields_`.
  bool is_as_wide_as_rows(const ListRow& line) {
    return !is_rule(line) && fields_.split(line.text, layout_.separator) &&
           (guesses_labels(options_) ? fields_.size() : fields_.width()) >= layout_.columns;
  }

  // It has a usual name for the path or the label, or the numbers that pandas gives columns.
  bool is_surely_header(const ListRow& line) {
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
    std::size_t below_header = skipped_;
    while (below_header > 0 && !is_surely_header(lines_[below_header - 1])) --below_header;
    for (std::size_t i = below_header; i < skipped_; ++i) {
      if (is_rule(lines_[i])) continue;
      fields_.split(lines_[i].text, layout_.separator);
      if (below_header == 0 && !pattern_.fits_path(fields_) && !pattern_.fits_values(fields_)) {
        continue;
      }
      const std::string_view path = fields_[layout_.path_column];
      fail<DataError>(
          "line %zu: \"%s\" is not the path of an image: correct it, start the line with # if "
          "it is a title, or give path_column as the name in a header",
          lines_[i].number, excerpt(path.empty() ? lines_[i].text : path).c_str());
    }
  }

  // The header is the last line above the rows that is as wide as they are.
  void find_header() {
    for (std::size_t i = skipped_; i-- > 0 && names_.empty();) {
      if (is_as_wide_as_rows(lines_[i])) take_header(lines_[i]);
    }
    layout_.columns = std::max(layout_.columns, names_.size());
  }

  // Leaves the line's fields in `fields_`.
  void take_header(const ListRow& line) {
    fields_.split(line.text, layout_.separator);
    layout_.header = line.text;
    header_number_ = line.number;
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      names_.emplace_back(fields_[column]);
    }
  }

  std::size_t find_other(const Column& other) {
    if (other.kind == Column::Kind::number) {
      const auto number = static_cast<std::size_t>(other.number);
      if (number < layout_.columns) return number;
      fail<DataError>("it has no column %zu: they count from 0 to %zu", number,
                      layout_.columns - 1);
    }
    if (layout_.header.empty()) {
      fail<DataError>("it has no header, and so no column %s: give a number, counting from 0",
                      column_text(other).c_str());
    }
    fields_.split(layout_.header, layout_.separator);
    if (const auto found = find_column(fields_, other.name, header_number_)) return *found;
    fail<DataError>("it has no column %s: its header is \"%s\"", column_text(other).c_str(),
                    excerpt(layout_.header).c_str());
  }

  // A column called "label" beats one with a like name, and that beats any other but a row number.
  int label_rank(std::size_t column) const {
    if (column == layout_.path_column || column == layout_.mask_column) return 0;
    if (column >= names_.size()) return filled_[column] ? 1 : 0;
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
    if (!layout_.label_column) return;
    const std::size_t column = *layout_.label_column;
    if (rival != 0) {
      fail<DataError>(
          "line %zu: the label could be in column %zu or %zu, counting from 0: give label_column "
          "as %s or as none, and quote any path that holds the separator",
          lines_[skipped_].number, column, rival, label_choices().c_str());
    }
    layout_.label_column_text = formatted("column %zu", column);
    if (column >= names_.size()) return;
    if (best == 1) check_label_name(names_[column]);
    layout_.label_column_text += formatted(", \"%s\",", excerpt(names_[column].text()).c_str());
  }

  std::string label_choices() const {
    constexpr std::size_t most_bytes = 600;
    std::string names;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (column == layout_.path_column || names_[column].text().empty()) continue;
      if (names.size() > most_bytes) {
        names += ", ...";
        break;
      }
      names +=
          formatted("%s\"%s\"", names.empty() ? "" : ", ", excerpt(names_[column].text()).c_str());
    }
    return names.empty() ? "a number" : "a number, as a name from the header (" + names + ")";
  }

  void check_label_name(const ColumnName& name) const {
    const bool may_be_title =
        (spaces_separate() || name.text().find(' ') != std::string::npos) &&
        !(layout_.path_column < names_.size() && names_[layout_.path_column].is_path());
    if (may_be_title || !name.is_bookkeeping()) return;
    fail<DataError>(
        "line %zu: the only column that could be the label is called \"%s\": give label_column as "
        "that name if it is one, or else as none",
        header_number_, excerpt(name.text()).c_str());
  }

  const CatalogOptions& options_;
  ListPaths& paths_;
  const PathReading reading_;
  const Vector<ListRow>& lines_;
  // How many of the lines are a title or a header.
  std::size_t skipped_ = 0;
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
