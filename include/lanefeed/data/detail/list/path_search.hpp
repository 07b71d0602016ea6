// Finds a list file's separator and its column of paths, which anchor the rest of its layout.
//
// Each separator is tried, and the one wins that most often leaves, in one column, the name of an
// image, above all of one that exists. The columns that the caller gave rule out the others.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/column_name.hpp"
#include "lanefeed/data/detail/list/list_rows.hpp"
#include "lanefeed/data/detail/option_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One way to read a list's first rows.
struct PathReading {
  Separator separator = Separator::tab;
  Vector<ListRow> rows;
  // How well it fits. 0 if not at all.
  int score = 0;
  std::optional<std::size_t> path_column;
  // Another column that could as well be the paths.
  std::optional<std::size_t> rival_column;
  // Only if the caller chose them.
  std::optional<std::size_t> label_column;
  std::optional<std::size_t> mask_column;
  // The one of `rows` that has the names that the caller gave, if any were given.
  std::optional<std::size_t> header;
  NamedHeader named_header;
};

class PathSearch {
 public:
  PathSearch(const ByteSource& source, ListPaths& paths, const CatalogOptions& options)
      : source_(source),
        paths_(paths),
        path_(options.path_column),
        label_(options.label_column),
        mask_(options.mask_column),
        masks_are_names_(is_chosen(mask_) && options.mask_suffix.empty()),
        fields_(paths.images()) {}

  // Its `path_column` is set. Throws DataError if there is no such reading, or no single one.
  PathReading find() {
    PathReading best = best_reading();
    if (best.rows.empty() || (found_header_ && best.rows.size() == 1)) {
      fail<DataError>("it lists no images");
    }
    if (best.score == 0) refuse(best.rows[0]);
    if (best.rival_column) {
      fail<DataError>(
          "with the suffix, two columns name files: give path_column as %zu or %zu, counting from "
          "0",
          *best.path_column, *best.rival_column);
    }
    return best;
  }

 private:
  // A row is searched for a file whose name is not an image's only this far.
  static constexpr std::size_t most_columns_tried = 4;

  bool has_names() const {
    return path_.kind == Column::Kind::name || label_.kind == Column::Kind::name ||
           mask_.kind == Column::Kind::name;
  }

  PathReading best_reading() {
    PathReading best = read_with(Separator::tab);
    for (const Separator separator : {Separator::comma, Separator::semicolon, Separator::bar,
                                      Separator::space_after_path, Separator::space_after_label}) {
      PathReading reading = read_with(separator);
      if (reading.score > best.score) best = std::move(reading);
    }
    if (is_automatic(path_) && is_automatic(label_) && !is_chosen(mask_)) return best;
    // A label may have spaces, so a table of words wins a tie only if the label's column is given.
    PathReading table = read_with(Separator::spaces);
    const bool ties = table.score > 0 && table.score == best.score && is_chosen(label_) &&
                      is_split_in_two(best.separator);
    if (ties) check_label_is_one_word(table);
    return ties || table.score > best.score ? table : best;
  }

  PathReading read_with(Separator separator) {
    PathReading reading;
    reading.separator = separator;
    reading.rows = first_rows(source_, separator, paths_);
    if (path_.kind == Column::Kind::number) reading.path_column = path_.number;
    if (label_.kind == Column::Kind::number) reading.label_column = label_.number;
    if (mask_.kind == Column::Kind::number) reading.mask_column = mask_.number;
    if (has_names()) {
      if (!find_header(reading)) return reading;
      reading.rows = first_rows(source_, separator, paths_, reading.named_header);
    }
    const Vector<int> scores = score_columns(reading);
    for (std::size_t column = 0; column < scores.size(); ++column) {
      if (scores[column] <= reading.score) continue;
      reading.score = scores[column];
      reading.path_column = column;
    }
    // Row numbers and labels name files too, where the files are numbered.
    for (std::size_t column = 0; paths_.adds_suffix() && column < scores.size(); ++column) {
      const bool is_close = scores[column] > 0 && 4 * scores[column] >= 3 * reading.score;
      if (is_close && column != reading.path_column) reading.rival_column = column;
    }
    return reading;
  }

  // It comes before any row that names an image.
  bool find_header(PathReading& reading) {
    for (std::size_t i = 0; i < reading.rows.size(); ++i) {
      const ListRow& row = reading.rows[i];
      if (!fields_.split(row.text, reading.separator)) continue;
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        if (paths_.is_image_name(fields_[column])) return false;
      }
      const auto has = [&](const Column& wanted, std::optional<std::size_t>& column) {
        if (wanted.kind != Column::Kind::name) return true;
        column = find_column(fields_, wanted.name, row.number);
        return column.has_value();
      };
      if (!has(path_, reading.path_column) || !has(label_, reading.label_column) ||
          !has(mask_, reading.mask_column)) {
        continue;
      }
      reading.header = i;
      reading.named_header = {row.number, fields_.width()};
      found_header_ = true;
      return true;
    }
    return false;
  }

  Vector<int> score_columns(const PathReading& reading) {
    Vector<int> scores;
    scored_.clear();
    ruled_out_.clear();
    // In a table of words, every row has as many as the header.
    std::size_t words = 0;
    for (std::size_t i = reading.header.value_or(0); i < reading.rows.size(); ++i) {
      if (!fields_.split(reading.rows[i].text, reading.separator)) continue;
      const bool is_row = i != reading.header && score_row(reading, scores);
      if (!is_row && scores.empty() && paths_.adds_suffix()) rule_out_columns();
      if (reading.separator != Separator::spaces || (!is_row && i != reading.header)) continue;
      if (words == 0) words = fields_.size();
      if (words != fields_.size() || words < 3) return {};
    }
    return scores;
  }

  // Returns whether the present fields have a path.
  bool score_row(const PathReading& reading, Vector<int>& scores) {
    if (!reading.header && fields_.width() <= std::max(reading.label_column.value_or(0),
                                                       reading.mask_column.value_or(0))) {
      return false;
    }
    // A mask's name looks like an image's. It is no rival, and speaks for the separator.
    const bool names_mask = masks_are_names_ && fields_.size() > 1 && !reading.path_column;
    const int mask_score =
        masks_are_names_ && paths_.images().matches(fields_[*reading.mask_column])
            ? ListPaths::name_score
            : 0;
    bool has_path = false;
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      const std::string_view field = fields_[column];
      const bool is_candidate =
          reading.path_column ? column == reading.path_column
                              : (column < most_columns_tried || paths_.is_image_name(field)) &&
                                    (column >= ruled_out_.size() || ruled_out_[column] == 0);
      const bool is_taken =
          column == reading.label_column || (names_mask && column == reading.mask_column);
      const int score = is_candidate && !is_taken ? paths_.score(field) : 0;
      if (score == 0) continue;
      has_path = true;
      // With a suffix a file counts once, or a column of labels could win.
      if (paths_.adds_suffix() &&
          !scored_.emplace(formatted("%zu ", column).append(field), true).second) {
        continue;
      }
      if (scores.size() <= column) scores.resize(column + 1);
      scores[column] += score + mask_score;
      if (score == ListPaths::name_score + ListPaths::file_score) break;
    }
    return has_path;
  }

  // The present fields are above the rows. If they are a header, labels and the unnamed column of
  // pandas's row numbers are not paths.
  void rule_out_columns() {
    ruled_out_.assign(fields_.size(), 0);
    for (std::size_t column = 0; column < fields_.size() && column < most_columns_tried; ++column) {
      ruled_out_[column] = fields_[column].empty() || ColumnName(fields_[column]).is_like_label();
    }
  }

  // Column 1 of "a.jpg tabby cat" is either "tabby" or "tabby cat".
  void check_label_is_one_word(const PathReading& table) {
    if (table.header || table.path_column != 0U) return;
    const ListRow& row = table.rows.back();
    fields_.split(row.text, Separator::spaces);
    if (fields_[1].empty() || parse_whole_number(fields_[1])) return;
    fail<DataError>(
        "line %zu: the label could be \"%s\" or all that follows the path: leave label_column out "
        "for the latter, or else add a header and give label_column as a name",
        row.number, excerpt(fields_[1]).c_str());
  }

  [[noreturn]] void refuse(const ListRow& first) {
    std::string given;
    const auto add = [&given](const char* option, const Column& column) {
      if (!is_chosen(column)) return;
      given +=
          formatted("%s%s %s", given.empty() ? "" : " and ", option, column_text(column).c_str());
    };
    add("path_column", path_);
    add("label_column", label_);
    add("mask_column", mask_);
    if (has_names() && !found_header_) {
      fail<DataError>(
          "no header has %s: line %zu is \"%s\". Give the names as they are spelled there, or the "
          "columns' numbers, counting from 0",
          given.c_str(), first.number, excerpt(first.text).c_str());
    }
    const CatalogOptions automatic;
    const PathReading guess = PathSearch(source_, paths_, automatic).best_reading();
    if (!given.empty() && guess.score > 0) {
      const ListRow& row = guess.rows.back();
      fail<DataError>(
          "the rows do not fit %s. Columns count from 0, and the paths seem to be in column %zu: "
          "line %zu is \"%s\"",
          given.c_str(), *guess.path_column, row.number, excerpt(row.text).c_str());
    }
    if (paths_.adds_suffix()) refuse_with_suffix();
    fail<DataError>("line %zu: neither \"%s\" nor the lines after it name an image file: %s",
                    first.number, excerpt(first.text).c_str(), path_remedies);
  }

  // No separator fits, so the example is from the one that gives a row the most fields.
  [[noreturn]] void refuse_with_suffix() {
    Vector<std::string> tried;
    std::size_t line = 0;
    std::size_t most_fields = 0;
    for (const Separator separator : {Separator::tab, Separator::comma, Separator::semicolon,
                                      Separator::bar, Separator::space_after_path}) {
      const PathReading reading = read_with(separator);
      if (reading.rows.empty() || (has_names() && !reading.header)) continue;
      const ListRow& row = reading.rows.back();
      if (!fields_.split(row.text, separator) || fields_.size() <= most_fields) continue;
      most_fields = fields_.size();
      line = row.number;
      tried.clear();
      for (std::size_t column = 0; column < fields_.size(); ++column) {
        if (reading.path_column ? column == reading.path_column
                                : column < most_columns_tried && column != reading.label_column) {
          tried.emplace_back(fields_[column]);
        }
      }
    }
    paths_.refuse_missing(line, tried);
  }

  const ByteSource& source_;
  ListPaths& paths_;
  const Column& path_;
  const Column& label_;
  const Column& mask_;
  // Whether the masks' column holds whole names, and no bare ids.
  bool masks_are_names_;
  ListFields fields_;
  bool found_header_ = false;
  // For one reading with a suffix: the columns and fields that have scored, and for each column
  // whether the header says that it has no paths.
  HashMap<std::string, bool> scored_;
  Vector<int> ruled_out_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
