// A data set given as paths and labels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lanefeed/data/catalog.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The images that a list names, in its order.
class ImageList final : public Catalog {
 public:
  /// One sample.
  struct Entry {
    std::string path;
    std::int64_t label = no_label;
    /// The path of its mask. If any entry has one, an entry without is a bad sample.
    std::string mask{};
  };

  /// Reads a text, CSV or JSON Lines file with a path in each row and, optionally, a number or a
  /// class name. Throws DataError, with the line and the cause, if it is unreadable, ambiguous or
  /// empty, or if none of its first 100 files exists; ArgumentError for impossible columns.
  explicit ImageList(const std::string& list_file, const CatalogOptions& options = {});

  /// Takes the entries as they are, and touches no file. Relative paths start from
  /// `options.root`, or else the current folder. Throws ArgumentError if there are none.
  explicit ImageList(const std::vector<Entry>& entries, const CatalogOptions& options = {});
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/data/impl/image_list.hpp"
#endif
