// A shuffle that can be asked for any one place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/core/rng.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A table of ten million indices would stall each epoch's start, so a large permutation is
// computed instead: a Feistel network shuffles the next power of two, and is applied again until
// the result is in range. On few bits such a network is biased, so a small one is a table.
// Saved states rely on the result: it must stay the same in every release.
class Permutation {
 public:
  Permutation(std::size_t size, Rng rng) : size_(size), rng_(rng) {
    if (size <= largest_table) {
      table_.resize(size);
      std::iota(table_.begin(), table_.end(), std::uint16_t{0});
      for (std::size_t i = size; i > 1; --i) std::swap(table_[i - 1], table_[rng.below(i)]);
    } else {
      while (bits_ < 64 && (size_ - 1) >> bits_ != 0) ++bits_;
    }
  }

  // `place` is below the size.
  std::size_t operator[](std::size_t place) const {
    if (size_ <= largest_table) return table_[place];
    std::uint64_t value = place;
    do {
      value = encrypt(value);
    } while (value >= size_);
    return value;
  }

 private:
  static constexpr std::size_t largest_table = 4096;
  static constexpr std::uint64_t rounds = 8;

  std::uint64_t encrypt(std::uint64_t value) const {
    int low_bits = bits_ / 2;
    for (std::uint64_t round = 0; round < rounds; ++round) {
      const int high_bits = bits_ - low_bits;
      const std::uint64_t low = value & ((std::uint64_t{1} << low_bits) - 1);
      const std::uint64_t noise = rng_.stream(round << 32 | low).bits() >> (64 - high_bits);
      value = low << high_bits | ((value >> low_bits) ^ noise);
      low_bits = high_bits;
    }
    return value;
  }

  std::uint64_t size_;
  Rng rng_;
  int bits_ = 0;
  Vector<std::uint16_t> table_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
