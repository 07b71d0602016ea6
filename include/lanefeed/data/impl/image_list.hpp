#pragma once

#include <algorithm>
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

// A wrong root is better told now, once, than by every sample.
inline void check_root(const FileListing& listing) {
  constexpr std::size_t files_tried = 100;
  for (std::size_t i = 0; i < std::min(files_tried, listing.size()); ++i) {
    if (path_kind(listing.name(i)) != PathKind::missing) return;
  }
  fail<DataError>(
      "its first files do not exist, such as %s: relative paths start from the list's folder, "
      "unless a root is given",
      listing.name(0).c_str());
}

inline std::shared_ptr<const Listing> read_list_file(const std::string& path,
                                                     const CatalogOptions& options) {
  check_no_nul(path);
  check_no_nul(options.root);
  const std::string root =
      options.root.empty() ? path.substr(0, path.rfind('/') + 1) : with_slash(options.root);
  const auto exists = [&root](std::string_view name) {
    return path_kind((starts_with(name, "/") ? "" : root) + std::string(name)) == PathKind::file;
  };
  auto listing = std::make_shared<FileListing>(root);
  try {
    const File file = File::open(path.c_str());
    const ByteSource source(file);
    ListReader(source, options, exists).read_into(*listing);
    check_root(*listing);
  } catch (const DataError& error) {
    fail<DataError>("the list %s: %s", path.c_str(), error.what());
  }
  return listing;
}

inline std::shared_ptr<const Listing> list_entries(const std::vector<ImageList::Entry>& entries,
                                                   const CatalogOptions& options) {
  if (entries.empty()) fail<ArgumentError>("an ImageList needs at least one entry");
  check_no_nul(options.root);
  auto listing = std::make_shared<FileListing>(options.root);
  listing->classes = to_public(from_public(options.classes));
  for (const ImageList::Entry& entry : entries) {
    check_no_nul(entry.path);
    listing->entries.push_back({listing->names.add(entry.path), entry.label});
  }
  return listing;
}

}  // namespace detail

LANEFEED_INLINE ImageList::ImageList(const std::string& list_file, const CatalogOptions& options)
    : Catalog(detail::read_list_file(list_file, options)) {}

LANEFEED_INLINE ImageList::ImageList(const std::vector<Entry>& entries,
                                     const CatalogOptions& options)
    : Catalog(detail::list_entries(entries, options)) {}

LANEFEED_END_NAMESPACE
