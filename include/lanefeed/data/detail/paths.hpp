// Paths, and what is at them.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/descriptor.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// "" stays "", for the current folder.
inline std::string with_slash(const std::string& folder) {
  return folder.empty() || folder.back() == '/' ? folder : folder + '/';
}

inline std::string_view without_leading_slashes(std::string_view path) {
  while (!path.empty() && path[0] == '/') path.remove_prefix(1);
  return path;
}

// A data set keeps working after its program changes folder.
inline std::string absolute_path(const std::string& path) {
  if (!path.empty() && path[0] == '/') return path;
  char current[PATH_MAX];
  if (::getcwd(current, sizeof current) == nullptr) {
    fail<DataError>("cannot find the current folder: %s", system_message(errno).c_str());
  }
  return with_slash(current) + path;
}

// After `missing`, errno has the cause.
enum class PathKind { missing, folder, file };

inline PathKind path_kind(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return PathKind::missing;
  return S_ISDIR(status.st_mode) ? PathKind::folder : PathKind::file;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
