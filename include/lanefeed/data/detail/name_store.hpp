// Millions of names, without an allocation or a header for each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "lanefeed/core/config.hpp"
#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A name ends with a zero byte, and stays where it is for the life of the store that owns it.
class NameStore {
 public:
  // Makes room for exactly this much more, the zero bytes included.
  void reserve(std::size_t bytes) { blocks_.emplace_back().reserve(bytes); }

  const char* add(std::string_view prefix, std::string_view rest = {}) {
    const std::size_t bytes = prefix.size() + rest.size() + 1;
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < bytes) {
      reserve(std::max(bytes, block_bytes));
    }
    Vector<char>& block = blocks_.back();
    block.insert(block.end(), prefix.begin(), prefix.end());
    block.insert(block.end(), rest.begin(), rest.end());
    block.push_back('\0');
    return &block[block.size() - bytes];
  }

  void take(NameStore&& other) {
    for (Vector<char>& block : other.blocks_) blocks_.push_back(std::move(block));
    other.blocks_.clear();
  }

 private:
  static constexpr std::size_t block_bytes = 1 << 16;

  Vector<Vector<char>> blocks_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
