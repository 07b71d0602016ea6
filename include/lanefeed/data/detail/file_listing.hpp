// Samples that are each a file: 16 bytes and a name for each.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string>

#include "lanefeed/data/detail/file.hpp"
#include "lanefeed/data/detail/fingerprint.hpp"
#include "lanefeed/data/detail/listing.hpp"
#include "lanefeed/data/detail/name_store.hpp"
#include "lanefeed/data/detail/paths.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class FileListing final : public Listing {
 public:
  struct Entry {
    // In `names`. Absolute, or relative to the root.
    const char* path;
    std::int64_t label;
  };

  explicit FileListing(const std::string& root)
      : root_(with_slash(root)), absolute_root_(absolute_path(root_)) {}

  std::size_t size() const override { return entries.size(); }

  void read(std::size_t index, Sample& sample) const override {
    char path[PATH_MAX];
    if (!full_path(index, path)) fail<DataError>("the path is longer than the system allows");
    const File file = File::open(path);
    file.read(0, sample.allocate_bytes(file.size()));
  }

  void read_ahead(std::size_t index) const noexcept override {
    char path[PATH_MAX];
    if (!full_path(index, path)) return;
    const File file = File::try_open(path);
    if (file.is_open()) file.read_ahead(0, UINT64_MAX);
  }

  std::int64_t label(std::size_t index) const override { return entries[index].label; }

  std::string name(std::size_t index) const override {
    const char* path = entries[index].path;
    return path[0] == '/' ? path : root_ + path;
  }

  std::uint64_t fingerprint() const override {
    Fingerprint hash;
    for (const Entry& entry : entries) {
      hash.add(entry.path);
      hash.add(static_cast<std::uint64_t>(entry.label));
    }
    return hash.value();
  }

  NameStore names;
  // Unlike a vector, this never holds two copies while it grows.
  std::deque<Entry> entries;

 private:
  bool full_path(std::size_t index, char (&path)[PATH_MAX]) const {
    const char* name = entries[index].path;
    const std::size_t root_bytes = name[0] == '/' ? 0 : absolute_root_.size();
    const std::size_t name_bytes = std::strlen(name) + 1;
    if (root_bytes + name_bytes > sizeof path) return false;
    absolute_root_.copy(path, root_bytes);
    std::memcpy(path + root_bytes, name, name_bytes);
    return true;
  }

  std::string root_;
  std::string absolute_root_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
