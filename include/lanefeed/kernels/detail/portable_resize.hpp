// The resize loops in plain C++. A lane is one byte.
#pragma once

#include <cstdint>

#include "lanefeed/kernels/detail/axis.hpp"
#include "lanefeed/kernels/detail/kernel_table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::portable {

// A block's weights are stored by tap, then by output.
inline void weigh(const Axis& axis, int origin, const Weights& weights, double* scratch) {
  for (int output = 0; output < axis.count; ++output) {
    const Taps taps = axis.taps(output);
    weights.begin[output] = taps.begin - origin;
    weights.end[output] = taps.end - origin;
    axis.weigh(output, scratch,
               weights.values + output / weight_block * weights.block_words + output % weight_block,
               weight_block);
  }
}

inline int filter(const FilterJob& job) {
  constexpr int chunk = 16;  // a fixed length lets the compiler vectorize
  const Weights& weights = job.weights;
  int output = job.first;
  for (; output < job.last && weights.end[output] <= job.end_tap; ++output) {
    for (int lane = 0; lane < job.lanes; lane += chunk) {
      std::int32_t sums[chunk];
      for (std::int32_t& sum : sums) sum = 1 << (weight_bits - 1);
      const std::int32_t* weight =
          weights.values + output / weight_block * weights.block_words + output % weight_block;
      for (int tap = weights.begin[output]; tap < weights.end[output];
           ++tap, weight += weight_block) {
        const std::uint8_t* line = job.lines[tap - job.first_line] + lane;
        for (int i = 0; i < chunk; ++i) sums[i] += line[i] * *weight;
      }
      std::uint8_t* out = job.out[output - job.first] + lane;
      for (int i = 0; i < chunk; ++i) {
        out[i] = static_cast<std::uint8_t>(lesser(greater(sums[i], 0) >> weight_bits, 255));
      }
    }
  }
  return output;
}

inline void lines_from_columns(const TransposeJob& job) {
  const InRows in = job.in;
  const OutRows out = {job.out.data, job.out.stride / job.channels};
  const int first = job.begin * job.channels;
  const int last = job.end * job.channels;
  for (int y = 0, rows = job.rows; y < rows; ++y) {
    for (int i = first; i < last; ++i) out[i - first][y] = in[y][i];
  }
}

inline void line_from_rows(InRows in, int /*rows*/, int row_bytes, std::uint8_t* line) {
  __builtin_memcpy(line, in.data, row_bytes);
}

inline void rows_from_line(const std::uint8_t* line, int /*rows*/, int row_bytes, OutRows out) {
  __builtin_memcpy(out.data, line, row_bytes);
}

inline void pick(const PickRun* runs, int count, const std::uint8_t* in, std::uint8_t* out) {
  for (const PickRun* run = runs; run != runs + count; ++run) {
    // Unused places hold 255.
    for (int i = 0; i < 16 && run->shuffle[i] < 16; ++i)
      out[run->to + i] = in[run->from + run->shuffle[i]];
  }
}

}  // namespace detail::portable
LANEFEED_END_NAMESPACE
