#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/folder_walk.hpp"
#include "lanefeed/data/detail/paths.hpp"
#include "lanefeed/data/detail/tar_reader.hpp"
#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/data/image_list.hpp"
#include "lanefeed/data/open_catalog.hpp"
#include "lanefeed/data/tar_shards.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Compressed shards count, so that they get the error that says why they cannot be read.
inline bool is_shard_name(std::string_view name) {
  for (const std::string_view suffix :
       {".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"}) {
    if (has_suffix(name, suffix)) return true;
  }
  return false;
}

// None if the folder has images or folders too. Then its archives are what those came from.
inline Vector<std::string> shards_in(const std::string& folder, const ImageNames& images) {
  const FolderEntries entries = read_folder(folder);
  if (!entries.folders.empty()) return {};
  Vector<std::string> shards;
  for (const std::string_view name : entries.files) {
    if (images.matches(name)) return {};
    if (is_shard_name(name)) shards.push_back(with_slash(folder) + std::string(name));
  }
  return shards;
}

inline bool holds_archive(const std::string& path) {
  try {
    const File file = File::open(path.c_str());
    Vector<std::uint8_t> block(std::min<std::uint64_t>(file.size(), tar_block));
    file.read(0, block);
    const std::string_view start(reinterpret_cast<const char*>(block.data()), block.size());
    return is_tar_header(start) || compressor_of(start) != nullptr;
  } catch (const DataError& error) {
    fail<DataError>("the data set %s: %s", path.c_str(), error.what());
  }
}

}  // namespace detail

LANEFEED_INLINE Catalog open_catalog(const std::string& path, const CatalogOptions& options) {
  detail::check_no_nul(path);
  const detail::ImageNames images(options.extensions);
  const detail::PathKind kind = detail::path_kind(path);
  const std::string cause = detail::system_message(errno);
  if (kind == detail::PathKind::folder) {
    const std::vector<std::string> shards = detail::to_public(detail::shards_in(path, images));
    if (shards.empty()) return ImageFolder(path, options);
    return TarShards::from_paths(shards, options);
  }
  const bool is_pattern =
      kind == detail::PathKind::missing &&
      (path.find_first_of("{*?[") != std::string::npos || path.find("::") != std::string::npos);
  if (kind == detail::PathKind::missing && !is_pattern) {
    detail::fail<DataError>("cannot open the data set %s: %s", path.c_str(), cause.c_str());
  }
  if (is_pattern || detail::is_shard_name(path) || detail::holds_archive(path)) {
    return TarShards(path, options);
  }
  if (images.matches(path)) {
    detail::fail<DataError>("%s is one image: give a folder, a list file or tar shards",
                            path.c_str());
  }
  return ImageList(path, options);
}

LANEFEED_END_NAMESPACE
