// Opens a data set of whichever kind a path names.
#pragma once

#include <string>

#include "lanefeed/data/catalog.hpp"

LANEFEED_BEGIN_NAMESPACE

/// An ImageFolder for a folder, TarShards for a tar file, a pattern or a folder that has shards and
/// no images or folders, and an ImageList for any other file. Throws as they do. Thread-safe.
Catalog open_catalog(const std::string& path, const CatalogOptions& options = {});

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/data/impl/open_catalog.hpp"
#endif
