// Keeps a compiler from fusing a multiplication with the addition that follows.
#pragma once

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A fused multiply-add rounds once where Pillow and torch round twice. GCC fuses by default and
// has no pragma against it, so write `unfused(a * b) + c`.
template <class T>
LANEFEED_ALWAYS_INLINE T unfused(T product) {
#if defined(__x86_64__)
  __asm__("" : "+x"(product));
#elif defined(__aarch64__)
  __asm__("" : "+w"(product));
#else
  __asm__("" : "+m"(product));
#endif
  return product;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
