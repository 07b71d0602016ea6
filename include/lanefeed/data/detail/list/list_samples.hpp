// Makes a listing of a list file's rows, whatever their format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/file_listing.hpp"
#include "lanefeed/data/detail/labels/label_checks.hpp"
#include "lanefeed/data/detail/labels/label_reader.hpp"
#include "lanefeed/data/detail/list/list_paths.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ListSamples {
 public:
  ListSamples(const CatalogOptions& options, ListPaths& paths, FileListing& listing)
      : options_(options),
        paths_(paths),
        listing_(listing),
        labels_(options, [](std::size_t line) { return formatted("line %zu", line); }) {}

  // `row` is the whole text of line `number`, for messages.
  void add(std::string_view field, std::string_view label, std::string_view row,
           std::size_t number) {
    const bool is_path = paths_.adds_suffix()
                             ? !field.empty()
                             : paths_.is_image_name(field) || paths_.is_file(field);
    if (!is_path) {
      fail<DataError>("line %zu: \"%s\" is not the path of an image: correct it, or %s", number,
                      excerpt(field.empty() ? row : field).c_str(), path_remedies);
    }
    if (label.size() > 4 && paths_.images().matches(label)) {
      fail<DataError>(
          "line %zu: the label \"%s\" is an image, not a number or a class: give label_column as "
          "another column or as none",
          number, excerpt(label).c_str());
    }
    const std::string_view path = paths_.path_of(field);
    listing_.entries.push_back({listing_.names.add(path), options_.folder_labels
                                                              ? labels_.read_folder_of(path, number)
                                                              : labels_.read(label, number)});
  }

  void warn(const std::string& message) { listing_.warnings.push_back(message); }

  // `label_column` is what a warning calls the column that the labels came from.
  void finish(const std::string& label_column) {
    if (listing_.entries.empty()) fail<DataError>("it lists no images");
    labels_.finish(listing_, [this](const auto& change) {
      for (FileListing::Entry& entry : listing_.entries) change(entry.label);
    });
    if (guesses_labels(options_) && (labels_.found_numbers() || labels_.found_new_names())) {
      warn_if_labels_all_differ(listing_, label_column, labels_.found_new_names());
    }
  }

 private:
  const CatalogOptions& options_;
  ListPaths& paths_;
  FileListing& listing_;
  LabelReader labels_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
