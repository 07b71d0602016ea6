// Guesses which block of code comes next, in the manner of Seznec's TAGE: tagged tables look at
// ever longer histories, and the longest that knows the situation decides. No vendor publishes a
// core's predictor, so this one stands for them all.
#pragma once

#include <cstdint>
#include <iterator>

namespace bench {

class BranchPredictor {
 public:
  // The guess for one situation. Blocks are numbered from 1.
  struct Guess {
    std::uint32_t block = 0;
    std::uint16_t tag = 0;
    std::uint8_t trust = 0;
    bool useful = false;
  };

  // Learns that `next` follows the branch at the end of `block`, and returns whether it foresaw
  // that. `usual` is the branch's own guess, for when no history is known.
  bool foresees(std::uint32_t block, std::uint32_t next, Guess& usual) {
    Guess* entries[tables];
    std::uint16_t tags[tables];
    Guess* decider = &usual;
    Guess* second = &usual;
    int longer = 0;
    for (int i = 0; i < tables; ++i) {
      const History seen = history_ << (128 - history_bits[i]);
      const std::uint64_t hash = mix(mix(static_cast<std::uint64_t>(seen >> 64) + block) +
                                     static_cast<std::uint64_t>(seen));
      entries[i] = &guesses_[i][hash % table_size];
      tags[i] = static_cast<std::uint16_t>(hash >> 48);
      if (entries[i]->tag != tags[i] || entries[i]->block == 0) continue;
      if (decider->trust > 0) second = decider;
      decider = entries[i];
      longer = i + 1;
    }
    // A guess that has not yet been right gives way to a shorter history's.
    const bool foreseen = (decider->trust > 0 ? decider : second)->block == next;
    if (decider->block != second->block) decider->useful = decider->block == next;
    if (decider->block != next && !foreseen) {
      for (; longer < tables && entries[longer]->useful; ++longer) entries[longer]->useful = false;
      if (longer < tables) *entries[longer] = {next, tags[longer], 0, false};
    }
    if (decider->trust == 0 && second != decider) learn(*second, next);
    learn(*decider, next);
    // Many bits, so that no two ways out of a branch look alike.
    history_ = history_ << 1 ^ mix(next) >> 48;
    return foreseen;
  }

 private:
  __extension__ using History = unsigned __int128;
  static constexpr int history_bits[] = {6, 12, 24, 56, 128};
  static constexpr int tables = std::size(history_bits);
  static constexpr std::uint64_t table_size = 2048;

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
    return bits ^ bits >> 32;
  }

  static void learn(Guess& guess, std::uint32_t next) {
    if (guess.block == next) {
      if (guess.trust < 4) ++guess.trust;
    } else if (guess.trust > 0) {
      --guess.trust;
    } else {
      guess.block = next;
    }
  }

  History history_ = 0;
  Guess guesses_[tables][table_size];
};

}  // namespace bench
