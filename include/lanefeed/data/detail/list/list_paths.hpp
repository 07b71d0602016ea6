// From a field of a list file to the path that it means.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/catalog_options.hpp"
#include "lanefeed/data/detail/image_names.hpp"
#include "lanefeed/data/detail/text.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Whether a path names a file.
using FileExists = std::function<bool(std::string_view path)>;

// For a field that names no image, where there is no suffix.
inline constexpr const char* path_remedies =
    "give suffix if the paths lack an ending such as \".jpg\", root if they start from another "
    "folder, or path_column";

class ListPaths {
 public:
  ListPaths(const CatalogOptions& options, std::string suffix, FileExists exists)
      : images_(options.extensions),
        root_(options.root),
        suffix_(std::move(suffix)),
        exists_(std::move(exists)) {}

  const ImageNames& images() const { return images_; }
  bool adds_suffix() const { return !suffix_.empty(); }

  // With a suffix any field could be one, so only a file's existence tells.
  bool is_image_name(std::string_view field) const {
    return !adds_suffix() && images_.matches(field);
  }

  bool is_file(std::string_view field) { return !field.empty() && exists_(path_of(field)); }

  // How much a field looks like the path of an image: 0 if not at all.
  int score(std::string_view field) {
    return (is_image_name(field) ? name_score : 0) + (is_file(field) ? file_score : 0);
  }

  // A list from Windows has backslashes, and perhaps a legacy code page. Here both are legal in
  // a name, so a file that exists as spelled is taken. Valid until the next call.
  std::string_view path_of(std::string_view field) {
    if (adds_suffix()) field = suffixed_.assign(field).append(suffix_);
    const bool utf8 = is_utf8(field);
    if ((utf8 && field.find('\\') == std::string_view::npos) || exists_(field)) return field;
    respelled_ = utf8 ? std::string(field) : from_windows_1252(field);
    std::replace(respelled_.begin(), respelled_.end(), '\\', '/');
    return respelled_;
  }

  // For a list with a suffix in which no file was found. `fields` are some that `line` has.
  [[noreturn]] void refuse_missing(std::size_t line, const Vector<std::string>& fields) {
    std::string tried;
    for (const std::string& field : fields) {
      if (field.empty()) continue;
      tried += formatted("%s\"%s\"", tried.empty() ? "" : " or ", excerpt(path_of(field)).c_str());
    }
    if (!tried.empty()) tried = formatted(", such as %s from line %zu", tried.c_str(), line);
    fail<DataError>(
        "%s has none of its first files%s: give root as the folder that holds them, or else "
        "correct suffix or give path_column",
        root_.empty() ? "the list's folder" : ("the root " + excerpt(root_)).c_str(),
        tried.c_str());
  }

  static constexpr int name_score = 2;
  static constexpr int file_score = 3;

 private:
  ImageNames images_;
  std::string root_;
  std::string suffix_;
  FileExists exists_;
  std::string suffixed_;
  std::string respelled_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
