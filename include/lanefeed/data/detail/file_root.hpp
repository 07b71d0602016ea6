// Reads whole files, by paths that are absolute or that start from one folder.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "lanefeed/data/detail/file.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/sample.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class FileRoot {
 public:
  explicit FileRoot(const std::string& folder)
      : given_(with_slash(folder)), absolute_(absolute_path(given_)) {}

  // Errors are DataErrors that leave the file's name to the caller.
  void read(const char* name, Sample& sample) const {
    char path[PATH_MAX];
    if (!full_path(name, path)) fail<DataError>("the path is longer than the system allows");
    const File file = File::open(path);
    file.read(0, sample.allocate_bytes(file.size()));
  }

  void read_ahead(const char* name) const noexcept {
    char path[PATH_MAX];
    if (!full_path(name, path)) return;
    const File file = File::try_open(path);
    if (file.is_open()) file.read_ahead(0, UINT64_MAX);
  }

  // For messages.
  std::string path_of(const char* name) const { return name[0] == '/' ? name : given_ + name; }

  // With its slash.
  const std::string& absolute() const { return absolute_; }

 private:
  bool full_path(const char* name, char (&path)[PATH_MAX]) const {
    const std::size_t root_bytes = name[0] == '/' ? 0 : absolute_.size();
    const std::size_t name_bytes = std::strlen(name) + 1;
    if (root_bytes + name_bytes > sizeof path) return false;
    absolute_.copy(path, root_bytes);
    std::memcpy(path + root_bytes, name, name_bytes);
    return true;
  }

  std::string given_;
  std::string absolute_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
