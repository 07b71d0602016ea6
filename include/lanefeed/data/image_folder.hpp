// A data set with one folder for each class.
#pragma once

#include <string>

#include "lanefeed/data/catalog.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The images under `root/<class>/`, at any depth, with torchvision's order and labels. A root
/// with no class folders holds unlabelled images. Links are followed, and a cycle of them ends.
/// Hugging Face's metadata file is not read. With fewer than two classes, one brings a warning.
class ImageFolder final : public Catalog {
 public:
  /// Throws DataError if a folder is missing or unreadable, if there are no images, or if a class
  /// has none and `options.classes` is empty.
  explicit ImageFolder(const std::string& root, const CatalogOptions& options = {});
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/data/impl/image_folder.hpp"
#endif
