// One pass of a resize: lines go in as they are made, and outputs come out once all their taps
// are there. Only the lines that a later output needs are kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/kernel_table.hpp"
#include "lanefeed/kernels/detail/resize_scratch.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class FilterPass {
 public:
  // Computes the weights, unless the axis is a crop: then the pass is not to be used.
  FilterPass(const FilterLoops& loops, const Axis& axis, PassScratch& scratch,
             Buffer<double>& unscaled)
      : loops_(loops),
        scratch_(scratch),
        outputs_(axis.count),
        span_(round_up(axis.max_taps(), 4) + 4) {
    if (axis.is_crop) return;
    const std::ptrdiff_t padded = round_up(outputs_, weight_block);
    Weights& weights = weights_;
    weights.block_words = std::ptrdiff_t{span_} * weight_block;
    weights.begin = scratch.weights.reserve(padded * (6 + span_));
    weights.end = weights.begin + padded;
    weights.bias = weights.end + padded;
    weights.values = weights.bias + 4 * padded;
    const std::size_t batch = weight_batch(weights.block_words);
    loops.weigh(axis, axis.window().begin, weights, unscaled.reserve(batch * 6 * span_));
  }

  // Starts again from the first tap. `append` will add at most `batch` taps at a time.
  void start(int lanes, std::ptrdiff_t line_bytes, int batch) {
    capacity_ = (span_ + round_up(batch, 16)) / loops_.depth + 1;
    lines_ = {scratch_.lines.reserve(capacity_ * line_bytes + line_slack), line_bytes};
    lanes_ = lanes;
    next_ = 0;
    first_line_ = 0;
    end_tap_ = 0;
  }

  // Where to write the lines of the next `taps`: a multiple of 16, except the last time. Every
  // output that is ready must have been taken.
  OutRows append(int taps) {
    const int end_line = end_tap_ / loops_.depth;
    if (end_line - first_line_ + round_up(taps, 16) / loops_.depth > capacity_) {
      const int keep = done() ? end_line : lesser(weights_.begin[next_] / loops_.depth, end_line);
      std::memmove(lines_.data, lines_[keep - first_line_], (end_line - keep) * lines_.stride);
      first_line_ = keep;
    }
    end_tap_ += taps;
    return {lines_[end_line - first_line_], lines_.stride};
  }

  // Writes the outputs that are ready, but no more than `most`. Returns how many.
  int take(OutRows out, int most, const Prefetch& prefetch = {}) {
    const int first = next_;
    const int last = first + lesser(most, outputs_ - first);
    const int step = loops_.lane_step;
    int next = first;
    if (lanes_ >= step) {
      next = filter(first, last, 0, lanes_ & -step, out, prefetch);
      // The odd lanes go in a step that overlaps the others.
      if ((lanes_ & (step - 1)) != 0) filter(first, last, lanes_ - step, step, out);
    } else {
      std::uint8_t row[max_lane_step];
      for (; next < last && filter(next, next + 1, 0, step, {row, 0}) > next; ++next) {
        std::memcpy(out[next - first], row, lanes_);
      }
    }
    next_ = next;
    return next - first;
  }

  const Weights& weights() const { return weights_; }
  int taken() const { return next_; }
  bool done() const { return next_ == outputs_; }

 private:
  int filter(int first, int last, std::ptrdiff_t lane, int lanes, OutRows out,
             const Prefetch& prefetch = {}) const {
    return loops_.filter({weights_,
                          first,
                          last,
                          end_tap_,
                          {lines_.data + lane * loops_.depth, lines_.stride},
                          first_line_,
                          lanes,
                          {out.data + lane, out.stride},
                          prefetch});
  }

  const FilterLoops& loops_;
  PassScratch& scratch_;
  int outputs_;
  int span_;  // no fewer than the taps that an output's lines hold
  int capacity_ = 0;
  OutRows lines_ = {nullptr, 0};
  Weights weights_ = {};
  int lanes_ = 0;
  int first_line_ = 0;
  int end_tap_ = 0;
  int next_ = 0;  // output
};

}  // namespace detail
LANEFEED_END_NAMESPACE
