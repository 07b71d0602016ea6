#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/list/list_reader.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/image_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A wrong root is better told now, once, than by every sample. Some lists, such as Places365's,
// start each path with a slash that stands for the root. `path_at(i)` is a reference to a path.
template <class PathAt>
void find_first_files(const FileRoot& root, std::size_t count, const PathAt& path_at,
                      const char* what, const char* remedy) {
  std::size_t first = 0;
  while (first < count && path_at(first)[0] == '\0') ++first;
  if (first == count) fail<DataError>("it lists no %s", what);
  const auto any_exists = [&] {
    for (std::size_t i = first; i < first + rows_examined && i < count; ++i) {
      if (path_at(i)[0] == '\0') continue;
      if (path_kind(root.path_of(path_at(i))) != PathKind::missing) return true;
    }
    return false;
  };
  if (any_exists()) return;
  const std::string as_listed = root.path_of(path_at(first));
  for (std::size_t i = 0; i < count; ++i) {
    for (const char*& path = path_at(i); path[0] == '/' && path[1] != '\0';) ++path;
  }
  if (any_exists()) return;
  const std::string under_root = root.path_of(path_at(first));
  fail<DataError>("its first %s do not exist, such as %s%s: %s", what, as_listed.c_str(),
                  under_root == as_listed ? "" : (" or " + under_root).c_str(), remedy);
}

inline void find_first_files(FileListing& listing, const CatalogOptions& options) {
  find_first_files(
      listing.root, listing.size(),
      [&](std::size_t i) -> const char*& { return listing.entries[i].path; }, "files",
      options.root.empty() ? "relative paths start from the list's folder, unless a root is given"
                           : "give root as the folder that the paths start from");
  if (!listing.has_masks()) return;
  find_first_files(
      listing.mask_root, listing.size(),
      [&](std::size_t i) -> const char*& { return listing.masks[i]; }, "masks",
      "give mask_root as the folder that their paths start from");
  if (listing.mask_root.path_of(listing.masks[0]) == listing.name(0)) {
    fail<DataError>(
        "%s would be its own mask: give mask_column as another column, or give "
        "mask_root or mask_suffix",
        listing.name(0).c_str());
  }
}

// `root` must outlive the function.
inline FileExists files_under(const FileRoot& root) {
  return [&root](std::string_view name) {
    return (starts_with(name, "/") && path_kind(std::string(name)) == PathKind::file) ||
           path_kind(joined(root.absolute(), without_leading_slashes(name))) == PathKind::file;
  };
}

// Calls `read(source)` on the list at `path`, which errors call `name`.
template <class Read>
auto with_list_file(const std::string& path, const std::string& name, const Read& read) {
  try {
    const File file = File::open(path.c_str());
    return read(ByteSource(file));
  } catch (const DataError& error) {
    fail<DataError>("the list %s: %s", name.c_str(), error.what());
  }
}

// Those that decide a list's rows and columns. A plain copy of the vectors would be shared between
// files built for other CPUs.
inline std::shared_ptr<const CatalogOptions> layout_options(const CatalogOptions& options) {
  auto kept = std::make_shared<CatalogOptions>();
  to_public(from_public(options.extensions)).swap(kept->extensions);
  kept->path_column = options.path_column;
  kept->label_column = options.label_column;
  kept->suffix = options.suffix;
  kept->folder_labels = options.folder_labels;
  kept->mask_column = options.mask_column;
  kept->mask_suffix = options.mask_suffix;
  return kept;
}

// Reads another column of the list on demand, so that opening keeps nothing for it.
inline void allow_other_columns(const std::string& path, const CatalogOptions& options,
                                FileListing& listing) {
  listing.read_column = [path, absolute = absolute_path(path), kept = layout_options(options)](
                            const FileListing& listed, const Column& column) {
    return with_list_file(absolute, path, [&](const ByteSource& source) {
      return read_list_column(source, *kept, files_under(listed.root), listed, column);
    });
  };
}

inline std::shared_ptr<const Listing> read_list_file(const std::string& path,
                                                     const CatalogOptions& options) {
  check_no_nul(path);
  check_no_nul(options.root);
  check_no_nul(options.mask_root);
  auto listing = std::make_shared<FileListing>(
      options.root.empty() ? path.substr(0, path.rfind('/') + 1) : options.root, options.mask_root);
  with_list_file(path, path, [&](const ByteSource& source) {
    read_list(source, options, files_under(listing->root), files_under(listing->mask_root),
              *listing);
    find_first_files(*listing, options);
  });
  allow_other_columns(path, options, *listing);
  if (!listing->has_masks()) {
    warn_of_unused({"mask_root", "mask_suffix"}, "a list without mask_column", options, *listing);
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
  check_no_nul(options.mask_root);
  auto listing = std::make_shared<FileListing>(options.root, options.mask_root);
  const bool has_masks =
      std::any_of(entries.begin(), entries.end(),
                  [](const ImageList::Entry& entry) { return !entry.mask.empty(); });
  listing->set_classes(from_public(options.classes));
  for (const ImageList::Entry& entry : entries) {
    check_no_nul(entry.path);
    listing->entries.push_back({listing->names.add(entry.path), entry.label});
    check_no_nul(entry.mask);
    if (has_masks) listing->masks.push_back(listing->names.add(entry.mask));
  }
  warn_of_unused(
      {"path_column", "label_column", "suffix", "folder_labels", "mask_column", "mask_suffix"},
      "entries in memory", options, *listing);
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
