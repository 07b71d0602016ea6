// Steers the compiler in the Huffman loops, which take a third more instructions without it.
//
// An access on x86 adds up a base, an index and an offset for nothing, and registers are scarce.
// One on Arm takes an index or an offset, and registers are plenty.
#pragma once

#include <cstddef>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// `value`, of which the compiler now knows nothing. It is in a register, at its full width.
template <class T>
LANEFEED_ALWAYS_INLINE T opaque(T& value) {
#if defined(__x86_64__) || defined(__aarch64__)
  asm("" : "+r"(value));
#endif
  return value;
}

// `array[index]`, in one instruction. On x86 the compiler would keep the address of an element that
// is used twice, and on Arm it would add the array's offset each time.
template <class Array>
LANEFEED_ALWAYS_INLINE auto& element(Array& array, std::size_t& index) {
#ifdef __x86_64__
  return array[opaque(index)];
#else
  Array* address = &array;
  return (*opaque(address))[index];
#endif
}

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
