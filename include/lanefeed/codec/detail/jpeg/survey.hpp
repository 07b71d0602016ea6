// The first pass over a stream: checks every symbol from the top, and notes where each MCU starts.
//
// To keep all lanes busy, each skims a part of the stream. Restart markers say where those start.
// Without them a lane guesses that an MCU starts where its part does. It is wrong, but a Huffman
// decoder soon falls into step. A walk from the top then follows the true MCUs: it skims them
// itself until it meets one that a lane has logged, and from there on trusts that log.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/block_kernels.hpp"
#include "lanefeed/codec/detail/jpeg/mcu_walk.hpp"
#include "lanefeed/core/detail/buffer.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

class Survey {
 public:
  // Gives each of the first `mcus` MCUs a checkpoint, or returns false if one of them is irregular.
  // Nothing after them changes the answer.
  bool run(const Scan& scan, const Stream& stream, const BlockKernels& kernels, int mcus,
           std::uint64_t* checkpoints) {
    scan_ = &scan;
    stream_ = &stream;
    skim_ = kernels.skim;
    blocks_ = scan.mcu_blocks();
    mcus_ = mcus;
    interval_mcus_ = scan.restart_interval > 0 ? scan.restart_interval : scan.mcus();
    skimmer_.prepare(scan, stream);
    walk_.start(scan, stream, skimmer_, checkpoints);

    // Too few restart intervals would leave lanes idle, so each is then skimmed in parts.
    const int intervals = (mcus - 1) / interval_mcus_ + 1;
    if (intervals >= lanes) return by_intervals(intervals);
    for (int interval = 0; interval < intervals; ++interval) {
      if (!by_parts(interval)) return false;
    }
    return true;
  }

  std::size_t scratch_bytes() const { return logs_.bytes(); }

 private:
  using Lane = SkimLanes::Lane;
  static constexpr int lanes = SkimLanes::lanes;
  static constexpr std::size_t log_slack = SkimLanes::round_steps + 1;

  // How many of the first `mcus` are in an interval.
  int share_of(int mcus, int interval) const {
    return std::min(interval_mcus_, mcus - interval * interval_mcus_);
  }

  // A log starts with the mark where its first block does.
  static Lane start_lane(std::uint64_t bit, std::uint64_t end, Mark* log, std::size_t blocks) {
    *log = mark_at(bit);
    return {mark_at(bit), log + 1, SkimLanes::limit_after(end), log + 1 + blocks};
  }

  // `next(i)` is told that lane i has stopped, and starts it again or returns false. A lane with no
  // work left skims the top of the stream in vain, which costs no more than leaving it out.
  template <class Next>
  void skim(const Next& next) {
    bool idle[lanes] = {};
    for (int busy = lanes;; skim_(skimmer_)) {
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

  // Where the wanted MCUs end is only known once they are skimmed. So it takes their share of the
  // bits and a little more, and goes on from there if that was too little.
  bool by_parts(int interval) {
    const std::uint64_t end = stream_->start(interval + 1);
    const std::uint64_t margin = (end - stream_->start(interval)) / 32 + 64;
    const int unwanted = share_of(scan_->mcus(), interval) - share_of(mcus_, interval);
    walk_.restart(stream_->start(interval));
    for (int left = share_of(mcus_, interval); left > 0;) {
      if (walk_.bit() >= end) return false;
      const std::uint64_t rest = end - walk_.bit();
      if (!pass_stretch(std::min(rest * left / (left + unwanted) + margin, rest), end, left)) {
        return false;
      }
    }
    return ends_interval(interval);
  }

  // Takes the walk past the next `bits` bits, or through the MCUs that are `left`.
  bool pass_stretch(std::uint64_t bits, std::uint64_t end, int& left) {
    const std::uint64_t begin = walk_.bit();
    const std::uint64_t part = bits / lanes;
    const auto blocks = static_cast<std::size_t>(
        std::min(static_cast<std::uint64_t>(left) * blocks_, part / 2 + 1));
    const std::size_t stride = 1 + blocks + log_slack;
    Mark* const logs = logs_.reserve(lanes * stride);
    for (int i = 0; i < lanes; ++i) {
      const std::uint64_t bit = begin + i * part;
      skimmer_.lane[i] = start_lane(bit, bit + part, logs + i * stride, blocks);
    }
    const Mark* log_ends[lanes];
    skim([&](int i) {
      log_ends[i] = skimmer_.lane[i].log;
      return false;
    });

    const auto pass_unlogged = [&] {
      const int passed = walk_.pass_unlogged(left, end);
      left -= passed;
      return passed > 0;
    };
    for (int i = 0; i < lanes; ++i) {
      for (const Mark* log = logs + i * stride; left > 0 && log_ends[i] - log > blocks_;) {
        if (bit_of(*log) < walk_.bit()) {
          log += blocks_;
        } else if (bit_of(*log) > walk_.bit()) {
          if (!pass_unlogged()) return false;
        } else {
          const int logged = std::min(static_cast<int>((log_ends[i] - log - 1) / blocks_), left);
          if (!walk_.pass_logged(log + 1, logged)) return false;
          left -= logged;
          break;
        }
      }
    }
    while (left > 0 && walk_.bit() < begin + bits) {
      if (!pass_unlogged()) return false;
    }
    return true;
  }

  bool by_intervals(int intervals) {
    const std::size_t stride = 1 + static_cast<std::size_t>(interval_mcus_) * blocks_ + log_slack;
    Mark* const logs = logs_.reserve(intervals * stride);
    int next = 0;
    bool complete = true;
    std::fill_n(skimmer_.lane, lanes, Lane{0, logs, 0, logs});
    skim([&](int i) {
      Lane& lane = skimmer_.lane[i];
      complete = complete && lane.log >= lane.log_limit;
      if (next == intervals) return false;
      lane = start_lane(stream_->start(next), stream_->start(next + 1), logs + next * stride,
                        static_cast<std::size_t>(share_of(mcus_, next)) * blocks_);
      ++next;
      return true;
    });
    if (!complete) return false;

    for (int interval = 0; interval < intervals; ++interval) {
      walk_.restart(stream_->start(interval));
      if (!walk_.pass_logged(logs + interval * stride + 1, share_of(mcus_, interval)) ||
          !ends_interval(interval)) {
        return false;
      }
    }
    return true;
  }

  // Stray bytes after an interval are irregular only before another, since libjpeg looks no further
  // than it must.
  bool ends_interval(int interval) const {
    const std::uint64_t end = stream_->start(interval + 1);
    return walk_.bit() <= end &&
           (end - walk_.bit() < 8 || mcus_ <= (interval + 1) * interval_mcus_);
  }

  static constexpr std::size_t spare_blocks = 64;

  SkimLanes skimmer_;
  McuWalk walk_;
  Buffer<Mark> logs_;
  Mark spare_log_[1 + spare_blocks + log_slack] = {};

  const Scan* scan_ = nullptr;
  const Stream* stream_ = nullptr;
  void (*skim_)(SkimLanes& lanes) = nullptr;
  int blocks_ = 0;
  // Those wanted, and those from one restart to the next.
  int mcus_ = 0;
  int interval_mcus_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
