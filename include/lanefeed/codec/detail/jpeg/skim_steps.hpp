// The tables by which SkimLanes passes over several symbols in a step.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/detail/jpeg/huffman_code.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// A step is the sum of what its symbols add to a mark: their bits, and above those the coefficients
// that they pass. It takes as many as have their codes within the table's bits. A longer code takes
// two steps.
class SkimSteps {
 public:
  static constexpr int table_bits = 11;
  // The step that sets this bit of the mark is too long for the table, or for the bits at hand.
  static constexpr std::uint16_t overflow = 64;
  static constexpr int state_shift = 8;
  // What the end-of-block code passes, and the run of ones that starts every long code.
  static constexpr int end_of_block = 192;
  static constexpr int into_code = 81;
  // The most coefficients that a step in the middle of a block passes before its last symbol.
  static constexpr int longest_lead = (table_bits - 1) * 2 / 3;

  static std::uint16_t step_of(const Symbol& symbol) {
    const int passed = symbol.kind == Symbol::end_of_block ? end_of_block : symbol.advance;
    return static_cast<std::uint16_t>(symbol.bits() + (passed << state_shift));
  }

  void fill(const Coding& coding) {
    // What may follow a symbol that leaves `bits` bits is itself such a table. The smallest are
    // repeated to fill a batch.
    Tails tails;
    for (int bits = 0; bits < table_bits; ++bits) {
      std::uint16_t* const tail = tails.of(bits);
      fill_table(coding.ac, 0, bits, &tails, 0, tail);
      for (int i = 1 << bits; i < batch; ++i) tail[i] = tail[i - (1 << bits)];
    }
    const int ones = leading_ones(coding.ac);
    const auto longer = static_cast<std::uint16_t>(ones + (into_code << state_shift));
    fill_table(coding.dc, 0, table_bits, &tails, overflow, first_);
    fill_table(coding.ac, 0, table_bits, &tails, longer, middle_);
    fill_table(coding.ac, 0, table_bits, nullptr, longer, last_);
    fill_table(coding.ac, ones, table_bits, nullptr, overflow, rest_);
  }

  static int leading_ones(const HuffmanCode& ac) { return ac.ones_before_longer(table_bits); }

  // The table for the rest of a long code.
  const std::uint16_t* rest() const { return rest_; }

  // The table for a block of which `passed` coefficients are behind. Near its end, what follows a
  // symbol may belong to the next block.
  const std::uint16_t* table(int passed) const {
    return passed == 0 ? first_ : passed < 64 - longest_lead ? middle_ : last_;
  }

 private:
  // Steps are written this many at a time, so a table has as much room past its end.
  static constexpr int batch = 8;
  static constexpr int table_room = (1 << table_bits) + batch;
  using Batch [[gnu::vector_size(2 * batch)]] = std::uint16_t;

  struct Tails {
    std::uint16_t* of(int bits) { return steps + (1 << bits) + batch * bits; }
    std::uint16_t steps[(1 << table_bits) + batch * table_bits];
  };

  // For the `bits` that follow some `ones`. With no `tails`, each step has one symbol. `none`
  // stands for a code that does not fit.
  static void fill_table(const HuffmanCode& codes, int ones, int bits, Tails* tails,
                         std::uint16_t none, std::uint16_t* table) {
    static constexpr std::uint16_t nothing[batch] = {};
    int filled = 0;
    const auto write = [&](int count, std::uint16_t step, const std::uint16_t* tail, int mask) {
      for (int i = 0; i < count; i += batch) {
        Batch steps;
        std::memcpy(&steps, tail + (i & mask), sizeof steps);
        steps += step;
        std::memcpy(table + filled + i, &steps, sizeof steps);
      }
      filled += count;
    };
    codes.for_each_after(ones, bits, [&](int /*code*/, const Symbol& symbol) {
      const int left = bits - symbol.bits();
      const bool leads = tails != nullptr && left > 0 && symbol.kind == Symbol::coefficient &&
                         (codes.spec().dc || 3 * symbol.advance <= 2 * symbol.bits());
      const std::uint16_t irregular = bits == table_bits ? overflow : 0;
      write(1 << (bits - symbol.length),
            symbol.kind == Symbol::irregular ? irregular : step_of(symbol),
            leads ? tails->of(left) : nothing, leads ? (1 << left) - 1 : 0);
    });
    write((1 << bits) - filled, none, nothing, 0);
  }

  std::uint16_t first_[table_room] = {};
  std::uint16_t middle_[table_room] = {};
  std::uint16_t last_[table_room] = {};
  std::uint16_t rest_[table_room] = {};
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
