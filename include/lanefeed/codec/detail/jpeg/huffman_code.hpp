// One of a JPEG's Huffman tables, as a canonical code (ITU-T T.81, annex C and F.1.2).
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// As the file gives it.
struct HuffmanSpec {
  bool dc = false;
  std::uint8_t counts[16] = {};
  std::uint8_t values[256] = {};

  bool operator==(const HuffmanSpec& other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }

  // Whether libjpeg takes it: no code is all ones, and a DC difference has at most 15 bits.
  bool valid() const {
    int symbols = 0;
    int space = 0;
    for (int i = 0; i < 16; ++i) {
      symbols += counts[i];
      space += counts[i] << (15 - i);
    }
    return symbols <= 256 && space < 65536 &&
           (!dc || std::all_of(values, values + symbols, [](int value) { return value <= 15; }));
  }
};

// The two tables that a component's blocks are coded with.
struct CodingSpec {
  HuffmanSpec dc;
  HuffmanSpec ac;

  bool operator==(const CodingSpec& other) const { return dc == other.dc && ac == other.ac; }
};

// A code, and the `size` bits of a coefficient that follow it.
struct Symbol {
  // `irregular` is a code that the table lacks, or one that no 8-bit baseline encoder writes.
  enum Kind { coefficient, end_of_block, irregular };

  Kind kind;
  int length;
  int size;
  // The coefficient, and the zeros before it.
  int advance;

  int bits() const { return length + size; }
  // What to add to the symbol's bits, to take `code` away and extend the sign.
  int offset(int code, bool positive) const {
    return (positive ? 0 : 1 - (1 << size)) - (code << size);
  }
  // The coefficient, if this symbol is at the top of `word`.
  int value(std::uint64_t word) const {
    return static_cast<int>(word >> (64 - bits())) +
           offset(static_cast<int>(word >> (64 - length)), word << length >> 63 != 0);
  }
};

class HuffmanCode {
 public:
  const HuffmanSpec& spec() const { return spec_; }

  // `spec` is valid.
  void assign(const HuffmanSpec& spec) {
    spec_ = spec;
    int end = 0;
    int symbols = 0;
    for (int i = 0; i < 16; ++i) {
      first_value_[i] = symbols - (end >> (15 - i));
      symbols += spec.counts[i];
      end += spec.counts[i] << (15 - i);
      ends_[i] = static_cast<std::uint16_t>(end);
    }
  }

  // Where the codes of at most `length` bits end, among all strings of 16 bits.
  int end_of(int length) const { return ends_[length - 1]; }

  // The symbol at the top of `bits`.
  Symbol find(std::uint64_t bits) const {
    const auto top = static_cast<std::uint16_t>(bits >> 48);
    std::uint16_t shorter = 0;
    for (const std::uint16_t end : ends_) {
      if (top >= end) ++shorter;
    }
    if (shorter == 16) return {Symbol::irregular, 16, 0, 0};
    return symbol(shorter + 1, spec_.values[first_value_[shorter] + (top >> (15 - shorter))]);
  }

  // How many ones start all the codes of more than `length` bits. It is at most `length`.
  int ones_before_longer(int length) const {
    return __builtin_clz(~(static_cast<unsigned>(end_of(length)) << 16));
  }

  // Calls `visit(code, symbol)` for the codes of at most `longest` bits, in rising order.
  template <class Visit>
  void for_each(int longest, const Visit& visit) const {
    const std::uint8_t* value = spec_.values;
    for (int length = 1, code = 0; length <= longest; ++length, code *= 2) {
      for (int i = 0; i < spec_.counts[length - 1]; ++i) visit(code++, symbol(length, *value++));
    }
  }

  // The same for what is left of the codes that start with `ones` ones.
  template <class Visit>
  void for_each_after(int ones, int longest, const Visit& visit) const {
    for_each(std::min(ones + longest, 16), [&](int code, Symbol symbol) {
      symbol.length -= ones;
      if (symbol.length > 0 && code >> symbol.length == (1 << ones) - 1) {
        visit(code & ((1 << symbol.length) - 1), symbol);
      }
    });
  }

 private:
  Symbol symbol(int length, int value) const {
    const int size = value & 15;
    if (!spec_.dc && value == 0) return {Symbol::end_of_block, length, 0, 0};
    const bool regular = spec_.dc ? size <= 11 : size <= 10 && (size > 0 || value == 0xF0);
    if (!regular) return {Symbol::irregular, length, 0, 0};
    return {Symbol::coefficient, length, size, value / 16 + 1};
  }

  HuffmanSpec spec_;
  // For each length: where its codes end among all strings of 16 bits, and what to add to one of
  // them to get the place of its value.
  std::uint16_t ends_[16] = {};
  int first_value_[16] = {};
};

struct Coding {
  HuffmanCode dc;
  HuffmanCode ac;

  // False if it has those tables already.
  bool assign(const CodingSpec& spec) {
    if (dc.spec() == spec.dc && ac.spec() == spec.ac) return false;
    dc.assign(spec.dc);
    ac.assign(spec.ac);
    return true;
  }
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
