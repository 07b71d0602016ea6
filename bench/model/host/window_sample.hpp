// Cuts a stream of instructions into windows, and keeps a fair sample of them in bounded memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace bench {

// One run of an instruction.
struct Step {
  const char* code;  // in hex
  std::uint16_t store =
      0;  // for a load: how many steps ago its bytes were stored, if in this window
  bool mispredicted = false;
};

struct Window {
  std::vector<Step> steps;
  std::uint32_t lot = 0;
  // The sum of its steps' block numbers. Windows in the same loop have about the same mean.
  double place = 0;
};

class WindowSample {
 public:
  static constexpr std::uint64_t window_length = 500;

  // Counts a block. Returns the window to add its steps to, or null if this one is not kept.
  Window* add(std::uint64_t block_length) {
    if (instructions_ >= window_end_) open_window();
    instructions_ += block_length;
    return keeping_ ? &kept_.back() : nullptr;
  }

  std::uint64_t instructions() const { return instructions_; }

  // All of the windows in their order, if they are no more than `count`. Otherwise it sorts like
  // next to like and picks evenly, so that each loop gets its share to within one window.
  std::vector<const Window*> pick(std::size_t count) const {
    std::vector<const Window*> all;
    all.reserve(kept_.size());
    for (const Window& window : kept_) all.push_back(&window);
    if (all.size() <= count) return all;
    const auto mean = [](const Window* w) {
      return w->place / static_cast<double>(w->steps.size());
    };
    std::sort(all.begin(), all.end(),
              [&](auto a, auto b) { return std::pair(mean(a), a) < std::pair(mean(b), b); });
    std::vector<const Window*> picked(count);
    for (std::size_t i = 0; i < count; ++i) picked[i] = all[(2 * i + 1) * all.size() / (2 * count)];
    return picked;
  }

 private:
  static constexpr std::size_t most_kept = 8192;

  void open_window() {
    window_end_ = instructions_ + window_length;
    if (kept_.size() == most_kept) {
      highest_lot_ /= 2;
      const auto lost = [this](const Window& window) { return window.lot > highest_lot_; };
      kept_.erase(std::remove_if(kept_.begin(), kept_.end(), lost), kept_.end());
    }
    // The golden ratio spreads the lots evenly, and out of step with the program's loops.
    lot_ += 0x9E3779B9;
    keeping_ = lot_ <= highest_lot_;
    if (!keeping_) return;
    kept_.push_back({{}, lot_});
    kept_.back().steps.reserve(window_length + 64);
  }

  std::vector<Window> kept_;
  std::uint64_t instructions_ = 0;
  std::uint64_t window_end_ = 0;
  std::uint32_t lot_ = 0;
  std::uint32_t highest_lot_ = UINT32_MAX;
  bool keeping_ = false;
};

}  // namespace bench
