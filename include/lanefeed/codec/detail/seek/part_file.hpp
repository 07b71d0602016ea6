// A file that is written under a name of its own, FILE.part.HOST-PID-RANDOM, until it is whole.
// No two writers share one, so that nothing depends on locks, which may hold on one host only.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <memory>
#include <random>
#include <string>
#include <string_view>

#include "lanefeed/codec/detail/seek/hash.hpp"
#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/host/detail/kernel_file.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::seek {

// A writer touches its part every minute, so one that is this much older has no writer.
inline constexpr std::time_t stale_part_seconds = 3600;

// The same for processes that can see each other's ids: those of one boot and one PID namespace.
// It is 0 where that cannot be told.
inline std::uint32_t process_space() {
  std::string name = read_kernel_file("/proc/sys/kernel/random/boot_id");
  struct stat space {};
  if (name.empty() || ::stat("/proc/self/ns/pid", &space) != 0) return 0;
  name += formatted(" %llu", static_cast<unsigned long long>(space.st_ino));
  return static_cast<std::uint32_t>(hash_bytes(name.data(), name.size()).key) | 1;
}

inline std::string new_part_name(const std::string& path) {
  return formatted("%s.part.%u-%ld-%u", path.c_str(), process_space(),
                   static_cast<long>(::getpid()), std::random_device()());
}

// `writer` is the end of a part's name, and `age` the seconds since it was touched. False for a
// name that is not of our making.
inline bool part_is_stale(std::string_view writer, std::time_t age) {
  const Vector<std::string_view> fields = fields_of(writer, '-');
  if (fields.size() != 3 || !parse_count(fields[2])) return false;
  const auto space = parse_count(fields[0]);
  const long long process = parse_count(fields[1]).value_or(0);
  if (!space || process == 0 || process > INT32_MAX) return false;
  if (*space != 0 && *space == process_space() && ::kill(static_cast<pid_t>(process), 0) != 0 &&
      errno == ESRCH) {
    return true;
  }
  return age > stale_part_seconds;
}

// Removes the parts of `path` whose writers are gone. `now` is by the file server's clock.
inline void clear_stale_parts(const std::string& path, std::time_t now) {
  const std::size_t name_start = path.rfind('/') + 1;  // 0 without a slash
  const std::string folder = name_start == 0 ? "./" : path.substr(0, name_start);
  const std::string prefix = path.substr(name_start) + ".part.";
  struct Close {
    void operator()(DIR* listing) const { ::closedir(listing); }
  };
  const std::unique_ptr<DIR, Close> listing(::opendir(folder.c_str()));
  if (!listing) return;
  while (const dirent* entry = ::readdir(listing.get())) {  // NOLINT(concurrency-mt-unsafe)
    const std::string_view name = entry->d_name;
    if (name.substr(0, prefix.size()) != prefix) continue;
    const std::string part = folder + entry->d_name;
    struct stat status {};
    if (::lstat(part.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        part_is_stale(name.substr(prefix.size()), now - status.st_mtime)) {
      ::unlink(part.c_str());
    }
  }
}

}  // namespace detail::seek
LANEFEED_END_NAMESPACE
