// What a call throws, as text that a test can search.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "lanefeed/core/error.hpp"

namespace support {

template <class E = lanefeed::DataError, class Call>
std::string error_of(const Call& call) {
  try {
    call();
  } catch (const E& error) {
    return error.what();
  }
  return "(no error)";
}

inline void check_has(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "\"", text, "\" lacks \"", part, "\"");
}

}  // namespace support

#define CHECK_REFUSED(call, text) \
  CHECK_THROWS_WITH_AS(call, doctest::Contains(text), lanefeed::ArgumentError)
