// A view of consecutive elements, since C++17 has no std::span.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// Does not own its elements. Converts from any container with `data()` and `size()`.
template <class T>
class Span {
 public:
  LANEFEED_ALWAYS_INLINE constexpr Span() = default;
  LANEFEED_ALWAYS_INLINE constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Container,
            class Element = std::remove_pointer_t<decltype(std::declval<Container&>().data())>,
            class = std::enable_if_t<std::is_same_v<std::remove_const_t<T>, Element> ||
                                     std::is_same_v<T, Element>>,
            class = decltype(std::size_t{std::declval<Container&>().size()})>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a Span copies the same either way
  LANEFEED_ALWAYS_INLINE constexpr Span(Container&& container)
      : data_(container.data()), size_(container.size()) {}

  LANEFEED_ALWAYS_INLINE constexpr T* data() const { return data_; }
  LANEFEED_ALWAYS_INLINE constexpr std::size_t size() const { return size_; }
  LANEFEED_ALWAYS_INLINE constexpr bool empty() const { return size_ == 0; }
  LANEFEED_ALWAYS_INLINE constexpr T* begin() const { return data_; }
  LANEFEED_ALWAYS_INLINE constexpr T* end() const { return data_ + size_; }
  /// Unchecked.
  LANEFEED_ALWAYS_INLINE constexpr T& operator[](std::size_t i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// The bytes of an encoded image.
using Bytes = Span<const std::uint8_t>;

}  // namespace lanefeed
