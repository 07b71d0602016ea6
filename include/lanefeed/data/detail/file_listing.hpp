// Samples that are each a file: 16 bytes and a name for each, and 8 and a name for a mask.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "lanefeed/data/detail/column_cache.hpp"
#include "lanefeed/data/detail/file_root.hpp"
#include "lanefeed/data/detail/fingerprint.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/name_store.hpp"
#include "lanefeed/data/detail/option_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One column of a list file.
struct ColumnTexts {
  NameStore store;
  // For each sample. Its data is null where the row has no such field.
  std::deque<std::string_view, Allocator<std::string_view>> texts;
};

class FileListing final : public Listing {
 public:
  struct Entry {
    // In `names`. Absolute, or relative to the root.
    const char* path;
    std::int64_t label;
  };

  // An empty `mask_folder` is the same as `folder`.
  explicit FileListing(const std::string& folder, const std::string& mask_folder = {})
      : root(folder), mask_root(mask_folder.empty() ? folder : mask_folder) {}

  std::size_t size() const override { return entries.size(); }

  void read(std::size_t index, Sample& sample) const override {
    root.read(entries[index].path, sample);
  }

  void read_ahead(std::size_t index) const noexcept override {
    root.read_ahead(entries[index].path);
    if (has_masks() && masks[index][0] != '\0') mask_root.read_ahead(masks[index]);
  }

  std::int64_t label(std::size_t index) const override { return entries[index].label; }

  std::string name(std::size_t index) const override { return root.path_of(entries[index].path); }

  std::uint64_t fingerprint() const override {
    Fingerprint hash;
    for (const Entry& entry : entries) {
      hash.add(entry.path);
      hash.add(static_cast<std::uint64_t>(entry.label));
    }
    for (const char* mask : masks) hash.add(mask);
    return hash.value();
  }

  bool has_masks() const override { return !masks.empty(); }

  void read_mask(std::size_t index, Sample& mask) const override {
    if (masks[index][0] == '\0') fail<DataError>("the list gives none for this image");
    try {
      mask_root.read(masks[index], mask);
    } catch (const DataError& error) {
      fail<DataError>("%s: %s", mask_root.path_of(masks[index]).c_str(), error.what());
    }
  }

  std::optional<std::string> field(std::size_t index, const Column& column) const override {
    if (!read_column) return Listing::field(index, column);
    const bool is_named = column.kind == Column::Kind::name;
    const std::string key = is_named ? '=' + column.name : column_text(column);
    const std::string_view text =
        columns_.get(key, [&] { return read_column(*this, column); }).texts[index];
    if (text.data() == nullptr) return std::nullopt;
    return std::string(text);
  }

  FileRoot root;
  FileRoot mask_root;
  NameStore names;
  // Unlike a vector, these never hold two copies while they grow.
  std::deque<Entry> entries;
  // None, or one for each entry: in `names`, and empty where the sample lacks its mask.
  std::deque<const char*, Allocator<const char*>> masks;
  // Set if the entries came from a list file.
  std::function<ColumnTexts(const FileListing&, const Column&)> read_column;

 private:
  ColumnCache<ColumnTexts> columns_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
