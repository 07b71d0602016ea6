// Stand-ins for the standard templates that compilers leave out of line.
//
// The code of std::vector<int> has one name in every file, so the linker may keep a copy built with
// -march=native for a caller built without. These have the inline namespace in their names, as do
// algorithms on their iterators. tests/dispatch lists any function that needs them.
#pragma once

#include <charconv>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class U>
  Allocator(const Allocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* items, std::size_t count) { std::allocator<T>().deallocate(items, count); }

  friend bool operator==(Allocator /*a*/, Allocator /*b*/) { return true; }
  friend bool operator!=(Allocator /*a*/, Allocator /*b*/) { return false; }
};

template <class T>
using Vector = std::vector<T, Allocator<T>>;

template <class Key, class T>
using HashMap =
    std::unordered_map<Key, T, std::hash<Key>, std::equal_to<>, Allocator<std::pair<const Key, T>>>;

// For the vectors of public types.
template <class T>
Vector<T> from_public(const std::vector<T>& items) {
  return Vector<T>(items.begin(), items.end());
}

template <class T>
std::vector<T> to_public(const Vector<T>& items) {
  return std::vector<T>(items.begin(), items.end());
}

template <class T>
[[gnu::flatten]] std::from_chars_result from_decimal(const char* first, const char* last,
                                                     T& value) {
  return std::from_chars(first, last, value);
}

inline std::string joined(std::string_view a, std::string_view b) {
  std::string text;
  text.reserve(a.size() + b.size());
  text.append(a).append(b);
  return text;
}

// Within `detail`, these are chosen over the standard library's.
inline std::string operator+(const std::string& a, const std::string& b) { return joined(a, b); }
inline std::string operator+(const std::string& a, const char* b) { return joined(a, b); }
inline std::string operator+(const char* a, const std::string& b) { return joined(a, b); }
inline std::string operator+(const std::string& a, char b) { return joined(a, {&b, 1}); }
inline std::string operator+(char a, const std::string& b) { return joined({&a, 1}, b); }

}  // namespace detail
LANEFEED_END_NAMESPACE
