// Throws an error with a formatted message.
#pragma once

#include <cstdarg>
#include <cstdio>

#include "lanefeed/core/config.hpp"
#include "lanefeed/core/error.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Pass users' text as an argument, never as the format.
template <class E>
[[noreturn, gnu::cold, gnu::noinline, gnu::format(printf, 1, 2)]] void fail(const char* format,
                                                                            ...) {
  char message[10240];  // two paths of PATH_MAX, and the cause
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  throw E(message);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
