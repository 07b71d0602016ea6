// Which names in a data set mean an image, and which are clutter.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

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

}  // namespace detail
LANEFEED_END_NAMESPACE
