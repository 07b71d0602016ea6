// Finds where a stream's blocks end, without decoding their coefficients, at several places at
// once.
//
// A lane is a state machine with no branch for the end of a block. One look-up passes over several
// symbols, since only their lengths and runs of zeros matter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "lanefeed/codec/detail/jpeg/opaque.hpp"
#include "lanefeed/codec/detail/jpeg/scan.hpp"
#include "lanefeed/codec/detail/jpeg/skim_steps.hpp"
#include "lanefeed/codec/detail/jpeg/stream.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// The upper half is a byte of the stream, and the lowest eight bits count bits from there. Between
// them is the state. Each block of an MCU has 256 of those:
//
//   0 to 62      the block before it has met its end-of-block code
//   63 to 126    63 more than the coefficients passed
//   127          all 64 are passed
//   128 to 143   it is irregular: more are passed, or a code is
//   144 to 207   as 63 to 126, and the ones that start a long code are passed too
using Mark = std::uint64_t;

inline constexpr int block_start_state = 63;
inline constexpr int irregular_state = 128;
// Of the states that are logged, only the irregular ones have this bit.
inline constexpr Mark irregular_mark = irregular_state << SkimSteps::state_shift;

// By default, at the start of an MCU.
constexpr Mark mark_at(std::uint64_t bit, std::size_t state = block_start_state) {
  return bit / 8 << 32 | state << SkimSteps::state_shift | bit % 8;
}
constexpr std::uint64_t bit_of(Mark mark) { return (mark >> 32) * 8 + mark % 256; }

class SkimLanes {
 public:
  // As many as have their cursors in registers.
#ifdef __aarch64__
  static constexpr int lanes = 6;
#else
  static constexpr int lanes = 4;
#endif
  // Lanes are checked and refilled after each round, so a log needs this much room past its end.
  static constexpr int round_steps = 4;

  // It writes the mark at the end of each block into its log, until it reaches either limit.
  struct Lane {
    Mark mark;
    Mark* log;
    Mark mark_limit;
    const Mark* log_limit;

    bool stopped() const { return mark >= mark_limit || log >= log_limit; }
  };

  // A limit that lets a lane log every block that ends by `bit`.
  static constexpr Mark limit_after(std::uint64_t bit) { return (bit / 8 + 1) << 32; }

 private:
  // For each state: the next step's table, and what turns a block's end into the next one's start.
  // These are first in the object, where their offsets cost nothing.
  static constexpr int states = most_mcu_blocks * 256 + block_start_state;
  const std::uint16_t* tables_[states] = {};
  Mark fixes_[states] = {};
  std::size_t log_bytes_[states] = {};

 public:
  Lane lane[lanes] = {};

  SkimLanes() = default;
  SkimLanes(const SkimLanes&) = delete;
  SkimLanes& operator=(const SkimLanes&) = delete;

  void prepare(const Scan& scan, const Stream& stream) {
    stream_ = stream.data();
    scan_ = &scan;
    for (int i = 0; i < scan.coding_count; ++i) {
      if (codings_[i].assign(scan.codings[i])) steps_[i].fill(codings_[i]);
    }
    if (scan.layout() == layout_) return;
    layout_ = scan.layout();
    for (int b = 0; b < scan.mcu_blocks(); ++b) {
      const int start = 256 * b + block_start_state;
      const int next = (b + 1) % scan.mcu_blocks();
      for (int passed = 0; passed < 256; ++passed) {
        const auto set = [&](const std::uint16_t* table, int change, std::size_t log_bytes) {
          tables_[start + passed] = table;
          fixes_[start + passed] = static_cast<Mark>(change) << SkimSteps::state_shift;
          log_bytes_[start + passed] = log_bytes;
        };
        if (passed < 64) {
          set(steps_[scan.coding_of(b)].table(passed), 0, 0);
        } else if (is_inside_code(start + passed)) {
          set(steps_[scan.coding_of(b)].rest(), -SkimSteps::into_code, 0);
        } else {
          set(steps_[scan.coding_of(next)].table(0), 256 * (next - b) - passed, sizeof(Mark));
        }
      }
    }
  }

  const Coding& coding(int i) const { return codings_[i]; }

  // Skims until some lane has stopped, or met a rare symbol. None has stopped at the start, and
  // each takes at least one step.
  LANEFEED_ALWAYS_INLINE void run() {
    stuck_ = -1;
    resume(std::make_integer_sequence<int, lanes>());
    if (stuck_ >= 0) finish_turn();
  }

  // One place alone. `bit` starts an MCU, and is not past the stream's end.
  void skim_mcu(std::uint64_t bit, Mark* log, int blocks) const {
    for (Cursor cursor = {0, mark_at(bit), log}; cursor.log < log + blocks;) {
      refill(cursor);
      bool stepped = true;
      for (int i = 0; stepped && i < round_steps && cursor.log < log + blocks; ++i)
        stepped = step(cursor);
      if (!stepped) cursor.mark = step_slowly(cursor.mark);
    }
  }

 private:
  // The mark counts the bits used of `word`.
  struct Cursor {
    std::uint64_t word;
    Mark mark;
    Mark* log;
  };

  LANEFEED_ALWAYS_INLINE static std::size_t state_of(Mark mark) {
    return static_cast<std::uint32_t>(mark) >> SkimSteps::state_shift;
  }

  static bool is_inside_code(std::size_t state) {
    return state % 256 - (block_start_state + SkimSteps::into_code) < 64;
  }

  template <int... I>
  LANEFEED_ALWAYS_INLINE void resume(std::integer_sequence<int, I...> all) {
    take_turns(all, Cursor{0, lane[I].mark, lane[I].log}...);
  }

  // It calls nothing, and its cursors are no array, so that they stay in registers.
  template <int... I, class... Cursors>
  LANEFEED_ALWAYS_INLINE void take_turns(std::integer_sequence<int, I...> /*lanes*/,
                                         Cursors... cursors) {
    static_assert(round_steps == 4);
    do {
      (refill(cursors), ...);
    } while ((turn(I, cursors) && ...) && (turn(I, cursors) && ...) && (turn(I, cursors) && ...) &&
             (turn(I, cursors) && ...) &&
             ((cursors.mark < lane[I].mark_limit && cursors.log < lane[I].log_limit) && ...));
    ((lane[I].mark = cursors.mark, lane[I].log = cursors.log), ...);
  }

  LANEFEED_ALWAYS_INLINE bool turn(int i, Cursor& cursor) {
    if (__builtin_expect(step(cursor), 1)) return true;
    stuck_ = i;
    return false;
  }

  LANEFEED_ALWAYS_INLINE void refill(Cursor& cursor) const {
    const Mark whole_bytes = cursor.mark & 56;
    cursor.mark += (whole_bytes << 29) - whole_bytes;
    cursor.word = bytes_at(stream_ + (cursor.mark >> 32), 0);
  }

  // A block's end is logged by the step after it. False if the step overflows, and has only logged.
  LANEFEED_ALWAYS_INLINE bool step(Cursor& cursor) const {
    std::size_t state = state_of(cursor.mark);
    const std::uint64_t index = cursor.word << cursor.mark % 64 >> (64 - SkimSteps::table_bits);
    // The next step overwrites this, unless the block has ended.
    *cursor.log = cursor.mark;
    cursor.log =
        reinterpret_cast<Mark*>(reinterpret_cast<char*>(cursor.log) + element(log_bytes_, state));
    const Mark added = element(tables_, state)[index];
    cursor.mark += element(fixes_, state);
    cursor.mark = opaque(cursor.mark) + added;
    if (__builtin_expect((opaque(cursor.mark) & SkimSteps::overflow) == 0, 1)) return true;
    cursor.mark -= added + element(fixes_, state);
    return false;
  }

  // The lanes after the stuck one get their step too. Otherwise, with a table whose every symbol is
  // rare, the lanes before them could take turns at being stuck for ever.
  [[gnu::noinline]] void finish_turn() {
    lane[stuck_].mark = step_slowly(lane[stuck_].mark);
    for (int i = stuck_ + 1; i < lanes; ++i) {
      Cursor cursor = {0, lane[i].mark, lane[i].log};
      refill(cursor);
      const bool stepped = step(cursor);
      lane[i].mark = stepped ? cursor.mark : step_slowly(cursor.mark);
      lane[i].log = cursor.log;
    }
  }

  // One symbol of any kind, in place of a step that has overflowed.
  [[gnu::noinline]] Mark step_slowly(Mark mark) const {
    std::size_t state = state_of(mark + fixes_[state_of(mark)]);
    const Coding& coding = codings_[scan_->coding_of(static_cast<int>(state / 256))];
    std::uint64_t bit = bit_of(mark);
    if (is_inside_code(state_of(mark))) bit -= SkimSteps::leading_ones(coding.ac);
    const HuffmanCode& codes = state % 256 == block_start_state ? coding.dc : coding.ac;
    const Symbol symbol = codes.find(bits_at(stream_, bit));
    if (symbol.kind == Symbol::irregular) state = state / 256 * 256 + irregular_state;
    return mark_at(bit, state) + SkimSteps::step_of(symbol);
  }

  int stuck_ = 0;
  const std::uint8_t* stream_ = nullptr;
  const Scan* scan_ = nullptr;
  SkimSteps steps_[most_components];
  Coding codings_[most_components];
  // What the states are laid out for.
  int layout_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
