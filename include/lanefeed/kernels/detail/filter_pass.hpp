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
  FilterPass(const Kernels& kernels, const Axis& axis, PassScratch& scratch,
             Buffer<double>& unscaled)
      : kernels_(kernels),
        scratch_(scratch),
        outputs_(axis.count),
        span_(round_up(axis.max_taps() + 3, 4)) {
    if (axis.is_crop) return;
    const std::ptrdiff_t padded = round_up(outputs_, weight_block);
    Weights& weights = job_.weights;
    weights.block_words = std::ptrdiff_t{span_} * weight_block;
    weights.begin = scratch.weights.reserve(padded * (6 + span_));
    weights.end = weights.begin + padded;
    weights.bias = weights.end + padded;
    weights.values = weights.bias + 4 * padded;
    kernels.weigh(axis, axis.window().begin, weights, unscaled.reserve(std::size_t{6} * span_));
  }

  // Starts again from the first tap. `append` will add at most `batch` taps at a time.
  void start(int lanes, std::ptrdiff_t line_bytes, int batch) {
    capacity_ = (span_ + round_up(batch, 16)) / kernels_.depth + 1;
    lines_ = {scratch_.lines.reserve(capacity_ * line_bytes + line_slack), line_bytes};
    job_.lines = {lines_.data, line_bytes};
    job_.lanes = lanes;
    job_.first = 0;
    job_.first_line = 0;
    job_.end_tap = 0;
  }

  // Where to write the lines of the next `taps`: a multiple of 16, except the last time. Every
  // output that is ready must have been taken.
  OutRows append(int taps) {
    const int end_line = job_.end_tap / kernels_.depth;
    if (end_line - job_.first_line + round_up(taps, 16) / kernels_.depth > capacity_) {
      const int keep =
          done() ? end_line : lesser(job_.weights.begin[job_.first] / kernels_.depth, end_line);
      std::memmove(lines_.data, lines_[keep - job_.first_line], (end_line - keep) * lines_.stride);
      job_.first_line = keep;
    }
    job_.end_tap += taps;
    return {lines_[end_line - job_.first_line], lines_.stride};
  }

  // Writes the outputs that are ready, but no more than `most`. Returns how many.
  int take(OutRows out, int most) {
    const int first = job_.first;
    job_.last = first + lesser(most, outputs_ - first);
    job_.out = out;
    job_.first = kernels_.filter(job_);
    return job_.first - first;
  }

  int taken() const { return job_.first; }
  bool done() const { return job_.first == outputs_; }

 private:
  const Kernels& kernels_;
  PassScratch& scratch_;
  int outputs_;
  int span_;  // the most taps that an output's lines hold
  int capacity_ = 0;
  OutRows lines_ = {nullptr, 0};
  FilterJob job_ = {};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
