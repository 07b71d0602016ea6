// Reads the kernel's small text files.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>

#include "lanefeed/core/detail/fields.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Without the final newline. A file that cannot be read is as good as an empty one.
inline std::string read_kernel_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  constexpr std::size_t limit = std::size_t{16} << 20;  // a container host has many mounts
  std::string text;
  char chunk[4096];
  while (text.size() < limit) {
    const std::size_t count = std::fread(chunk, 1, sizeof chunk, file);
    text.append(chunk, count);
    if (count < sizeof chunk) break;
  }
  std::fclose(file);
  return std::string(without_blanks(text));
}

}  // namespace detail
LANEFEED_END_NAMESPACE
