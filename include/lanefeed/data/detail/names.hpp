// Paths, and which names in a data set mean an image.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/file.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 'a' - 'A') : c; }

inline std::string to_lower(std::string text) {
  for (char& c : text) c = to_lower(c);
  return text;
}

// `suffix` is in lower case, and `name` in any.
inline bool has_suffix(std::string_view name, std::string_view suffix) {
  return name.size() >= suffix.size() &&
         std::equal(suffix.rbegin(), suffix.rend(), name.rbegin(),
                    [](char wanted, char c) { return wanted == to_lower(c); });
}

// Formats that we cannot decode are images too: they get an error, instead of going missing.
class ImageNames {
 public:
  explicit ImageNames(const std::vector<std::string>& more = {}) {
    for (const std::string& extension : more) {
      if (extension.empty()) fail<ArgumentError>("an image extension is empty");
      extensions_.push_back(to_lower(extension[0] == '.' ? extension : '.' + extension));
    }
  }

  bool matches(std::string_view name) const {
    return std::any_of(extensions_.begin(), extensions_.end(),
                       [&](const std::string& extension) { return has_suffix(name, extension); });
  }

 private:
  Vector<std::string> extensions_ = {".jpg", ".jpeg", ".png", ".webp", ".jpe",  ".jfif", ".bmp",
                                     ".tif", ".tiff", ".gif", ".avif", ".heic", ".heif", ".jxl",
                                     ".jp2", ".ppm",  ".pgm", ".pbm",  ".pnm"};
};

// What editors, archivers and file systems leave among a data set's files.
inline bool is_clutter(std::string_view name) {
  return (!name.empty() && name[0] == '.' && name != "." && name != "..") || name == "__MACOSX" ||
         name == "__pycache__" || name == "@eaDir" || name == "lost+found" ||
         name == "$RECYCLE.BIN" || name == "System Volume Information";
}

// "" stays "", for the current folder.
inline std::string with_slash(const std::string& folder) {
  return folder.empty() || folder.back() == '/' ? folder : folder + '/';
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

// The system would take the path to end there, and open another file.
inline void check_no_nul(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    fail<ArgumentError>("the path that starts with \"%s\" holds a zero byte", path.c_str());
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
