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
#include "lanefeed/data/detail/list/row_sink.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ListSamples final : public RowSink {
 public:
  ListSamples(const CatalogOptions& options, ListPaths& paths, ListPaths& mask_paths,
              FileListing& listing)
      : options_(options),
        paths_(paths),
        mask_paths_(mask_paths),
        listing_(listing),
        labels_(options, [](std::size_t line) { return formatted("line %zu", line); }) {}

  void add(const RowFields& row) override {
    const std::string_view field = row.path;
    const std::string_view label = row.label;
    const std::size_t number = row.number;
    const bool is_path = paths_.adds_suffix()
                             ? !field.empty()
                             : paths_.is_image_name(field) || paths_.is_file(field);
    if (!is_path) {
      fail<DataError>("line %zu: \"%s\" is not the path of an image: correct it, or %s", number,
                      excerpt(field.empty() ? row.text : field).c_str(), path_remedies);
    }
    if (label.size() > 4 && paths_.images().matches(label)) {
      fail<DataError>(
          "line %zu: the label \"%s\" is an image, not a number or a class: give label_column as "
          "another column or as none, or give mask_column if it is a mask",
          number, excerpt(label).c_str());
    }
    const std::string_view path = paths_.path_of(field);
    listing_.entries.push_back({listing_.names.add(path), options_.folder_labels
                                                              ? labels_.read_folder_of(path, number)
                                                              : labels_.read(label, number)});
    if (is_chosen(options_.mask_column)) add_mask(row);
  }

  void warn(const std::string& message) override { listing_.warnings.push_back(message); }

  void finish(const std::string& label_column) override {
    if (listing_.entries.empty()) fail<DataError>("it lists no images");
    labels_.finish(listing_, [this](const auto& change) {
      for (FileListing::Entry& entry : listing_.entries) change(entry.label);
    });
    if (guesses_labels(options_) && (labels_.found_numbers() || labels_.found_new_names())) {
      warn_if_labels_all_differ(listing_, label_column, labels_.found_new_names());
    }
  }

 private:
  void add_mask(const RowFields& row) {
    if (row.mask.empty()) return listing_.masks.push_back("");
    if (!mask_paths_.adds_suffix() && !mask_paths_.is_image_name(row.mask) &&
        !mask_paths_.is_file(row.mask)) {
      fail<DataError>(
          "line %zu: \"%s\" is not the path of a mask: correct it, or give mask_suffix if the "
          "paths lack an ending such as \".png\", or give mask_column as another column",
          row.number, excerpt(row.mask).c_str());
    }
    listing_.masks.push_back(listing_.names.add(mask_paths_.path_of(row.mask)));
  }

  const CatalogOptions& options_;
  ListPaths& paths_;
  ListPaths& mask_paths_;
  FileListing& listing_;
  LabelReader labels_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
