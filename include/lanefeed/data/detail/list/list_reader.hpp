// Reads a list file of either format into a listing.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/detail/list/json_list.hpp"
#include "lanefeed/data/detail/list/list_column.hpp"
#include "lanefeed/data/detail/list/list_samples.hpp"
#include "lanefeed/data/detail/list/separated_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

enum class ListFormat { separated, json_lines, other_json };

inline bool starts_object(std::string_view line) {
  if (!starts_with(line, "{")) return false;
  const std::string_view inside = trim(line.substr(1));
  return starts_with(inside, "\"") || starts_with(inside, "}");
}

// How many more of the next lines start an object than do not.
inline int lead_of_objects(TextLines& lines) {
  int lead = 0;
  for (std::size_t i = 1; i < rows_examined; ++i) {
    const std::optional<std::string_view> line = next_json_line(lines);
    if (!line) break;
    lead += starts_object(*line) ? 1 : -1;
  }
  return lead;
}

// A path or a title may start with a bracket too, so the lines that follow have a say.
inline ListFormat list_format(const ByteSource& source) {
  TextLines lines(source, max_json_bytes);
  const std::string_view first = next_json_line(lines).value_or("");
  if (!starts_with(first, "{") && !starts_with(first, "[")) return ListFormat::separated;
  const std::string_view inside = trim(first.substr(1));
  if (inside.empty() || inside[0] == '{') return ListFormat::other_json;
  if (!starts_object(first)) return ListFormat::separated;
  const bool is_whole = first.back() == '}';
  if (lead_of_objects(lines) >= 0) return ListFormat::json_lines;
  return is_whole ? ListFormat::separated : ListFormat::other_json;
}

// The number of the first line, if that is no object though most of the lines after it are.
inline std::optional<std::size_t> title_above_json(const ByteSource& source) {
  TextLines lines(source, max_json_bytes);
  if (starts_object(next_json_line(lines).value_or(""))) return std::nullopt;
  const std::size_t title = lines.number();
  if (lead_of_objects(lines) <= 0) return std::nullopt;
  return title;
}

// Errors are DataErrors that name the line. They and the warnings leave the file's name to the
// caller.
inline void read_rows(const ByteSource& source, const CatalogOptions& options, ListPaths& paths,
                      RowSink& sink) {
  const ListFormat format = list_format(source);
  if (format == ListFormat::json_lines) {
    JsonListReader(source, options, paths, sink).read();
    return;
  }
  try {
    SeparatedListReader(source, options, paths, sink).read();
  } catch (const DataError&) {
    if (format == ListFormat::other_json) {
      fail<DataError>("it seems to be JSON, but not JSON Lines: write one object on each line");
    }
    const std::optional<std::size_t> title = title_above_json(source);
    if (!title) throw;
    fail<DataError>(
        "line %zu is not a JSON object, though the list seems to be JSON Lines: remove that line, "
        "or start it with #",
        *title);
  }
}

// The two functions are asked about the first rows, and after them only about unusual paths.
inline void read_list(const ByteSource& source, const CatalogOptions& options, FileExists exists,
                      FileExists mask_exists, FileListing& listing) {
  check_column_options(options);
  ListPaths paths(options, options.suffix, std::move(exists));
  ListPaths mask_paths(options, options.mask_suffix, std::move(mask_exists));
  ListSamples samples(options, paths, mask_paths, listing);
  read_rows(source, options, paths, samples);
}

// `listing` is what `read_list` made of the same list and options.
inline ColumnTexts read_list_column(const ByteSource& source, const CatalogOptions& options,
                                    FileExists exists, const FileListing& listing,
                                    const Column& column) {
  ListPaths paths(options, options.suffix, std::move(exists));
  ListColumn texts(column, paths, listing);
  read_rows(source, options, paths, texts);
  return texts.take();
}

}  // namespace detail
LANEFEED_END_NAMESPACE
