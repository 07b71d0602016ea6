// Huffman decoding of four places in a stream at once.
//
// Each symbol needs the one before it, so one place leaves most of a core idle, and the end of
// every block is a mispredicted branch. Here four lanes take turns, and a block's end is no branch
// at all: a lane counts coefficients straight through its blocks, and the count picks both the next
// table and the slot to store in.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/scan.hpp"
#include "lanefeed/codec/detail/jpeg/stream.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// The place in its block, row by row, of each coefficient in coded order (T.81, figure A.6).
struct Zigzag {
  std::uint8_t places[64] = {};

  constexpr Zigzag() {
    int next = 0;
    for (int diagonal = 0; diagonal < 15; ++diagonal) {
      for (int i = 0; i <= diagonal; ++i) {
        const int row = diagonal % 2 == 1 ? i : diagonal - i;
        const int column = diagonal - row;
        if (row < 8 && column < 8) places[next++] = static_cast<std::uint8_t>(8 * row + column);
      }
    }
  }
};

// It checks nothing: a survey has done that. Any bits give some coefficients, inside the buffers.
class CoefficientLanes {
 public:
  static constexpr int lanes = 4;
  // The most that a lane decodes before it is emptied: whole MCUs of 1, 3, 4 or 6 blocks.
  static constexpr int chunk_blocks = 48;
  // Lanes are checked after each round, and each symbol of a round may end a block.
  static constexpr int round_symbols = 4;
  static constexpr int buffer_blocks = chunk_blocks + round_symbols;
  static_assert(buffer_blocks * 64 * 27 / 8 + 64 < Stream::overrun_bytes);

 private:
  // For a count: the table of the next symbol, and the slot of the last.
  struct Place {
    std::uint16_t table;
    std::uint16_t slot;
  };
  // First in the object, or GCC spends a register for each lane on its offset.
  Place places_[buffer_blocks * 64 + 1] = {};

 public:
  // For each lane: its place in the stream, the coefficients passed, and where `run` stops.
  std::uint64_t bit[lanes] = {};
  std::size_t count[lanes] = {};
  std::size_t limit[lanes] = {};
  // Zeroed by the caller. DC values are differences.
  alignas(64) std::int16_t blocks[lanes][buffer_blocks * 64] = {};

  // `slots` says where the IDCT wants each of a block's coefficients, given row by row.
  void prepare(const Scan& scan, const std::uint8_t* slots) {
    for (int t = 0; t < scan.table_count; ++t) {
      if (t < tables_built_ && codes_[t].spec() == scan.tables[t]) continue;
      codes_[t].assign(scan.tables[t]);
      fill_table(t);
    }
    tables_built_ = std::max(tables_built_, scan.table_count);

    constexpr Zigzag zigzag;
    std::uint16_t ordered[64];
    for (int k = 0; k < 64; ++k) ordered[k] = slots[zigzag.places[k]];
    const auto table = [](int t) { return static_cast<std::uint16_t>(t << table_bits); };
    for (int b = 0, in_mcu = 0; b < buffer_blocks; ++b) {
      const int c = scan.component_of(in_mcu);
      in_mcu = in_mcu + 1 < scan.mcu_blocks() ? in_mcu + 1 : 0;
      const std::uint16_t ac = table(scan.ac_table[c]);
      Place* const places = places_ + 64 * b;
      places[0].table = table(scan.dc_table[c]);
      for (int k = 0; k < 64; ++k) {
        places[k + 1] = {ac, static_cast<std::uint16_t>(64 * b + ordered[k])};
      }
    }
  }

  const HuffmanCode& code(int table) const { return codes_[table]; }

  // The coefficient at the top of `bits`.
  LANEFEED_ALWAYS_INLINE int peek(int table, std::uint64_t bits) const {
    const Step& step = steps_[(table << table_bits) + (bits >> (64 - table_bits))];
    return step.advance != 0 ? step.value(bits) : long_step(table, bits).value(bits);
  }

  // Decodes until some lane has reached its limit. None has at the start.
  LANEFEED_ALWAYS_INLINE void run(const std::uint8_t* stream) {
    stream_ = stream;
    Cursor a = resume(0);
    Cursor b = resume(1);
    Cursor c = resume(2);
    Cursor d = resume(3);
    do {
      a.bits = fill(0);
      b.bits = fill(1);
      c.bits = fill(2);
      d.bits = fill(3);
#pragma GCC unroll 4
      for (int i = 0; i < round_symbols; ++i) {
        decode(0, a);
        decode(1, b);
        decode(2, c);
        decode(3, d);
      }
      settle(0, a.bits);
      settle(1, b.bits);
      settle(2, c.bits);
      settle(3, d.bits);
    } while (a.count < limit[0] && b.count < limit[1] && c.count < limit[2] && d.count < limit[3]);
    pause(0, a);
    pause(1, b);
    pause(2, c);
    pause(3, d);
  }

 private:
  static constexpr int table_bits = 10;
  // One fill of 56 bits lasts a round.
  static constexpr int longest_step = 56 / round_symbols;

  // A code and the sign bit after it decide all of this.
  struct alignas(8) Step {
    std::uint8_t bits;
    // 64 less `bits`.
    std::uint8_t rest;
    // The count becomes (count + advance) & mask. An advance of 0 says that the step is too long
    // for the table.
    std::uint8_t advance;
    std::int8_t mask;
    // Added to the step's bits, it takes the code away and extends the sign.
    std::uint32_t offset;

    LANEFEED_ALWAYS_INLINE int value(std::uint64_t word) const {
      return static_cast<int>(static_cast<std::uint32_t>(word >> rest) + offset);
    }
  };

  // A value is stored one turn late. Its address is then known early, and the loads of the other
  // lanes need not wait to see whether it is theirs.
  struct Cursor {
    std::uint64_t bits;
    std::size_t count;
    int value;
  };

  static Step make_step(const Symbol& symbol, int code, bool positive) {
    const int bits = symbol.length + symbol.size;
    // The end of a block stores a zero in its last slot.
    const bool ends = symbol.kind != Symbol::coefficient;
    return {static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(64 - bits),
            static_cast<std::uint8_t>(ends ? 64 : symbol.advance),
            static_cast<std::int8_t>(ends ? -64 : -1),
            static_cast<std::uint32_t>((positive ? 0 : 1 - (1 << symbol.size)) -
                                       (code << symbol.size))};
  }

  void fill_table(int t) {
    Step* next = steps_ + (t << table_bits);
    codes_[t].for_each(table_bits, [&](int code, const Symbol& symbol) {
      const int span = 1 << (table_bits - symbol.length);
      if (symbol.size == 0) {
        next = std::fill_n(next, span, make_step(symbol, code, true));
      } else if (span == 1 || symbol.length + symbol.size > longest_step) {
        next = std::fill_n(next, span, Step{});
      } else {
        next = std::fill_n(next, span / 2, make_step(symbol, code, false));
        next = std::fill_n(next, span / 2, make_step(symbol, code, true));
      }
    });
    std::fill(next, steps_ + ((t + 1) << table_bits), Step{});
  }

  [[gnu::noinline]] Step long_step(int table, std::uint64_t bits) const {
    const Symbol symbol = codes_[table].find(bits);
    return make_step(symbol, static_cast<int>(bits >> (64 - symbol.length)),
                     bits << symbol.length >> 63 != 0);
  }

  // The lowest bit is a marker. Steps shift it up, so it tells how many bits they took.
  LANEFEED_ALWAYS_INLINE std::uint64_t fill(int lane) const {
    return (bytes_at(stream_, bit[lane]) | 1) << bit[lane] % 8;
  }

  LANEFEED_ALWAYS_INLINE void settle(int lane, std::uint64_t bits) {
    bit[lane] = bit[lane] / 8 * 8 + __builtin_ctzll(bits);
  }

  LANEFEED_ALWAYS_INLINE Cursor resume(int lane) const {
    return {0, count[lane], blocks[lane][places_[count[lane]].slot]};
  }

  LANEFEED_ALWAYS_INLINE void pause(int lane, const Cursor& cursor) {
    count[lane] = cursor.count;
    blocks[lane][places_[cursor.count].slot] = static_cast<std::int16_t>(cursor.value);
  }

  LANEFEED_ALWAYS_INLINE static void take(const Step& step, Cursor& cursor) {
    cursor.value = step.value(cursor.bits);
    cursor.count =
        (cursor.count + step.advance) & static_cast<std::size_t>(std::ptrdiff_t{step.mask});
  }

  LANEFEED_ALWAYS_INLINE void decode(int lane, Cursor& cursor) {
    const Place& place = places_[cursor.count];
    const Step& step = steps_[place.table + (cursor.bits >> (64 - table_bits))];
    blocks[lane][place.slot] = static_cast<std::int16_t>(cursor.value);
    if (__builtin_expect(step.advance != 0, 1)) {
      take(step, cursor);
      cursor.bits <<= step.bits;
    } else {
      settle(lane, cursor.bits);
      cursor.bits = fill(lane);
      const Step slow = long_step(places_[cursor.count].table >> table_bits, cursor.bits);
      take(slow, cursor);
      bit[lane] += slow.bits;
      cursor.bits = fill(lane);
    }
  }

  const std::uint8_t* stream_ = nullptr;
  Step steps_[most_tables << table_bits] = {};
  HuffmanCode codes_[most_tables];
  int tables_built_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
