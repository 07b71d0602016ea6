// The rows of a list file with a given separator. As in RFC 4180, a row goes on past the end of a
// line that falls inside a quoted field.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/list_fields.hpp"
#include "lanefeed/data/detail/list/list_paths.hpp"
#include "lanefeed/data/detail/list/text_lines.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t max_row_bytes = 1 << 16;
// How many of the first rows settle a list's layout.
inline constexpr std::size_t rows_examined = 100;

// A header in which the caller named a column. Below it, a line with as many fields is a row even
// if it starts with '#', as a caption may.
struct NamedHeader {
  std::size_t line = 0;
  // 0 if there is no such header.
  std::size_t width = 0;
};

class ListRows {
 public:
  // A malformed row has a quote that is not closed where its field ends. It is a single line.
  enum class Kind { fields, several_lines, malformed, comment };

  ListRows(const ByteSource& source, Separator separator, ListPaths& paths, NamedHeader header)
      : lines_(source, max_row_bytes),
        separator_(separator),
        header_(header),
        paths_(paths),
        fields_(paths.images()) {}

  // Passes over blank lines and a spreadsheet's empty rows. False at the end.
  bool next() {
    while (next_line()) {
      if (starts_with(text_, "\xEF\xBB\xBF")) text_.remove_prefix(3);
      kind_ = fields_.split(text_, separator_) ? Kind::fields : Kind::malformed;
      const std::string_view trimmed = trim(text_);
      if (starts_with(trimmed, "#") && !starts_with_file(trimmed)) {
        if (!fits_header()) kind_ = Kind::comment;
        return true;
      }
      // A run of lines with only quotes and separators must not make each search them all again.
      if (fields_.ends_in_quote() && (ahead_.empty() || !is_blank(trimmed))) join_lines();
      if (!is_blank(trim(text_))) return true;
    }
    return false;
  }

  // These describe the row, until the next call. The number is that of its first line.
  Kind kind() const { return kind_; }
  std::string_view text() const { return text_; }
  std::size_t number() const { return number_; }
  ListFields& fields() { return fields_; }

  // The first image file whose path stands between line breaks or separators inside a field of
  // several lines, or nothing. It shows that stray quotes have made one field of the rows between
  // them.
  std::string_view quoted_image() const {
    const char ends[] = {'\r', '\n', static_cast<char>(separator_), '\0'};
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      std::string_view rest = fields_[column];
      if (rest.find_first_of("\r\n") == std::string_view::npos) continue;
      while (!rest.empty()) {
        const std::size_t end = rest.find_first_of(ends);
        const std::string_view part = trim(rest.substr(0, end));
        if (paths_.is_image_name(part) && paths_.is_file(part)) return part;
        rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
      }
    }
    return {};
  }

 private:
  struct Line {
    std::string text;
    std::string_view ending;
  };

  static bool is_blank(std::string_view text) {
    return text.find_first_not_of(" \t,;|\"\r\n") == std::string_view::npos;
  }

  bool next_line() {
    number_ = ++lines_taken_;
    if (ahead_taken_ < ahead_.size()) {
      text_ = held_ = ahead_[ahead_taken_].text;
      ending_ = ahead_[ahead_taken_++].ending;
      return true;
    }
    ahead_.clear();
    ahead_taken_ = 0;
    const std::optional<std::string_view> line = lines_.next();
    text_ = line.value_or("");
    ending_ = lines_.ending();
    return line.has_value();
  }

  // The lines that follow are taken only if they close the quote. A title may have a stray one.
  void join_lines() {
    const std::size_t first_bytes = text_.size();
    held_ = std::string(text_);
    std::string_view ending = ending_;
    std::size_t end = ahead_taken_;
    bool closed = false;
    while (fields_.ends_in_quote() && held_.size() <= max_row_bytes) {
      if (end == ahead_.size()) {
        const std::optional<std::string_view> line = lines_.next();
        if (!line) break;
        ahead_.push_back({std::string(*line), lines_.ending()});
      }
      const Line& line = ahead_[end++];
      held_.append(ending).append(line.text);
      ending = line.ending;
      closed = fields_.split_from_inside_quote(line.text, separator_);
    }
    if (closed && held_.size() <= max_row_bytes && fields_.split(held_, separator_) &&
        !swallows_rows(is_blank(trim(std::string_view{held_}.substr(0, first_bytes))))) {
      kind_ = Kind::several_lines;
      lines_taken_ += end - ahead_taken_;
      ahead_taken_ = end;
    } else {
      held_.resize(first_bytes);
    }
    text_ = held_;
  }

  // Whether the joined fields are a title or an empty row, and then some rows.
  bool swallows_rows(bool starts_blank) const {
    for (std::size_t column = 0; column < fields_.size() && !starts_blank; ++column) {
      if (paths_.is_image_name(fields_[column])) return false;
    }
    return !quoted_image().empty();
  }

  bool fits_header() {
    if (header_.width == 0 || number_ <= header_.line) return false;
    if (fields_.ends_in_quote()) join_lines();
    return kind_ == Kind::several_lines ||
           (kind_ == Kind::fields && fields_.width() == header_.width);
  }

  // A path may start with '#' too.
  bool starts_with_file(std::string_view line) {
    for (std::size_t end = 1; end <= line.size(); ++end) {
      if (end < line.size() && std::string_view(" \t,;|").find(line[end]) == std::string::npos) {
        continue;
      }
      const std::string_view start = line.substr(0, end);
      if (paths_.adds_suffix() || paths_.is_image_name(start)) return paths_.is_file(start);
    }
    return false;
  }

  TextLines lines_;
  Separator separator_;
  NamedHeader header_;
  ListPaths& paths_;
  ListFields fields_;
  Kind kind_ = Kind::fields;
  // In the memory of `lines_`, or in `held_`.
  std::string_view text_;
  std::string_view ending_;
  std::string held_;
  std::size_t number_ = 0;
  std::size_t lines_taken_ = 0;
  // Lines that were read in search of a closing quote, and how many of them have been taken since.
  Vector<Line> ahead_;
  std::size_t ahead_taken_ = 0;
};

struct ListRow {
  std::size_t number;
  std::string text;
};

// Without the comments.
inline Vector<ListRow> first_rows(const ByteSource& source, Separator separator, ListPaths& paths,
                                  NamedHeader header = {}) {
  Vector<ListRow> head;
  for (ListRows rows(source, separator, paths, header);
       head.size() < rows_examined && rows.next();) {
    if (rows.kind() == ListRows::Kind::comment) continue;
    head.push_back({rows.number(), std::string(rows.text())});
  }
  return head;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
