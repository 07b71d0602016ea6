// Finds where a stream's blocks end, without decoding their coefficients, at four places at once.
//
// A lane is a state machine with no branch for the end of a block. One look-up passes over up to
// three symbols, since only their lengths and runs of zeros matter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/coefficient_lanes.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// A bit position, above three bits for the block within its MCU, above eight for the coefficients
// passed. To those the end-of-block code adds 128, and an irregular code 192.
using Mark = std::uint64_t;

inline constexpr int mark_state_bits = 11;
constexpr Mark mark_at(std::uint64_t bit) { return bit << mark_state_bits; }
constexpr std::uint64_t bit_of(Mark mark) { return mark >> mark_state_bits; }
// 1 or 0, without a branch.
constexpr unsigned ends_regularly(Mark mark) {
  return static_cast<unsigned>((mark & 255) == 64) | static_cast<unsigned>((mark & 192) == 128);
}

class SkimLanes {
 public:
  static constexpr int lanes = 4;
  // Lanes are checked after each round, so a log needs this much room past its end.
  static constexpr int round_steps = 3;

  // It writes the mark at the end of each block into its log, until it reaches either limit.
  struct Lane {
    Mark mark;
    Mark* log;
    Mark mark_limit;
    const Mark* log_limit;

    bool stopped() const { return mark >= mark_limit || log >= log_limit; }
  };

  Lane lane[lanes] = {};

  void prepare(const Scan& scan, const CoefficientLanes& codes, const Stream& stream) {
    stream_ = stream.data();
    for (int t = 0; t < scan.table_count; ++t) {
      if (t < tables_built_ && codes_[t].spec() == scan.tables[t]) continue;
      codes_[t] = codes.code(t);
      fill_tables(t);
    }
    tables_built_ = std::max(tables_built_, scan.table_count);

    const auto table = [](int t) { return static_cast<std::uint16_t>(t << table_bits); };
    for (int b = 0; b < scan.mcu_blocks(); ++b) {
      const int c = scan.component_of(b);
      const int next = (b + 1) % scan.mcu_blocks();
      State* const states = states_ + 256 * b;
      states[0] = {0, table(2 * scan.dc_table[c]), 0};
      // Near a block's end, what follows a symbol may belong to the next block.
      std::fill(states + 1, states + 64 - longest_lead,
                State{0, table(2 * scan.ac_table[c] + 1), 0});
      std::fill(states + 64 - longest_lead, states + 64, State{0, table(2 * scan.ac_table[c]), 0});
      const std::uint16_t dc = table(2 * scan.dc_table[scan.component_of(next)]);
      for (int passed = 64; passed < 256; ++passed) {
        states[passed] = {static_cast<std::int16_t>(256 * (next - b) - passed), dc, sizeof(Mark)};
      }
    }
  }

  // Skims until some lane has stopped. None has at the start.
  LANEFEED_ALWAYS_INLINE void run() {
    Cursor a = load(lane[0].mark, lane[0].log);
    Cursor b = load(lane[1].mark, lane[1].log);
    Cursor c = load(lane[2].mark, lane[2].log);
    Cursor d = load(lane[3].mark, lane[3].log);
    do {
      fill(a);
      fill(b);
      fill(c);
      fill(d);
#pragma GCC unroll 4
      for (int i = 0; i < round_steps; ++i) {
        step(a);
        step(b);
        step(c);
        step(d);
      }
    } while (within(a, lane[0]) && within(b, lane[1]) && within(c, lane[2]) && within(d, lane[3]));
    store(a, lane[0]);
    store(b, lane[1]);
    store(c, lane[2]);
    store(d, lane[3]);
  }

  // One place alone. `bit` starts an MCU, and is not past the stream's end.
  void skim_mcu(std::uint64_t bit, Mark* log, int blocks) const {
    for (Cursor cursor = load(mark_at(bit), log); cursor.log < log + blocks; step(cursor)) {
      fill(cursor);
    }
  }

 private:
  static constexpr int table_bits = 11;
  // The most coefficients that a step passes before its last symbol.
  static constexpr int longest_lead = 12;
  // A step's last code ends within the table's bits, and at most 11 bits follow it.
  static_assert((round_steps - 1) * (table_bits + 11) + table_bits <= 57);

  // What the low bits of a mark call for. `fix` turns a block's end into the next one's start.
  struct alignas(8) State {
    std::int16_t fix;
    std::uint16_t table;
    std::uint16_t log_bytes;
  };

  struct Cursor {
    Mark mark;
    Mark* log;
    std::size_t table;
    std::uint64_t bits;
  };

  // What a symbol adds to a mark.
  static unsigned increment(const Symbol& symbol) {
    const int advance = symbol.kind == Symbol::coefficient    ? symbol.advance
                        : symbol.kind == Symbol::end_of_block ? 128
                                                              : 192;
    return static_cast<unsigned>(mark_at(symbol.length + symbol.size)) + advance;
  }

  // Table 2t has one symbol in each step, and table 2t + 1 as many as fit. A step of 0 is a code
  // that is too long for them.
  void fill_tables(int t) {
    constexpr unsigned size = 1 << table_bits;
    std::uint16_t* const single = steps_ + 2 * t * size;
    std::uint8_t lengths[size];
    unsigned filled = 0;
    codes_[t].for_each(table_bits, [&](int /*code*/, const Symbol& symbol) {
      const unsigned span = size >> symbol.length;
      std::fill_n(single + filled, span, static_cast<std::uint16_t>(increment(symbol)));
      std::fill_n(lengths + filled, span, static_cast<std::uint8_t>(symbol.length));
      filled += span;
    });
    std::fill(single + filled, single + size, std::uint16_t{0});
    std::fill(lengths + filled, lengths + size, std::uint8_t{16});
    if (codes_[t].spec().dc) return;

    for (unsigned bits = 0; bits < size; ++bits) {
      unsigned sum = single[bits];
      for (int more = 0; more < 2; ++more) {
        const unsigned used = sum >> mark_state_bits;
        const unsigned next = (bits << used) % size;
        const unsigned fits = static_cast<unsigned>(used + lengths[next] <= table_bits) &
                              static_cast<unsigned>(sum % 256 <= longest_lead);
        sum += single[next] * fits;
      }
      single[size + bits] = static_cast<std::uint16_t>(sum);
    }
  }

  LANEFEED_ALWAYS_INLINE const State& state(Mark mark) const { return states_[mark % mark_at(1)]; }

  LANEFEED_ALWAYS_INLINE Cursor load(Mark mark, Mark* log) const {
    return {mark, log, state(mark).table, 0};
  }

  LANEFEED_ALWAYS_INLINE static void store(const Cursor& cursor, Lane& to) {
    to.mark = cursor.mark;
    to.log = cursor.log;
  }

  LANEFEED_ALWAYS_INLINE static bool within(const Cursor& cursor, const Lane& limits) {
    return cursor.mark < limits.mark_limit && cursor.log < limits.log_limit;
  }

  LANEFEED_ALWAYS_INLINE void fill(Cursor& cursor) const {
    cursor.bits = bits_at(stream_, bit_of(cursor.mark));
  }

  LANEFEED_ALWAYS_INLINE void step(Cursor& cursor) const {
    const std::uint64_t added = steps_[cursor.table + (cursor.bits >> (64 - table_bits))];
    if (__builtin_expect(added != 0, 1)) {
      cursor.mark += added;
      cursor.bits <<= bit_of(added);
    } else {
      cursor.mark = long_step(cursor.mark);
      fill(cursor);
    }
    // The next step overwrites this, unless the block has ended.
    *cursor.log = cursor.mark;
    const State& now = state(cursor.mark);
    cursor.log = reinterpret_cast<Mark*>(reinterpret_cast<char*>(cursor.log) + now.log_bytes);
    cursor.mark += static_cast<Mark>(std::int64_t{now.fix});
    cursor.table = now.table;
  }

  [[gnu::noinline]] Mark long_step(Mark mark) const {
    const HuffmanCode& code = codes_[state(mark).table >> (table_bits + 1)];
    return mark + increment(code.find(bits_at(stream_, bit_of(mark))));
  }

  const std::uint8_t* stream_ = nullptr;
  State states_[most_mcu_blocks * 256] = {};
  std::uint16_t steps_[2 * most_tables << table_bits] = {};
  HuffmanCode codes_[most_tables];
  int tables_built_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
