// Finds the images under a folder.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/image_names.hpp"
#include "lanefeed/data/detail/name_store.hpp"
#include "lanefeed/data/detail/paths.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// One folder's entries, without clutter, sorted by byte. For UTF-8 that is Python's order.
struct FolderEntries {
  Vector<std::string> folders;
  Vector<std::string_view> files;
  std::size_t clutter = 0;
  NameStore file_names;
};

// The entry's type saves a system call for everything but links. A broken link counts as a file,
// so that it gets an error when it is read.
inline bool is_folder(DIR* parent, const dirent& entry) {
  if (entry.d_type != DT_LNK && entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  struct stat status {};
  return ::fstatat(::dirfd(parent), entry.d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

inline FolderEntries read_folder(const std::string& path) {
  struct FolderCloser {
    void operator()(DIR* folder) const { ::closedir(folder); }
  };
  const std::unique_ptr<DIR, FolderCloser> folder(::opendir(path.c_str()));
  FolderEntries entries;
  while (folder) {
    errno = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (is_clutter(name)) {
      ++entries.clutter;
    } else if (is_folder(folder.get(), *entry)) {
      entries.folders.emplace_back(name);
    } else {
      entries.files.emplace_back(entries.file_names.add(name), name.size());
    }
  }
  if (errno != 0) {
    fail<DataError>("cannot list the folder %s: %s", path.c_str(), system_message(errno).c_str());
  }
  std::sort(entries.folders.begin(), entries.folders.end());
  std::sort(entries.files.begin(), entries.files.end());
  return entries;
}

// The folders that lead to the one being listed. A link to any of them is a cycle.
class Ancestors {
 public:
  // Starts with `folder` and all that hold it.
  explicit Ancestors(std::string folder) {
    while (enter(folder) && path_kind(folder) == PathKind::folder) folder += "/..";
  }

  // False for a cycle. Otherwise `leave` must follow.
  bool enter(const std::string& folder) {
    struct stat status {};
    const bool known = ::stat(folder.c_str(), &status) == 0;
    const std::pair<dev_t, ino_t> identity{status.st_dev, status.st_ino};
    if (known && std::find(path_.begin(), path_.end(), identity) != path_.end()) return false;
    path_.push_back(identity);
    return true;
  }

  void leave() { path_.pop_back(); }

 private:
  Vector<std::pair<dev_t, ino_t>> path_;
};

// The images of one class.
class ClassWalk {
 public:
  // Paths are relative to `root`, which ends with a slash.
  void run(const std::string& root, const std::string& folder, const ImageNames& images,
           Ancestors ancestors) {
    visit(root, folder, images, ancestors);
    // torchvision sorts the folders by their whole paths, so "a-b" comes before "a/b".
    std::sort(folders.begin(), folders.end());
  }

  // Each folder that has images, with their paths.
  Vector<std::pair<std::string, Vector<const char*>>> folders;
  NameStore names;
  std::size_t left_out = 0;

 private:
  // NOLINTNEXTLINE(misc-no-recursion): the system's limit on a path's length bounds the depth
  void visit(const std::string& root, const std::string& folder, const ImageNames& images,
             Ancestors& ancestors) {
    if (!ancestors.enter(root + folder)) {
      ++left_out;
      return;
    }
    const std::string prefix = folder + '/';
    FolderEntries entries = read_folder(root + folder);
    Vector<std::string_view>& files = entries.files;
    const auto others = std::remove_if(
        files.begin(), files.end(), [&](std::string_view name) { return !images.matches(name); });
    left_out += entries.clutter + static_cast<std::size_t>(files.end() - others);
    files.erase(others, files.end());

    if (!files.empty()) {
      std::size_t bytes = 0;
      for (const std::string_view name : files) bytes += prefix.size() + name.size() + 1;
      names.reserve(bytes);
      Vector<const char*> paths;
      paths.reserve(files.size());
      for (const std::string_view name : files) paths.push_back(names.add(prefix, name));
      folders.emplace_back(folder, std::move(paths));
    }
    for (const std::string& name : entries.folders) visit(root, prefix + name, images, ancestors);
    ancestors.leave();
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
