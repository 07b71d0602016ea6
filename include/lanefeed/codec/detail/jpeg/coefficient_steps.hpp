// The tables by which CoefficientLanes decodes one or two symbols in a step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/detail/jpeg/huffman_code.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// A step ends with any symbol whose code and sign bit are within the table's bits. Its value is cut
// out of the stream. Before it may come a lead: a small coefficient with no zeros before it, whose
// value is in the table. A longer code takes two steps.
//
// A step moves a lane's mark, which counts the coefficients passed, above two flags, above six bits
// for the bits used. A step's fields overlap, so that each takes one instruction to use:
//
//   byte     0       1       2       3       4       5       6       7
//            |- to subtract ---------|               |- lead |- value's offset
//                            |- to keep -------------|
//
// Its lowest six bits are then also the shift that brings its bits down from the top of a word.
class CoefficientStep {
 public:
  // Of a mark or a value. Only on x86 do narrow ones save instructions.
#ifdef __x86_64__
  using Register = std::uint32_t;
#else
  using Register = std::uint64_t;
#endif

  // The step that sets this flag is too long for the table, or for the bits at hand.
  static constexpr std::uint32_t overflow = 64;
  // This one says that the first bits of a code are passed.
  static constexpr std::uint32_t inside_code = 128;

  CoefficientStep() = default;

  static CoefficientStep too_long() { return make(overflow, 0xFF, 0); }

  // The end of a block rounds the count up to the next one, and so stores a zero in its last slot.
  static CoefficientStep of(const Symbol& symbol, int offset) {
    const bool ends = symbol.kind != Symbol::coefficient;
    return make(symbol.bits() + 256 * (ends ? 64 : symbol.advance), ends ? 0xC0 : 0xFF, offset);
  }

  // Passes the ones that a code starts with. Its value is zero.
  static CoefficientStep into_code(int ones) {
    return make(ones + inside_code, 0xFF, 1 - (1 << ones));
  }

  // This step, for the rest of such a code.
  CoefficientStep out_of_code() const { return CoefficientStep(word() + inside_code); }

  // This step, after a lead that is coded by `count` bits.
  CoefficientStep after(std::uint64_t bits, int count, int lead) const {
    // An end of block gets as far without the lead's coefficient.
    const std::uint64_t passed = word() >> 16 & 256;
    return CoefficientStep(word() + (std::uint64_t{static_cast<std::uint8_t>(lead)} << 40) - count -
                           passed - (bits << 48 << -word() % 64));
  }

  LANEFEED_ALWAYS_INLINE bool is_too_long() const { return subtracted() % 64 == 0; }
  LANEFEED_ALWAYS_INLINE Register kept() const { return field<Register>(2); }
  LANEFEED_ALWAYS_INLINE std::int64_t lead() const { return field<std::int8_t>(5); }
  // Only the lower 16 bits of these two count. `bits` starts with the step's.
  LANEFEED_ALWAYS_INLINE Register offset() const { return field<Register>(6); }
  LANEFEED_ALWAYS_INLINE Register value(std::uint64_t bits) const {
    return static_cast<Register>(bits >> subtracted() % 64) + offset();
  }

  // On x86 a load is a free part of another instruction, so fields are read from memory. On Arm a
  // shift is, so they are cut from a register, which leaves only three bytes of a mark meaningful.
  // A mark's place is twice its count, and one more inside a code.
#ifdef __x86_64__
  LANEFEED_ALWAYS_INLINE Register subtracted() const { return field<std::int16_t>(0); }
  LANEFEED_ALWAYS_INLINE static std::size_t place_of(Register mark) { return mark >> 7; }

 private:
  // The offset is stored first, so that it can be read as 32 bits.
  explicit CoefficientStep(std::uint64_t word) : stored_(word << 16 | word >> 48) {}
  std::uint64_t word() const { return stored_ >> 16 | stored_ << 48; }

  template <class Field>
  LANEFEED_ALWAYS_INLINE Field field(int byte) const {
    Field value;
    std::memcpy(&value, reinterpret_cast<const char*>(&stored_) + (byte + 2) % 8, sizeof value);
    return value;
  }
#else
  LANEFEED_ALWAYS_INLINE Register subtracted() const { return stored_; }
  LANEFEED_ALWAYS_INLINE static std::size_t place_of(Register mark) { return mark >> 7 & 0xFFFF; }

 private:
  explicit CoefficientStep(std::uint64_t word) : stored_(word) {}
  std::uint64_t word() const { return stored_; }

  template <class Field>
  LANEFEED_ALWAYS_INLINE Field field(int byte) const {
    if constexpr (sizeof(Field) == 1)
      return static_cast<Field>(static_cast<std::int64_t>(stored_ << (56 - 8 * byte)) >> 56);
    return static_cast<Field>(stored_ >> 8 * byte);
  }
#endif

  static CoefficientStep make(std::uint32_t added, std::uint64_t kept, int offset) {
    return CoefficientStep((-added & 0xFFFFFF) | (0xFF00 | kept) << 24 |
                           static_cast<std::uint64_t>(offset) << 48);
  }

  std::uint64_t stored_ = 0;
};

// One table among all of a decoder's steps. Its start is such that its lowest six bits are also the
// shift that makes an index from the top of a word.
struct StepTable {
  int start;
  int bits;

  static constexpr StepTable after(int end, int bits) {
    return {(end + 63) / 64 * 64 + 64 - bits, bits};
  }
  constexpr int end() const { return start + (1 << bits); }
};

// The tables of one coding. Together they should fit the first-level cache, so only the one that is
// used most is large.
struct CoefficientSteps {
  // For a block's DC value, for its last coefficient, for the others, and for the rest of a long
  // AC code. Nearly all of those start with the same run of ones.
  static constexpr StepTable first = StepTable::after(0, 8);
  static constexpr StepTable last = StepTable::after(first.end(), 7);
  static constexpr StepTable middle = StepTable::after(last.end(), 10);
  static constexpr StepTable rest = StepTable::after(middle.end(), 9);
  static constexpr int size = (rest.end() + 64) / 64 * 64;

  // The ones that a step passes before it turns to `rest`.
  static int leading_ones(const HuffmanCode& ac) { return ac.ones_before_longer(middle.bits - 1); }

  // AC values of more than `largest_size` bits count as too long.
  static void fill(const Coding& coding, int largest_size, CoefficientStep* steps) {
    CoefficientStep* const singles = steps + middle.start;
    fill_singles(coding.dc, first.bits, 11, steps + first.start);
    fill_singles(coding.ac, last.bits, largest_size, steps + last.start);
    fill_singles(coding.ac, middle.bits, largest_size, singles);
    // A lead leaves room for two bits fewer, at most.
    CoefficientStep seconds[1 << (middle.bits - 2)];
    for (int i = 0; i < 1 << (middle.bits - 2); ++i) seconds[i] = singles[4 * i];
    add_leads(coding.dc, 7, coding.ac, seconds, first.bits, steps + first.start);
    add_leads(coding.ac, std::min(largest_size, 7), coding.ac, seconds, middle.bits, singles);

    const int ones = leading_ones(coding.ac);
    if (ones == 0) return;
    std::fill(singles + (coding.ac.end_of(middle.bits - 1) >> (16 - middle.bits)),
              steps + middle.end(), CoefficientStep::into_code(ones));
    fill_singles(coding.ac, rest.bits, largest_size, steps + rest.start, ones);
  }

  // A table of `bits` bits, whose steps have no leads. With `ones`, it is for what follows those.
  static void fill_singles(const HuffmanCode& codes, int bits, int largest_size,
                           CoefficientStep* table, int ones = 0) {
    CoefficientStep* next = table;
    codes.for_each_after(ones, bits, [&](int code, const Symbol& symbol) {
      const int span = 1 << (bits - symbol.length);
      const auto step = [&](bool positive) {
        const CoefficientStep whole = CoefficientStep::of(symbol, symbol.offset(code, positive));
        return ones > 0 ? whole.out_of_code() : whole;
      };
      if (symbol.size > 0 && (span == 1 || symbol.size > largest_size)) {
        next = std::fill_n(next, span, CoefficientStep::too_long());
      } else {
        next = std::fill_n(next, span / 2, step(false));
        next = std::fill_n(next, span - span / 2, step(true));
      }
    });
    std::fill(next, table + (1 << bits), CoefficientStep::too_long());
  }

 private:
  static void add_leads(const HuffmanCode& leads, int largest_size, const HuffmanCode& ac,
                        const CoefficientStep* seconds, int table_bits, CoefficientStep* table) {
    leads.for_each(table_bits - 2, [&](int code, const Symbol& symbol) {
      const int used = symbol.bits();
      const int left = table_bits - used;
      const int spread = middle.bits - 2 - left;
      if (symbol.advance != 1 || symbol.size > largest_size || left < 2 || spread < 0) return;
      // Short codes come first, so these leave room for their sign bit.
      const int fitting = ac.end_of(left - 1) >> (16 - left);
      for (int i = 0; i < fitting; ++i) {
        const CoefficientStep second = seconds[i << spread];
        if (second.is_too_long()) continue;
        for (int raw = 0; raw < 1 << symbol.size; ++raw) {
          const int bits = code << symbol.size | raw;
          const int lead = raw + symbol.offset(0, raw >= (1 << symbol.size) / 2);
          table[bits << left | i] = second.after(bits, used, lead);
        }
      }
    });
  }
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
