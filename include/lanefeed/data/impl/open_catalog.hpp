#pragma once

#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/data/open_catalog.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE Catalog open_catalog(const std::string& path, const CatalogOptions& options) {
  return ImageFolder(path, options);
}

LANEFEED_END_NAMESPACE
