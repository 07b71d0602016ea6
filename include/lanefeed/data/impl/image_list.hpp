#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/list_reader.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/image_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::string_view without_leading_slashes(std::string_view path) {
  while (starts_with(path, "/")) path.remove_prefix(1);
  return path;
}

inline bool any_first_file_exists(const FileListing& listing) {
  for (std::size_t i = 0; i < rows_examined && i < listing.size(); ++i) {
    if (path_kind(listing.name(i)) != PathKind::missing) return true;
  }
  return false;
}

// A wrong root is better told now, once, than by every sample. Some lists, such as Places365's,
// start each path with a slash that stands for the root.
inline void find_first_files(FileListing& listing, const CatalogOptions& options) {
  if (any_first_file_exists(listing)) return;
  const std::string as_listed = listing.name(0);
  for (FileListing::Entry& entry : listing.entries) {
    while (entry.path[0] == '/' && entry.path[1] != '\0') ++entry.path;
  }
  if (any_first_file_exists(listing)) return;
  const std::string under_root = listing.name(0);
  fail<DataError>("its first files do not exist, such as %s%s: %s", as_listed.c_str(),
                  under_root == as_listed ? "" : (" or " + under_root).c_str(),
                  options.root.empty()
                      ? "relative paths start from the list's folder, unless a root is given"
                      : "give root as the folder that the paths start from");
}

inline std::shared_ptr<const Listing> read_list_file(const std::string& path,
                                                     const CatalogOptions& options) {
  check_no_nul(path);
  check_no_nul(options.root);
  const std::string root =
      options.root.empty() ? path.substr(0, path.rfind('/') + 1) : with_slash(options.root);
  const auto exists = [&root](std::string_view name) {
    return (starts_with(name, "/") && path_kind(std::string(name)) == PathKind::file) ||
           path_kind(joined(root, without_leading_slashes(name))) == PathKind::file;
  };
  auto listing = std::make_shared<FileListing>(root);
  try {
    const File file = File::open(path.c_str());
    const ByteSource source(file);
    read_list(source, options, exists, *listing);
    find_first_files(*listing, options);
  } catch (const DataError& error) {
    fail<DataError>("the list %s: %s", path.c_str(), error.what());
  }
  warn_if_labels_miss_classes(
      *listing, options, "give label_column as their column or as none, or give folder_labels");
  pass_on_warnings(*listing, "the list " + path, options);
  return listing;
}

inline std::shared_ptr<const Listing> list_entries(const std::vector<ImageList::Entry>& entries,
                                                   const CatalogOptions& options) {
  if (entries.empty()) fail<ArgumentError>("an ImageList needs at least one entry");
  check_no_nul(options.root);
  auto listing = std::make_shared<FileListing>(options.root);
  listing->set_classes(from_public(options.classes));
  for (const ImageList::Entry& entry : entries) {
    check_no_nul(entry.path);
    listing->entries.push_back({listing->names.add(entry.path), entry.label});
  }
  warn_of_unused({"path_column", "label_column", "suffix", "folder_labels"}, "entries in memory",
                 options, *listing);
  warn_if_labels_miss_classes(*listing, options, "give each entry a label");
  pass_on_warnings(*listing, "the ImageList", options);
  return listing;
}

}  // namespace detail

LANEFEED_INLINE ImageList::ImageList(const std::string& list_file, const CatalogOptions& options)
    : Catalog(detail::read_list_file(list_file, options)) {}

LANEFEED_INLINE ImageList::ImageList(const std::vector<Entry>& entries,
                                     const CatalogOptions& options)
    : Catalog(detail::list_entries(entries, options)) {}

LANEFEED_END_NAMESPACE
