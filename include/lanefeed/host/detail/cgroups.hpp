// The CPUs, CPU time and memory that control groups, version 1 or 2, allow this process.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/core/detail/fields.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/host/detail/cpu_list.hpp"
#include "lanefeed/host/detail/kernel_file.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class Cgroups {
 public:
  // `root` is put before every path.
  explicit Cgroups(const std::string& root)
      : root_(root), membership_(read_kernel_file(root + "/proc/self/cgroup")) {
    read_mounts();
  }

  // Empty if no group names any.
  CpuList cpuset() const {
    for (const std::string& folder : folders("cpuset")) {
      // Version 2; version 1; version 1 mounted with `noprefix`.
      for (const char* name : {"cpuset.cpus.effective", "cpuset.cpus", "cpus"}) {
        CpuList cpus = read_cpu_list(folder + "/" + name);
        if (!cpus.empty()) return cpus;
      }
    }
    return {};
  }

  // In CPUs, or 0 for no limit. Any ancestor's limit holds too.
  double quota() const {
    double least = 0;
    for (const std::string& folder : folders("cpu")) {
      std::string limit = read_kernel_file(folder + "/cpu.max");
      if (limit.empty()) {
        limit = read_kernel_file(folder + "/cpu.cfs_quota_us") + " " +
                read_kernel_file(folder + "/cpu.cfs_period_us");
      }
      const Vector<std::string_view> fields = fields_of(limit, ' ');
      const long long time = parse_count(fields.front()).value_or(0);  // or "max", or -1
      const long long period = fields.size() == 2 ? parse_count(fields[1]).value_or(0) : 0;
      if (time == 0 || period == 0) continue;
      const double cpus = static_cast<double>(time) / static_cast<double>(period);
      least = least == 0 ? cpus : std::min(least, cpus);
    }
    return least;
  }

  // In bytes, or 0 for no limit. Version 1 writes that as a huge number instead.
  std::uint64_t memory_limit() const {
    std::uint64_t least = 0;
    for (const std::string& folder : folders("memory")) {
      for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        const std::string text = read_kernel_file(folder + "/" + name);
        std::uint64_t bytes = 0;  // and stays so for "max"
        from_decimal(text.data(), text.data() + text.size(), bytes);
        if (bytes != 0) least = least == 0 ? bytes : std::min(least, bytes);
      }
    }
    return least;
  }

 private:
  struct Mount {
    std::string group;  // the group that appears at `point`
    std::string point;
    std::string options;
    bool unified;
  };

  void read_mounts() {
    const auto add = [this](std::string_view group, std::string_view point, std::string_view type,
                            std::string_view options) {
      if (type != "cgroup" && type != "cgroup2") return;
      mounts_.push_back(
          {unescaped(group), unescaped(point), std::string(options), type == "cgroup2"});
    };
    const std::string info = read_kernel_file(root_ + "/proc/self/mountinfo");
    for (const std::string_view line : fields_of(info, '\n')) {
      // id parent device group point flags [tags...] - type source options
      const Vector<std::string_view> f = fields_of(line, ' ');
      if (f.size() >= 10) add(f[3], f[4], f[f.size() - 3], f.back());
    }
    if (!info.empty()) return;
    const std::string mounts = read_kernel_file(root_ + "/proc/mounts");
    for (const std::string_view line : fields_of(mounts, '\n')) {
      // source point type options 0 0
      const Vector<std::string_view> f = fields_of(line, ' ');
      if (f.size() >= 4) add("/", f[1], f[2], f[3]);
    }
  }

  // The kernel writes a space or a backslash in a mount's path as three octal digits.
  static std::string unescaped(std::string_view path) {
    std::string plain;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (path[i] == '\\' && i + 3 < path.size()) {
        plain +=
            static_cast<char>((path[i + 1] & 3) << 6 | (path[i + 2] & 7) << 3 | (path[i + 3] & 7));
        i += 3;
      } else {
        plain += path[i];
      }
    }
    return plain;
  }

  std::string own_group(std::string_view controller, bool unified) const {
    for (const std::string_view line : fields_of(membership_, '\n')) {
      // id:controllers:path, where the path may have colons of its own
      const Vector<std::string_view> f = fields_of(line, ':');
      if (f.size() >= 3 && has_field(f[1], ',', unified ? std::string_view() : controller)) {
        return std::string(line.substr(f[0].size() + f[1].size() + 2));
      }
    }
    return controller == "cpuset" ? read_kernel_file(root_ + "/proc/self/cpuset") : std::string();
  }

  // The folders of this process's group and its visible ancestors, innermost first.
  Vector<std::string> folders(std::string_view controller) const {
    // A controller belongs to version 2 only if no version 1 mount has it.
    const auto in_version_1 = [&](const Mount& mount) {
      return !mount.unified && has_field(mount.options, ',', controller);
    };
    const bool unified = std::none_of(mounts_.begin(), mounts_.end(), in_version_1);
    const std::string group = own_group(controller, unified) + "/";

    Vector<std::string> found;
    if (has_field(group, '/', "..")) return found;  // outside this namespace's view
    for (const Mount& mount : mounts_) {
      if (unified ? !mount.unified : !in_version_1(mount)) continue;
      // A container often has only its own part of the tree mounted.
      const std::string top = mount.group == "/" ? mount.group : mount.group + "/";
      if (group.compare(0, top.size(), top) != 0) continue;
      std::string path = group.substr(top.size() - 1);
      while (!path.empty()) {
        path.erase(path.rfind('/'));
        found.push_back(root_ + mount.point + path);
      }
    }
    return found;
  }

  std::string root_;
  std::string membership_;
  std::vector<Mount> mounts_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
