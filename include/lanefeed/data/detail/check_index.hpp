// The check that every source makes of a sample's number.
#pragma once

#include <cstddef>

#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_index(std::size_t index, std::size_t size) {
  if (index >= size) fail<ArgumentError>("there is no sample %zu among %zu", index, size);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
