// A data set in WebDataset's tar files.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lanefeed/data/catalog.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Reads plain tar files in place, in any order. A sample is the members of one shard whose names
/// agree up to the first dot of the base name: an image and, optionally, a number in a `.cls`,
/// `.cls2` or `.class`, or the options' `label_column`. If any sample has a label, one without is a
/// bad sample. If none has, folders that are among the options' `classes` give the labels. The
/// options' `mask_column` names the member that is the mask, and a sample without it is bad.
/// Making one reads every header, and throws DataError for a shard that is missing,
/// compressed, cut short, damaged or ambiguous, or if there are no images.
class TarShards final : public Catalog {
 public:
  /// A path, or a pattern with `{000..127}`, `{a,b}`, `*`, or several parts joined by `::`.
  /// Throws ArgumentError for a malformed pattern.
  explicit TarShards(const std::string& pattern, const CatalogOptions& options = {});

  /// Takes the paths as they are, with no pattern.
  static TarShards from_paths(const std::vector<std::string>& paths,
                              const CatalogOptions& options = {});

 private:
  explicit TarShards(std::shared_ptr<const detail::Listing> listing);
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/data/impl/tar_shards.hpp"
#endif
