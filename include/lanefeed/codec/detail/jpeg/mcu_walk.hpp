// Follows a stream's true MCUs from the top, adds up their DC values, and notes a checkpoint at
// each. Where its blocks end, it learns from the logs of SkimLanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/coefficient_steps.hpp"
#include "lanefeed/codec/detail/jpeg/skim_lanes.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

class McuWalk {
 public:
  // `skimmer` is prepared for the scan, and `checkpoints` has room for one at every MCU.
  void start(const Scan& scan, const Stream& stream, const SkimLanes& skimmer,
             std::uint64_t* checkpoints) {
    scan_ = &scan;
    stream_ = stream.data();
    skimmer_ = &skimmer;
    next_checkpoint_ = checkpoints;
    for (int i = 0; i < scan.coding_count; ++i) {
      CoefficientSteps::fill_singles(skimmer.coding(i).dc, dc_bits, 11, dc_steps_[i]);
    }
    find_blank_mcu();
  }

  void restart(std::uint64_t bit) { here_ = {bit, {}}; }

  // Where the next MCU starts.
  std::uint64_t bit() const { return here_.bit; }

  // `ends` has the marks of the next `count` MCUs' blocks. False if one is irregular.
  bool pass_logged(const Mark* ends, int count) {
    if (scan_->components == 1) return pass<1, false>(ends, count);
    if (scan_->luma_blocks() == 1) return pass<1, true>(ends, count);
    return scan_->luma_blocks() == 2 ? pass<2, true>(ends, count) : pass<4, true>(ends, count);
  }

  // Passes from one to `most` MCUs that no lane has logged, and gives their number: 0 if one is
  // irregular, or starts at `end` or later.
  //
  // A blank area is one short pattern over and over, in which a lane that starts out of step may
  // stay so. That pattern is therefore passed without any skimming.
  int pass_unlogged(int most, std::uint64_t end) {
    if (here_.bit >= end || !here_.fits()) return 0;
    int count = 0;
    std::uint64_t bit = here_.bit;
    const std::uint64_t predictors = here_.pack() - bit;
    const Pattern blank = blank_;
    for (; count < most && bit < end && blank.starts(bits_at(stream_, bit)); bit += blank.count) {
      next_checkpoint_[count++] = predictors + bit;
    }
    next_checkpoint_ += count;
    here_.bit = bit;
    if (count > 0) return count;

    Mark ends[most_mcu_blocks];
    skimmer_->skim_mcu(bit, ends, scan_->mcu_blocks());
    return pass_logged(ends, 1) ? 1 : 0;
  }

 private:
  static constexpr int dc_bits = 9;

  struct Pattern {
    std::uint64_t bits;
    int count;

    bool starts(std::uint64_t word) const { return word >> (64 - count) == bits; }
  };

  // An MCU whose DC differences are zero, and which has no other coefficients.
  void find_blank_mcu() {
    Pattern blank = {0, 0};
    int symbols = 0;
    const auto append = [&](const HuffmanCode& codes) {
      bool found = false;
      codes.for_each(9, [&](int code, const Symbol& symbol) {
        if (found || symbol.size > 0 || symbol.advance > 1 || symbol.kind == Symbol::irregular) {
          return;
        }
        blank = {blank.bits << symbol.length | code, blank.count + symbol.length};
        found = true;
        ++symbols;
      });
    };
    for (int b = 0; b < scan_->mcu_blocks(); ++b) {
      append(skimmer_->coding(scan_->coding_of(b)).dc);
      append(skimmer_->coding(scan_->coding_of(b)).ac);
    }
    constexpr Pattern never = {2, 1};
    blank_ = symbols == 2 * scan_->mcu_blocks() && blank.count <= 57 ? blank : never;
  }

  // A block's DC difference, in the lower 16 bits.
  LANEFEED_ALWAYS_INLINE unsigned difference_at(std::uint64_t bit, int coding) const {
    const std::uint64_t bits = bits_at(stream_, bit);
    const CoefficientStep& step = dc_steps_[coding][bits >> (64 - dc_bits)];
    if (__builtin_expect(step.is_too_long(), 0)) return long_difference(coding, bits);
    return static_cast<unsigned>(step.value(bits));
  }

  template <int LumaBlocks, bool Colour>
  bool pass(const Mark* ends, int count) {
    std::uint64_t bit = here_.bit;
    // With 1024 added, in 16 bits.
    std::uint16_t dc[3];
    for (int c = 0; c < 3; ++c) dc[c] = static_cast<std::uint16_t>(here_.dc[c] + 1024);
    const int codings[3] = {0, scan_->coding[1], scan_->coding[2]};
    Mark marks = 0;
    unsigned predictors = 0;
    for (std::uint64_t *next = next_checkpoint_, *end = next + count; next != end; ++next) {
      predictors |= dc[0] | dc[1] | dc[2];
      *next = Checkpoint::pack(bit, dc[0], dc[1], dc[2]);
#pragma GCC unroll 6
      for (int b = 0; b < LumaBlocks + (Colour ? 2 : 0); ++b) {
        const int c = b < LumaBlocks ? 0 : b - LumaBlocks + 1;
        dc[c] = static_cast<std::uint16_t>(dc[c] + difference_at(bit, codings[c]));
        marks |= *ends;
        bit = bit_of(*ends++);
      }
    }
    next_checkpoint_ += count;
    here_ = {bit, {dc[0] - 1024, dc[1] - 1024, dc[2] - 1024}};
    return (marks & irregular_mark) == 0 && predictors < 2048;
  }

  [[gnu::noinline]] unsigned long_difference(int coding, std::uint64_t bits) const {
    return static_cast<unsigned>(skimmer_->coding(coding).dc.find(bits).value(bits));
  }

  CoefficientStep dc_steps_[most_components][1 << dc_bits];
  Pattern blank_ = {};
  const Scan* scan_ = nullptr;
  const std::uint8_t* stream_ = nullptr;
  const SkimLanes* skimmer_ = nullptr;
  Checkpoint here_;
  std::uint64_t* next_checkpoint_ = nullptr;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
