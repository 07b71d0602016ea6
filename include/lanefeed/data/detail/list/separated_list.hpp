// Reads a list file whose fields are parted by commas, tabs, spaces or the like, a row at a time.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/list_layout.hpp"
#include "lanefeed/data/detail/list/row_sink.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class SeparatedListReader {
 public:
  SeparatedListReader(const ByteSource& source, const CatalogOptions& options, ListPaths& paths,
                      RowSink& samples)
      : paths_(paths),
        samples_(samples),
        layout_(LayoutFinder(source, options, paths).find(samples.other_column())),
        rows_(source, layout_.separator, paths, layout_.named_header),
        fields_(rows_.fields()) {}

  void read() {
    while (rows_.next()) {
      if (rows_.kind() == ListRows::Kind::comment) {
        check_comment();
      } else if (rows_.number() >= layout_.first_row && rows_.text() != layout_.header) {
        add_row();  // lists that were joined repeat their header
      }
    }
    samples_.finish(layout_.label_column_text);
  }

 private:
  void add_row() {
    if (rows_.kind() == ListRows::Kind::malformed) {
      fail<DataError>(
          "line %zu: a quote is not closed where its field ends, within the limit of %zu bytes: "
          "put the whole field in quotes, and double each quote inside it",
          rows_.number(), max_row_bytes);
    }
    if (rows_.kind() == ListRows::Kind::several_lines) check_quoted_lines();
    if (layout_.separator == Separator::spaces) {
      if (fields_.width() != layout_.columns) refuse_width(fields_.width());
    } else if (fields_.size() > layout_.columns) {
      settle_extra_fields();
    }
    samples_.add({fields_[layout_.path_column], field(layout_.label_column).value_or(""),
                  field(layout_.mask_column).value_or(""), field(layout_.other_column),
                  rows_.text(), rows_.number()});
  }

  std::optional<std::string_view> field(std::optional<std::size_t> column) const {
    if (!column) return std::nullopt;
    return fields_[*column];
  }

  void settle_extra_fields() {
    const std::size_t found = fields_.size();
    if (layout_.reads_only_first_field && paths_.is_image_name(fields_[0])) return;
    // In "a, b.jpg,3" only the last comma can be the separator.
    if (layout_.columns == 2 && layout_.path_column == 0 && !paths_.is_image_name(fields_[0])) {
      const std::string_view row = rows_.text();
      fields_.split_in_two(row, row.rfind(static_cast<char>(layout_.separator)));
      if (paths_.is_image_name(fields_[0])) return;
    }
    refuse_width(found);
  }

  [[noreturn]] void refuse_width(std::size_t found) const {
    fail<DataError>(
        "line %zu has %zu fields, where the others have %zu: quote any field that holds the "
        "separator%s",
        rows_.number(), found, layout_.columns,
        layout_.path_column == 0 && layout_.separator != Separator::spaces &&
                !layout_.reads_only_first_field && !layout_.mask_column && !layout_.other_column
            ? ", or give label_column as none to read only the paths"
            : "");
  }

  void check_quoted_lines() {
    if (warned_of_quote_) return;
    const std::string_view image = rows_.quoted_image();
    if (image.empty()) return;
    warned_of_quote_ = true;
    samples_.warn(formatted(
        "line %zu: a quoted field runs over several lines and holds %s, which is therefore no "
        "sample: check that line's quotes",
        rows_.number(), excerpt(image).c_str()));
  }

  // A caption before the path may start with a hashtag. "#3,a.jpg" is a row that was taken out.
  void check_comment() {
    if (warned_of_comment_ || layout_.path_column == 0 || is_split_in_two(layout_.separator))
      return;
    const std::string_view first = fields_[0];
    const std::string_view path = fields_[layout_.path_column];
    if (first.empty() || parse_whole_number(trim(first.substr(1))) || !paths_.is_file(path)) return;
    warned_of_comment_ = true;
    samples_.warn(formatted(
        "line %zu starts with #, so it is a comment and %s is no sample: if it is a row, put its "
        "first field in quotes, or give path_column as a name",
        rows_.number(), excerpt(path).c_str()));
  }

  ListPaths& paths_;
  RowSink& samples_;
  ListLayout layout_;
  ListRows rows_;
  ListFields& fields_;
  bool warned_of_quote_ = false;
  bool warned_of_comment_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
