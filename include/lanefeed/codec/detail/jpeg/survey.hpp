// The first pass over a stream: checks every symbol, and notes the checkpoints.
//
// To keep four lanes busy, each skims a quarter of the stream. Restart markers say where those
// start. Without them a lane guesses that an MCU starts where its quarter does. It is wrong, but a
// Huffman decoder soon falls into step. A walk from the top then follows the true MCUs: it skims
// them itself until it meets one that a lane has logged, and from there on trusts that log.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/block_kernels.hpp"
#include "lanefeed/core/detail/buffer.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

class Survey {
 public:
  // `codes` is prepared for the scan. Fills `checkpoints`, or returns false for an irregular
  // stream.
  bool run(const Scan& scan, const Stream& stream, const CoefficientLanes& codes,
           const BlockKernels& kernels, int spacing, std::uint64_t* checkpoints) {
    scan_ = &scan;
    stream_ = &stream;
    codes_ = &codes;
    blocks_ = scan.mcu_blocks();
    spacing_ = spacing;
    next_checkpoint_ = checkpoints;
    until_checkpoint_ = 0;
    skimmer_.prepare(scan, codes, stream);

    // Too few restart intervals would leave lanes idle, so each is then skimmed in quarters.
    if (scan.intervals() >= lanes) return by_intervals(kernels);
    for (int interval = 0; interval < scan.intervals(); ++interval) {
      if (!by_quarters(kernels, interval)) return false;
    }
    return true;
  }

  std::size_t scratch_bytes() const { return logs_.bytes(); }

 private:
  using Lane = SkimLanes::Lane;
  static constexpr int lanes = SkimLanes::lanes;
  static constexpr std::size_t log_slack = SkimLanes::round_steps + 1;

  int mcus_of(int interval) const {
    const int length = scan_->restart_interval > 0 ? scan_->restart_interval : scan_->mcus();
    return std::min(length, scan_->mcus() - interval * length);
  }

  // A log starts with the mark where its first block does.
  static Lane start_lane(std::uint64_t bit, std::uint64_t end, Mark* log, std::size_t blocks) {
    *log = mark_at(bit);
    return {mark_at(bit), log + 1, mark_at(end + 1), log + 1 + blocks};
  }

  // `next(i)` is told that lane i has stopped, and starts it again or returns false. A lane with no
  // work left skims the top of the stream in vain, which costs no more than leaving it out.
  template <class Next>
  void skim(const BlockKernels& kernels, const Next& next) {
    bool idle[lanes] = {};
    for (int busy = lanes;; kernels.skim(skimmer_)) {
      for (int i = 0; i < lanes; ++i) {
        while (skimmer_.lane[i].stopped()) {
          if (!idle[i] && next(i)) continue;
          if (!idle[i] && --busy == 0) return;
          idle[i] = true;
          skimmer_.lane[i] = start_lane(0, stream_->bits(), spare_log_, spare_blocks);
        }
      }
    }
  }

  bool by_quarters(const BlockKernels& kernels, int interval) {
    const std::uint64_t begin = stream_->start(interval);
    const std::uint64_t end = stream_->start(interval + 1);
    int left = mcus_of(interval);
    const std::uint64_t quarter = (end - begin) / lanes;
    const auto blocks = static_cast<std::size_t>(
        std::min(static_cast<std::uint64_t>(left) * blocks_, quarter / 2 + 1));
    const std::size_t stride = 1 + blocks + log_slack;
    Mark* const logs = logs_.reserve(lanes * stride);
    for (int i = 0; i < lanes; ++i) {
      const std::uint64_t bit = begin + i * quarter;
      skimmer_.lane[i] = start_lane(bit, bit + quarter, logs + i * stride, blocks);
    }
    const Mark* log_ends[lanes];
    skim(kernels, [&](int i) {
      log_ends[i] = skimmer_.lane[i].log;
      return false;
    });

    here_ = {begin, {}};
    for (int i = 0; i < lanes; ++i) {
      for (const Mark* log = logs + i * stride; left > 0 && log_ends[i] - log > blocks_;) {
        if (bit_of(*log) < here_.bit) {
          log += blocks_;
          continue;
        }
        if (!(bit_of(*log) == here_.bit ? pass_mcu(log + 1) : skim_mcu(end))) return false;
        --left;
      }
    }
    for (; left > 0; --left) {
      if (!skim_mcu(end)) return false;
    }
    return ends_interval(interval);
  }

  bool by_intervals(const BlockKernels& kernels) {
    const int intervals = scan_->intervals();
    const std::size_t stride = 1 + static_cast<std::size_t>(mcus_of(0)) * blocks_ + log_slack;
    Mark* const logs = logs_.reserve(intervals * stride);
    int next = 0;
    bool complete = true;
    std::fill_n(skimmer_.lane, lanes, Lane{0, logs, 0, logs});
    skim(kernels, [&](int i) {
      Lane& lane = skimmer_.lane[i];
      complete = complete && lane.log >= lane.log_limit;
      if (next == intervals) return false;
      lane = start_lane(stream_->start(next), stream_->start(next + 1), logs + next * stride,
                        static_cast<std::size_t>(mcus_of(next)) * blocks_);
      ++next;
      return true;
    });
    if (!complete) return false;

    for (int interval = 0; interval < intervals; ++interval) {
      here_ = {stream_->start(interval), {}};
      const Mark* log = logs + interval * stride + 1;
      for (int left = mcus_of(interval); left > 0; --left, log += blocks_) {
        if (!pass_mcu(log)) return false;
      }
      if (!ends_interval(interval)) return false;
    }
    return true;
  }

  // Only the last interval may have stray bytes after it, which libjpeg never looks at.
  bool ends_interval(int interval) const {
    const std::uint64_t end = stream_->start(interval + 1);
    return here_.bit <= end && (end - here_.bit < 8 || interval + 1 == scan_->intervals());
  }

  bool skim_mcu(std::uint64_t end) {
    if (here_.bit >= end) return false;
    skimmer_.skim_mcu(here_.bit, spare_log_, blocks_);
    return pass_mcu(spare_log_);
  }

  // `ends` has the marks of the MCU that starts at `here_`.
  bool pass_mcu(const Mark* ends) {
    if (until_checkpoint_-- == 0) {
      if (!here_.fits()) return false;
      *next_checkpoint_++ = here_.pack();
      until_checkpoint_ = spacing_ - 1;
    }
    unsigned regular = 1;
    std::uint64_t bit = here_.bit;
    const auto pass_block = [&](int c) {
      const int sum = here_.dc[c] + codes_->peek(scan_->dc_table[c], bits_at(stream_->data(), bit));
      here_.dc[c] = static_cast<std::int16_t>(sum);
      regular &= ends_regularly(*ends);
      bit = bit_of(*ends++);
    };
    for (int b = scan_->luma_blocks(); b > 0; --b) pass_block(0);
    if (scan_->components == 3) {
      pass_block(1);
      pass_block(2);
    }
    here_.bit = bit;
    return regular != 0;
  }

  static constexpr std::size_t spare_blocks = 64;

  SkimLanes skimmer_;
  Buffer<Mark> logs_;
  Mark spare_log_[1 + spare_blocks + log_slack] = {};

  const Scan* scan_ = nullptr;
  const Stream* stream_ = nullptr;
  const CoefficientLanes* codes_ = nullptr;
  int blocks_ = 0;
  int spacing_ = 0;
  // The walk.
  Checkpoint here_;
  std::uint64_t* next_checkpoint_ = nullptr;
  int until_checkpoint_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
