// Formats the text of reports and warnings.
#pragma once

#include <algorithm>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <string>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Pass users' text as an argument, never as the format.
[[gnu::format(printf, 1, 2)]] inline std::string formatted(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  std::string text(static_cast<std::size_t>(std::max(length, 0)), '\0');
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

// "1 CPU", "2 CPUs".
inline std::string counted(std::size_t count, const char* noun) {
  return formatted("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

}  // namespace detail
LANEFEED_END_NAMESPACE
