// A view of consecutive elements, since C++17 has no std::span.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// Does not own its elements. Converts from any container with `data()`, `size()` and `begin()`.
template <class T>
class Span {
 public:
  LANEFEED_ALWAYS_INLINE constexpr Span() = default;
  LANEFEED_ALWAYS_INLINE constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Container,
            class Element = std::remove_pointer_t<decltype(std::declval<Container&>().data())>,
            class = std::enable_if_t<std::is_same_v<std::remove_const_t<T>, Element> ||
                                     std::is_same_v<T, Element>>,
            class = decltype(std::size_t{std::declval<Container&>().size()}),
            class = decltype(std::declval<Container&>().begin())>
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

/// Views a `std::string`, a `std::vector<char>` or any other container of single bytes.
template <class Container>
LANEFEED_ALWAYS_INLINE Bytes as_bytes(const Container& container) {
  static_assert(sizeof(*container.data()) == 1, "as_bytes takes a container of single bytes");
  return {reinterpret_cast<const std::uint8_t*>(container.data()),
          static_cast<std::size_t>(container.size())};
}

}  // namespace lanefeed
