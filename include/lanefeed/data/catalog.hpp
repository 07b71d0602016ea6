// What the sources that are stored in files have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE

/// A list of stored samples, made once and never changed: an ImageFolder, an ImageList or
/// TarShards. Copies share the list, and any number of threads may read it. A file that is gone or
/// has shrunk when it is read is a DataError for that sample.
class Catalog : public Source {
 public:
  // Declared so that a move copies, and leaves no catalog without its list.
  Catalog(const Catalog&) = default;
  Catalog& operator=(const Catalog&) = default;

  /// As in Source.
  std::size_t size() const final;
  void read(std::size_t index, Sample& sample) const final;
  std::int64_t label(std::size_t index) const final;
  std::string name(std::size_t index) const final;
  std::uint64_t fingerprint() const final;
  /// Does nothing while reads come from the page cache.
  void read_ahead(std::size_t index) const noexcept final;
  /// As in Source. A catalog has masks if it was given a `mask_column`, or entries with masks.
  bool has_masks() const final;
  void read_mask(std::size_t index, Sample& mask) const final;

  /// What the sample has in any column, such as its caption, or nothing if it lacks it. In a list,
  /// that is a field as UTF-8. In shards it is the bytes of the member with that extension, or as
  /// with "json.caption", a key's value. A JSON string is decoded, null is nothing, and any other
  /// value comes as JSON. The first call for a column reads the list or the shard's headers again.
  /// The first sample that lacks a JSON key has the shards searched for one that has it. Throws
  /// DataError if they have changed or no sample has such a column, member or key, and
  /// ArgumentError for a catalog without columns.
  std::optional<std::string> field(std::size_t index, const Column& column) const;

  /// The name of each label. Empty if the samples are unlabelled, or labelled by number.
  const std::vector<std::string>& classes() const;
  /// How many files and folders were passed over: hidden ones, and those that are not images.
  std::size_t left_out() const;
  /// What looked wrong when it opened, such as labels that are nearly all different.
  std::vector<std::string> warnings() const;

 protected:
  explicit Catalog(std::shared_ptr<const detail::Listing> listing);

 private:
  const detail::Listing* listing_of_catalog() const final { return listing_.get(); }

  std::shared_ptr<const detail::Listing> listing_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/data/impl/catalog.hpp"
#endif
