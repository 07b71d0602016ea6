// Checks of the CatalogOptions that say where the paths, labels and masks are.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool is_automatic(const Column& column) { return column.kind == Column::Kind::automatic; }

// By name or by number.
inline bool is_chosen(const Column& column) {
  return column.kind == Column::Kind::name || column.kind == Column::Kind::number;
}

// Whether it is left to the catalog to find the labels.
inline bool guesses_labels(const CatalogOptions& options) {
  return is_automatic(options.label_column) && !options.folder_labels;
}

// `column` is chosen.
inline std::string column_text(const Column& column) {
  if (column.kind == Column::Kind::number) return formatted("%d", column.number);
  return formatted("\"%s\"", excerpt(column.name).c_str());
}

inline void check_column(const Column& column, const char* option) {
  if (column.kind == Column::Kind::name && column.name.empty()) {
    fail<ArgumentError>("%s is an empty name: give that column's number", option);
  }
  if (column.kind == Column::Kind::number && column.number < 0) {
    fail<ArgumentError>("%s is %d: columns count from 0", option, column.number);
  }
}

inline void check_column_options(const CatalogOptions& options) {
  check_column(options.path_column, "path_column");
  check_column(options.label_column, "label_column");
  check_column(options.mask_column, "mask_column");
  check_no_nul(options.suffix);
  check_no_nul(options.mask_suffix);
  if (options.path_column.kind == Column::Kind::none) {
    fail<ArgumentError>("path_column cannot be none: give a name or a number, or leave it out");
  }
  if (options.folder_labels && !is_automatic(options.label_column)) {
    fail<ArgumentError>("folder_labels and label_column both say where the labels are: give one");
  }
}

// Whoever gave one of these expects it to change the samples. `what` is the kind of catalog.
inline void warn_of_unused(std::initializer_list<std::string_view> unused, const char* what,
                           const CatalogOptions& options, Listing& listing) {
  const auto check = [&](const char* option, bool is_given) {
    for (const std::string_view name : unused) {
      if (!is_given || name != option) continue;
      listing.warnings.push_back(formatted("%s has no effect on %s", option, what));
    }
  };
  check("path_column", !is_automatic(options.path_column));
  check("label_column", !is_automatic(options.label_column));
  check("suffix", !options.suffix.empty());
  check("folder_labels", options.folder_labels);
  check("mask_column", is_chosen(options.mask_column));
  check("mask_root", !options.mask_root.empty());
  check("mask_suffix", !options.mask_suffix.empty());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
