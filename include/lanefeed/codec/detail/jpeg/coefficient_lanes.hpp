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
#include <utility>

#include "lanefeed/codec/detail/jpeg/coefficient_steps.hpp"
#include "lanefeed/codec/detail/jpeg/opaque.hpp"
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

// libjpeg-turbo's C, AVX2 and NEON code overflow in different ways, but agree on a block whose
// dequantized coefficients are from -16384 to 16383, and whose samples, before 128 is added, are
// from -512 to 511. Any other is irregular.
inline constexpr int product_limit = 16384;

// It checks nothing: a survey has done that. Any bits give some coefficients, inside the buffers.
class CoefficientLanes {
 public:
  static constexpr int lanes = 4;
  // The most that a lane decodes before it is emptied: whole MCUs of 1, 3, 4 or 6 blocks.
  static constexpr int chunk_blocks = 72;
  // Lanes are checked and refilled after each round, and each step of a round may end a block.
  static constexpr int round_steps = 4;
  static constexpr int buffer_blocks = chunk_blocks + round_steps;
  // A code of 16 bits, and a value of 11.
  static constexpr int longest_step = 27;
  static_assert(buffer_blocks * 64 * longest_step / 8 + 64 < Stream::overrun_bytes);

 private:
  using Step = CoefficientStep;
  using Steps = CoefficientSteps;
  using Register = Step::Register;

  // The next step's table, and the slot of the last step's value. Two places on is the slot of the
  // next step's lead. A step that has none stores a zero there.
  struct Place {
    std::uint16_t table;
    std::uint16_t slot;
  };
  // Two for each count: between codes, and inside one. First in the object, or GCC spends a
  // register for each lane on its offset.
  Place places_[2 * (buffer_blocks * 64 + 2)] = {};

 public:
  // For each lane: its place in the stream, the coefficients passed, and where `run` stops.
  std::uint64_t bit[lanes] = {};
  std::size_t count[lanes] = {};
  std::size_t limit[lanes] = {};
  // Set at any AC value that might reach `product_limit`, once it is dequantized.
  bool met_large_value = false;
  // Zeroed by the caller. DC values are differences.
  alignas(64) std::int16_t blocks[lanes][buffer_blocks * 64] = {};

  // `slots` says where the IDCT wants each of a block's coefficients, given row by row.
  void prepare(const Scan& scan, const std::uint8_t* slots) {
    met_large_value = false;
    int quantizer = 1;
    for (int c = 0; c < scan.components; ++c) {
      for (int i = 1; i < 64; ++i) quantizer = std::max<int>(quantizer, scan.quantizers[c][i]);
    }
    int size = 10;
    while (((1 << size) - 1) * quantizer >= product_limit) --size;
    for (int i = 0; i < scan.coding_count; ++i) {
      if (!codings_[i].assign(scan.codings[i]) && small_sizes_[i] == size) continue;
      small_sizes_[i] = size;
      Steps::fill(codings_[i], size, steps_ + i * Steps::size);
    }
    lay_out(scan, slots);
  }

  // Decodes until some lane has reached its limit, or met a rare symbol. None is at its limit at
  // the start.
  LANEFEED_ALWAYS_INLINE void run(const std::uint8_t* stream) {
    stuck_ = -1;
    stream_ = stream;
    take_turns(std::make_integer_sequence<int, lanes>(), stream, resume(0, stream),
               resume(1, stream), resume(2, stream), resume(3, stream));
    if (stuck_ >= 0) decode_slowly(stuck_, stream);
  }

 private:
  // After a step has overflowed, the loop either calls out or ends. Compilers keep more of it in
  // registers with the call on x86, and without it on Arm.
#ifdef __x86_64__
  static constexpr bool recovers_in_loop = true;
#else
  static constexpr bool recovers_in_loop = false;
#endif

  // The mark counts the bits used of `word`. A value is stored one turn late. Its address is then
  // known early, and the loads of the other lanes need not wait to see whether it is theirs.
  struct Cursor {
    std::uint64_t word;
    Register mark;
    Register value;
  };

  void lay_out(const Scan& scan, const std::uint8_t* slots) {
    if (slots == slots_ && scan.layout() == layout_) return;
    slots_ = slots;
    layout_ = scan.layout();
    constexpr Zigzag zigzag;
    for (int b = 0; b < buffer_blocks; ++b) {
      const int tables = scan.coding_of(b % scan.mcu_blocks()) * Steps::size;
      for (int k = 0; k < 64; ++k) {
        const StepTable table = k == 0 ? Steps::first : k < 63 ? Steps::middle : Steps::last;
        Place* const places = places_ + 2 * (64 * b + k);
        places[0].table = static_cast<std::uint16_t>(tables + table.start);
        places[1].table = static_cast<std::uint16_t>(tables + Steps::rest.start);
        places[1].slot = places[2].slot =
            static_cast<std::uint16_t>(64 * b + slots[zigzag.places[k]]);
      }
    }
  }

  LANEFEED_ALWAYS_INLINE Cursor resume(int lane, const std::uint8_t* stream) {
    next_[lane] = stream + bit[lane] / 8;
    return {0, static_cast<Register>(count[lane] << 8 | bit[lane] % 8),
            static_cast<Register>(blocks[lane][places_[2 * count[lane]].slot])};
  }

  LANEFEED_ALWAYS_INLINE void pause(int lane, Cursor cursor, const std::uint8_t* stream) {
    // Or the loop would keep parts of this ready at each of its exits.
    opaque(cursor.mark);
    opaque(cursor.value);
    const std::size_t place = Step::place_of(cursor.mark);
    blocks[lane][places_[place].slot] = static_cast<std::int16_t>(cursor.value);
    // A code that is half passed is left for the next run.
    count[lane] = place / 2;
    bit[lane] = static_cast<std::uint64_t>(next_[lane] - stream) * 8 + cursor.mark % 64;
    if (place % 2 != 0) bit[lane] -= Steps::leading_ones(codings_[coding_at(place)].ac);
  }

  std::size_t coding_at(std::size_t place) const { return places_[place].table / Steps::size; }

  LANEFEED_ALWAYS_INLINE void refill(int lane, Cursor& cursor) {
    next_[lane] += cursor.mark >> 3 & 7;
    cursor.mark &= ~Register{56};
    opaque(cursor.mark);
    cursor.word = bytes_at(next_[lane], 0);
  }

  // Its cursors are no array, so that they stay in registers.
  template <int... Lane, class... Cursors>
  LANEFEED_ALWAYS_INLINE void take_turns(std::integer_sequence<int, Lane...> /*lanes*/,
                                         const std::uint8_t* stream, Cursors... cursors) {
    static_assert(round_steps == 4);
    do {
      (refill(Lane, cursors), ...);
    } while ((decode(Lane, cursors) && ...) && (decode(Lane, cursors) && ...) &&
             (decode(Lane, cursors) && ...) && (decode(Lane, cursors) && ...) &&
             ((Step::place_of(cursors.mark) / 2 < limit[Lane]) && ...));
    (pause(Lane, cursors, stream), ...);
  }

  // False if the lane is stuck. A step that overflows has stored only a lead, which may be wrong.
  LANEFEED_ALWAYS_INLINE bool decode(int lane, Cursor& cursor) {
    std::size_t place = Step::place_of(cursor.mark);
    const std::uint64_t bits = cursor.word << cursor.mark % 64;
    std::size_t table = place_at(place, 0).table;
    opaque(table);
    std::size_t index = table + (bits >> table % 64);
    std::size_t slot = place_at(place, 0).slot;
    element(blocks[lane], slot) = static_cast<std::int16_t>(cursor.value);
#ifdef __x86_64__
    const auto step = [&]() -> const Step& { return element(steps_, index); };
#else
    const auto step = [loaded = element(steps_, index)] { return loaded; };
#endif
    std::int64_t lead = step().lead();
    slot = place_at(place, 2).slot;
    element(blocks[lane], slot) = static_cast<std::int16_t>(opaque(lead));
    Register subtracted = step().subtracted();
#ifdef __x86_64__
    opaque(subtracted);
#endif
    cursor.mark -= subtracted;
    if (__builtin_expect((opaque(cursor.mark) & Step::overflow) != 0, 0)) {
      if constexpr (recovers_in_loop) {
        cursor = recover(lane, cursor.mark, subtracted);
      } else {
        cursor.mark += subtracted;
        stuck_ = lane;
      }
      return recovers_in_loop;
    }
    cursor.mark &= step().kept();
    cursor.value = static_cast<Register>(bits >> subtracted % 64) + step().offset();
    opaque(cursor.value);
    return true;
  }

  LANEFEED_ALWAYS_INLINE const Place& place_at(std::size_t& place, int ahead) const {
#ifdef __x86_64__
    return (places_ + ahead)[opaque(place)];
#else
    const Place* address = places_ + place;
    return opaque(address)[ahead];
#endif
  }

  // The cursor after one symbol of any kind. The last value is stored already.
  [[gnu::noinline]] Cursor recover(int lane, Register mark, Register subtracted) {
    mark += subtracted;
    const auto value = static_cast<Register>(blocks[lane][places_[Step::place_of(mark)].slot]);
    pause(lane, {0, mark, value}, stream_);
    decode_slowly(lane, stream_);
    Cursor cursor = resume(lane, stream_);
    refill(lane, cursor);
    return cursor;
  }

  // One symbol of any kind.
  [[gnu::noinline]] void decode_slowly(int lane, const std::uint8_t* stream) {
    const std::size_t i = coding_at(2 * count[lane]);
    const bool dc = count[lane] % 64 == 0;
    const std::uint64_t bits = bits_at(stream, bit[lane]);
    const Symbol symbol = (dc ? codings_[i].dc : codings_[i].ac).find(bits);
    met_large_value |= !dc && symbol.size > small_sizes_[i];
    const auto last_slot = [&](std::size_t passed) -> std::int16_t& {
      return blocks[lane][places_[2 * passed].slot];
    };
    last_slot(count[lane] + 1) = 0;  // the failed step's lead
    bit[lane] += symbol.bits();
    count[lane] += symbol.kind == Symbol::coefficient ? symbol.advance : 64 - count[lane] % 64;
    last_slot(count[lane]) = static_cast<std::int16_t>(symbol.value(bits));
  }

  int stuck_ = 0;
  const std::uint8_t* stream_ = nullptr;
  // Where each lane's word starts.
  const std::uint8_t* next_[lanes] = {};
  Step steps_[most_components * Steps::size] = {};
  Coding codings_[most_components];
  // The most bits that a value may have, and be sure not to be large.
  int small_sizes_[most_components] = {};
  // What `places_` is laid out for.
  const std::uint8_t* slots_ = nullptr;
  int layout_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
