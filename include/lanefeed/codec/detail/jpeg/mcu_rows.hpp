// Decodes a rectangle of MCUs into planes of samples, row by row as they are asked for.
//
// Each lane takes one row of MCUs, from the checkpoint before it, and then the next row that no
// lane has. The planes are rings, so that lanes can run ahead of the reader.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/detail/jpeg/block_kernels.hpp"
#include "lanefeed/core/detail/buffer.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// What a window is decoded from. Nothing relies on the checkpoints to stay inside the buffers.
struct Coded {
  const Scan* scan = nullptr;
  const Stream* stream = nullptr;
  const std::uint64_t* checkpoints = nullptr;
  int spacing = 0;
};

class McuRows {
 public:
  // `area` counts in MCUs.
  void start(const Coded& coded, const BlockKernels& kernels, Rect area) {
    coded_ = coded;
    kernels_ = kernels;
    area_ = area;
    const Scan& scan = *coded.scan;
    huffman_.prepare(scan, kernels.slots);
    for (int c = 0; c < scan.components; ++c) {
      for (int i = 0; i < 64; ++i) quantizers_[c][kernels.slots[i]] = scan.quantizers[c][i];
    }

    std::size_t bytes = 0;
    for (int c = 0; c < scan.components; ++c) {
      const Size blocks = c == 0 ? scan.sampling : Size{1, 1};
      // An odd number of cache lines, so that a block's rows fall into different cache sets.
      const std::ptrdiff_t stride =
          (8 * blocks.width * area.width + 2 * margin + 63) / 64 * 64 | 64;
      planes_[c] = {bytes + margin, stride, 8 * blocks.height * ring_rows - 1};
      bytes += stride * (planes_[c].row_mask + 1);
    }
    samples_.reserve(bytes);

    next_row_ = oldest_row_ = area.y;
    std::fill_n(finished_rows_, ring_rows, -1);
    for (int i = 0; i < lanes; ++i) assign(i);
  }

  // Makes the MCU rows from `first` to `last` ready, which are one or two, and gives up those
  // before. False if the stream or a block is irregular.
  bool need(int first, int last) {
    oldest_row_ = first;
    while (finished_rows_[first % ring_rows] != first || finished_rows_[last % ring_rows] != last) {
      bool any = false;
      for (int i = 0; i < lanes; ++i) {
        if (tasks_[i].row < 0 && (may_start_row() || huffman_.count[i] >= huffman_.limit[i])) {
          assign(i);
        }
        if (huffman_.bit[i] > coded_.stream->bits() + overshoot_bits) {
          if (tasks_[i].row >= 0) return false;
          assign(i);
        }
        if (huffman_.count[i] < huffman_.limit[i]) continue;
        if (!finish_chunk(i)) return false;
        any = true;
      }
      if (!any) kernels_.decode(huffman_, coded_.stream->data());
    }
    return true;
  }

  // Row `y` of a component, from the area's left edge. There is a margin on both sides.
  std::uint8_t* row(int component, int y) const {
    const Plane& plane = planes_[component];
    return samples_.data() + plane.offset + (y & plane.row_mask) * plane.stride;
  }

  std::size_t scratch_bytes() const { return samples_.bytes(); }

 private:
  static constexpr int lanes = CoefficientLanes::lanes;
  static constexpr int ring_rows = 2 * lanes;
  static constexpr int margin = 2 * row_granule;
  // How far a round can take a lane past its last block.
  static constexpr int overshoot_bits =
      CoefficientLanes::round_steps * CoefficientLanes::longest_step;

  static constexpr std::int16_t no_block[64] = {};

  struct Plane {
    std::size_t offset;
    std::ptrdiff_t stride;
    int row_mask;
  };

  // MCUs count from the top of the image. The lane's buffer is to hold `chunk` of them from `next`
  // on. Those from `first` to `end` are wanted, and any before only for their DC values.
  struct Task {
    int row;
    int first;
    int end;
    int next;
    int chunk;
    int dc[3];
  };

  bool may_start_row() const {
    return next_row_ < std::min(area_.y + area_.height, oldest_row_ + ring_rows);
  }

  void assign(int lane) {
    Task& task = tasks_[lane];
    if (!may_start_row()) {
      // It decodes the top of the stream in vain, which costs no more than leaving it out.
      task.row = -1;
      move(lane, 0, {});
      huffman_.limit[lane] = std::size_t{64} * CoefficientLanes::chunk_blocks;
      return;
    }
    task.row = next_row_++;
    task.first = task.row * coded_.scan->mcus_across() + area_.x;
    task.end = task.first + area_.width;
    const int checkpoint = task.first / coded_.spacing;
    const int interval = coded_.scan->restart_interval;
    if (interval > 0 && task.first / interval * interval >= checkpoint * coded_.spacing) {
      restart(lane, task.first / interval);
    } else {
      move(lane, checkpoint * coded_.spacing, Checkpoint::unpack(coded_.checkpoints[checkpoint]));
    }
    plan_chunk(lane);
  }

  void restart(int lane, int interval) {
    move(lane, interval * coded_.scan->restart_interval, {coded_.stream->start(interval), {}});
  }

  void move(int lane, int mcu, const Checkpoint& checkpoint) {
    tasks_[lane].next = mcu;
    std::copy_n(checkpoint.dc, 3, tasks_[lane].dc);
    huffman_.bit[lane] = checkpoint.bit;
    std::fill_n(huffman_.blocks[lane], (huffman_.count[lane] + 63) / 64 * 64, std::int16_t{0});
    huffman_.count[lane] = 0;
  }

  // Brings to the front what a lane has decoded past its chunk, which is zeroed by now.
  void carry_over(int lane) {
    constexpr std::size_t block_bytes = 64 * sizeof(std::int16_t);
    std::int16_t* const blocks = huffman_.blocks[lane];
    const std::size_t chunk = huffman_.limit[lane];
    huffman_.count[lane] -= chunk;
    for (std::size_t i = 0; i < huffman_.count[lane]; i += 64) {
      std::memcpy(blocks + i, blocks + chunk + i, block_bytes);
      std::memcpy(blocks + chunk + i, no_block, block_bytes);
    }
  }

  void plan_chunk(int lane) {
    Task& task = tasks_[lane];
    const int blocks = coded_.scan->mcu_blocks();
    const int interval = coded_.scan->restart_interval;
    task.chunk = std::min(CoefficientLanes::chunk_blocks / blocks, task.end - task.next);
    if (interval > 0) task.chunk = std::min(task.chunk, interval - task.next % interval);
    huffman_.limit[lane] = std::size_t{64} * blocks * task.chunk;
  }

  bool finish_chunk(int lane) {
    Task& task = tasks_[lane];
    std::int16_t* const blocks = huffman_.blocks[lane];
    if (!add_up_dc(task, blocks) || !transform(task, blocks)) return false;
    carry_over(lane);
    task.next += task.chunk;
    if (task.next == task.end) {
      finished_rows_[task.row % ring_rows] = task.row;
      assign(lane);
      return true;
    }
    const int interval = coded_.scan->restart_interval;
    if (interval > 0 && task.next % interval == 0) restart(lane, task.next / interval);
    plan_chunk(lane);
    return true;
  }

  // False if a value is irregular once it is dequantized.
  bool add_up_dc(Task& task, std::int16_t* blocks) const {
    const Scan& scan = *coded_.scan;
    const std::ptrdiff_t block_step = 64 * scan.mcu_blocks();
    int products = 0;
    for (int c = 0; c < scan.components; ++c) {
      const int run = c == 0 ? 64 * scan.luma_blocks() : 64;
      const int quantizer = quantizers_[c][0];
      int dc = task.dc[c];
      const auto add = [&](std::int16_t& value) {
        dc = value = static_cast<std::int16_t>(dc + value);
        products |= dc * quantizer + product_limit;
      };
      for (std::int16_t *mcu = blocks, *end = blocks + task.chunk * block_step; mcu != end;
           mcu += block_step) {
        add(mcu[0]);
        if (run == 64) continue;
        add(mcu[64]);
        if (run == 128) continue;
        add(mcu[128]);
        add(mcu[192]);
      }
      task.dc[c] = dc;
      blocks += run;
    }
    return products >> 15 == 0;
  }

  static bool has_regular_products(const IdctJob& job) {
    int products = 0;
    for (int b = 0; b < job.count; ++b) {
      const std::int16_t* const block = job.blocks + b * job.block_step;
      for (int i = 0; i < 64; ++i) products |= block[i] * job.quantizers[i] + product_limit;
    }
    return products >> 15 == 0;
  }

  // Leaves the chunk zeroed, unless it is irregular.
  bool transform(const Task& task, std::int16_t* blocks) const {
    const Scan& scan = *coded_.scan;
    const std::ptrdiff_t block_step = 64 * scan.mcu_blocks();
    const int unwanted = std::clamp(task.first - task.next, 0, task.chunk);
    blocks = std::fill_n(blocks, unwanted * block_step, std::int16_t{0});
    const int first = task.next + unwanted;
    const int count = task.chunk - unwanted;
    if (count == 0) return true;
    for (int c = 0; c < scan.components; ++c) {
      const Size shape = c == 0 ? scan.sampling : Size{1, 1};
      for (int y = 0; y < shape.height; ++y) {
        std::uint8_t* const out = row(c, 8 * (task.row * shape.height + y));
        for (int x = 0; x < shape.width; ++x, blocks += 64) {
          const IdctJob job = {blocks,
                               quantizers_[c],
                               count,
                               block_step,
                               out + 8 * ((first - task.first) * shape.width + x),
                               8 * shape.width,
                               planes_[c].stride};
          if (huffman_.met_large_value && !has_regular_products(job)) return false;
          if (!kernels_.idct(job)) return false;
        }
      }
    }
    return true;
  }

  CoefficientLanes huffman_;
  alignas(64) std::int16_t quantizers_[3][64] = {};
  BlockKernels kernels_ = {};
  Coded coded_;
  Rect area_;
  Buffer<std::uint8_t> samples_;
  Plane planes_[3] = {};
  Task tasks_[lanes] = {};
  int next_row_ = 0;
  int oldest_row_ = 0;
  // The row that each place in the ring holds complete.
  int finished_rows_[ring_rows] = {};
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
