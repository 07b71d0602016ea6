// The element types and layouts of a batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// The bits of an IEEE 754 binary16 number. For storage only.
struct Float16 {
  std::uint16_t bits;
};

/// The bits of a bfloat16 number. For storage only.
struct BFloat16 {
  std::uint16_t bits;
};

/// The type of a batch's elements.
enum class DType { uint8, float32, float16, bfloat16 };

/// A plane for each channel, or interleaved channels.
enum class Layout { nchw, nhwc };

/// The DType of std::uint8_t, float, Float16 or BFloat16.
template <class T>
LANEFEED_ALWAYS_INLINE constexpr DType dtype_of() {
  using U = std::remove_const_t<T>;
  if constexpr (std::is_same_v<U, float>) {
    return DType::float32;
  } else if constexpr (std::is_same_v<U, Float16>) {
    return DType::float16;
  } else if constexpr (std::is_same_v<U, BFloat16>) {
    return DType::bfloat16;
  } else {
    static_assert(std::is_same_v<U, std::uint8_t>, "use uint8_t, float, Float16 or BFloat16");
    return DType::uint8;
  }
}

/// The size of one element.
LANEFEED_ALWAYS_INLINE constexpr std::size_t element_bytes(DType dtype) {
  return dtype == DType::uint8 ? 1 : dtype == DType::float32 ? 4 : 2;
}

}  // namespace lanefeed
