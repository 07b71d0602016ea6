// Reads a list file into a listing, a line at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/detail/list/list_labels.hpp"
#include "lanefeed/data/detail/list/list_layout.hpp"
#include "lanefeed/data/detail/list/text_lines.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Errors are DataErrors that name the line, and leave the file's name to the caller.
class ListReader {
 public:
  // `exists` is asked about the first lines, and after them only about unusual paths.
  ListReader(const ByteSource& source, const CatalogOptions& options, FileExists exists)
      : lines_(source),
        images_(options.extensions),
        exists_(std::move(exists)),
        fields_(images_),
        labels_(options.classes) {}

  void read_into(FileListing& listing) {
    constexpr std::size_t lines_examined = 100;
    std::vector<ListLine> head;
    while (head.size() < lines_examined) {
      const std::optional<std::string_view> line = next_line();
      if (!line) break;
      head.push_back({lines_.number(), std::string(*line)});
    }
    if (head.empty()) fail<DataError>("it lists no images");
    const FileExists exists = [this](std::string_view path) { return is_file(path); };
    layout_ = LayoutFinder(head, images_, exists).find();

    for (std::size_t i = layout_.skipped; i < head.size(); ++i) {
      add_row(head[i].text, head[i].number, listing);
    }
    while (const std::optional<std::string_view> line = next_line()) {
      add_row(*line, lines_.number(), listing);
    }
    if (listing.entries.empty()) fail<DataError>("it lists no images");
    labels_.finish(listing);
  }

 private:
  // Passes over comments, blank lines, and a spreadsheet's empty rows.
  std::optional<std::string_view> next_line() {
    while (std::optional<std::string_view> line = lines_.next()) {
      if (starts_with(*line, "\xEF\xBB\xBF")) line->remove_prefix(3);
      const std::string_view text = trim(*line);
      if (text.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
      if (text[0] != '#' || starts_with_file(text)) return line;
    }
    return std::nullopt;
  }

  // A path may start with '#' too.
  bool starts_with_file(std::string_view line) {
    for (std::size_t end = 1; end <= line.size(); ++end) {
      if (end < line.size() && std::string_view(" \t,;|").find(line[end]) == std::string::npos) {
        continue;
      }
      if (images_.matches(line.substr(0, end))) return is_file(line.substr(0, end));
    }
    return false;
  }

  // A list from Windows has backslashes, and perhaps a legacy code page. Here both are legal in
  // a name, so a file that exists as spelled is taken. Valid until the next call.
  std::string_view respell(std::string_view path) {
    const bool utf8 = is_utf8(path);
    if ((utf8 && path.find('\\') == std::string_view::npos) || exists_(path)) return path;
    respelled_ = utf8 ? std::string(path) : from_windows_1252(path);
    std::replace(respelled_.begin(), respelled_.end(), '\\', '/');
    return respelled_;
  }

  bool is_file(std::string_view path) { return !path.empty() && exists_(respell(path)); }

  void add_row(std::string_view line, std::size_t number, FileListing& listing) {
    // Lists that were joined repeat their header.
    if (line == layout_.header) return;
    if (!fields_.split(line, layout_.separator)) {
      fail<DataError>("line %zu: a quote is not closed where its field ends", number);
    }
    if (fields_.size() > layout_.columns) rejoin_path(line, number);

    const std::string_view path = fields_[layout_.path_column];
    if (!images_.matches(path) && !is_file(path)) {
      fail<DataError>("line %zu: \"%s\" is not the path of an image", number,
                      excerpt(path.empty() ? line : path).c_str());
    }
    const std::string_view label = layout_.label_column ? fields_[*layout_.label_column] : "";
    if (label.size() > 4 && images_.matches(label)) {
      fail<DataError>("line %zu: the label \"%s\" is an image, not a number or a class", number,
                      excerpt(label).c_str());
    }
    listing.entries.push_back({listing.names.add(respell(path)), labels_.read(label, number)});
  }

  // In "a, b.jpg,3" only the last comma can be the separator.
  void rejoin_path(std::string_view line, std::size_t number) {
    const std::size_t found = fields_.size();
    if (layout_.columns == 2 && layout_.path_column == 0 && !images_.matches(fields_[0])) {
      fields_.split_in_two(line, line.rfind(static_cast<char>(layout_.separator)));
      if (images_.matches(fields_[0])) return;
    }
    fail<DataError>("line %zu has %zu fields, where the others have %zu", number, found,
                    layout_.columns);
  }

  TextLines lines_;
  ImageNames images_;
  FileExists exists_;
  ListFields fields_;
  ListLabels labels_;
  ListLayout layout_;
  std::string respelled_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
