#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/file_listing.hpp"
#include "lanefeed/data/detail/folder_walk.hpp"
#include "lanefeed/data/detail/labels/class_map.hpp"
#include "lanefeed/data/detail/labels/label_checks.hpp"
#include "lanefeed/data/detail/list/text_lines.hpp"
#include "lanefeed/data/detail/option_checks.hpp"
#include "lanefeed/data/detail/parallel_for.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/image_folder.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// `walks` holds the images of each of `folders`.
inline void add_classes(const std::string& root, const Vector<std::string>& folders,
                        std::vector<ClassWalk>& walks, const CatalogOptions& options,
                        FileListing& listing) {
  const Vector<std::string> classes =
      options.classes.empty() ? folders : from_public(options.classes);
  listing.set_classes(classes);
  const ClassMap labels(classes);
  for (std::size_t i = 0; i < folders.size(); ++i) {
    ClassWalk walk = std::move(walks[i]);
    listing.left_out += walk.left_out;
    if (walk.folders.empty()) {
      if (!options.classes.empty()) continue;
      fail<DataError>("the class folder %s%s has no images: remove it, or give the classes",
                      root.c_str(), folders[i].c_str());
    }
    const std::optional<std::int64_t> label = labels.find(folders[i]);
    if (!label) {
      fail<DataError>("the folder %s%s is not among the %zu classes given", root.c_str(),
                      folders[i].c_str(), options.classes.size());
    }
    for (const auto& folder : walk.folders) {
      for (const char* path : folder.second) listing.entries.push_back({path, *label});
    }
    listing.names.take(std::move(walk.names));
  }
}

inline std::shared_ptr<Listing> list_image_folder(const std::string& root,
                                                  const CatalogOptions& options) {
  check_no_nul(root);
  const ImageNames images(options.extensions);
  const FolderEntries top = read_folder(root);
  const std::string prefix = with_slash(root);
  auto listing = std::make_shared<FileListing>(root);
  listing->left_out = top.clutter + top.files.size();

  // A link that leads back to the root is no class.
  Ancestors ancestors(root);
  Vector<std::string> folders;
  for (const std::string& folder : top.folders) {
    if (ancestors.enter(prefix + folder)) {
      ancestors.leave();
      folders.push_back(folder);
    } else {
      ++listing->left_out;
    }
  }

  std::vector<ClassWalk> walks(folders.size());
  parallel_for(folders.size(),
               [&](std::size_t i) { walks[i].run(prefix, folders[i], images, ancestors); });

  const auto has_images = [](const ClassWalk& walk) { return !walk.folders.empty(); };
  if (std::any_of(walks.begin(), walks.end(), has_images)) {
    add_classes(prefix, folders, walks, options, *listing);
    return listing;
  }

  for (const std::string_view name : top.files) {
    if (images.matches(name)) listing->entries.push_back({listing->names.add(name), no_label});
  }
  listing->left_out += folders.size();
  listing->left_out -= listing->entries.size();
  if (listing->entries.empty()) {
    fail<DataError>("the folder %s has no images (%zu other files and folders)", root.c_str(),
                    listing->left_out);
  }
  warn_if_labels_miss_classes(*listing, options, "put the images in a folder for each class");
  return listing;
}

// Hugging Face's lists name their images in a column with this name.
inline bool is_hugging_face_list(const std::string& path) {
  if (path_kind(path) != PathKind::file) return false;
  try {
    const File file = File::open(path.c_str());
    const ByteSource source(file);
    TextLines lines(source, std::size_t{1} << 20);
    return lines.next().value_or("").find("file_name") != std::string_view::npos;
  } catch (const DataError&) {
    return false;
  }
}

// Where folders tell classes apart, they are the labels that were meant, whatever lies beside them.
inline void warn_of_unread_metadata(const std::string& root, Listing& listing) {
  if (listing.classes.size() > 1) return;
  for (const char* name : {"metadata.jsonl", "metadata.csv"}) {
    if (!is_hugging_face_list(with_slash(root) + name)) continue;
    listing.warnings.push_back(formatted(
        "its %s is not read, so the samples have none of that file's labels or captions: open that "
        "file as the data set, in place of the folder",
        name));
  }
}

inline std::shared_ptr<const Listing> open_image_folder(const std::string& root,
                                                        const CatalogOptions& options) {
  const std::shared_ptr<Listing> listing = list_image_folder(root, options);
  warn_of_unused(
      {"path_column", "label_column", "suffix", "mask_column", "mask_root", "mask_suffix"},
      "a folder", options, *listing);
  warn_of_unread_metadata(root, *listing);
  pass_on_warnings(*listing, "the folder " + root, options);
  return listing;
}

}  // namespace detail

LANEFEED_INLINE ImageFolder::ImageFolder(const std::string& root, const CatalogOptions& options)
    : Catalog(detail::open_image_folder(root, options)) {}

LANEFEED_END_NAMESPACE
