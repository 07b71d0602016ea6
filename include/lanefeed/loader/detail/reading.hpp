// What the loader and the index builder share in calling a caller's source.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/source.hpp"
#include "lanefeed/pipeline/detail/mask_checks.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// How many places ahead the source is told of a sample.
inline std::size_t read_ahead_distance(std::size_t threads) {
  return std::max<std::size_t>(32, 4 * threads);
}

// The message of the exception that is being handled.
inline std::string current_cause() {
  // pthread_exit, with which Python ends threads at its own exit, must go on unwinding.
  if (!std::current_exception()) throw;
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

inline void read_mask(const Source& source, std::size_t index, Sample& mask) {
  mask.clear();
  for_mask([&] { source.read_mask(index, mask); });
}

// A name that fails must not hide the trouble that it was wanted for.
inline std::string name_of(const Source& source, std::size_t index) {
  try {
    return source.name(index);
  } catch (const std::exception&) {
    return formatted("sample %zu", index);
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
