// The inner loops that each instruction set supplies, and the data that they work on.
//
// Both passes of a resize run the same loop, `filter`. It sees the image as *lines*. A line has
// one *lane* for each byte of a row (vertical pass), or for each channel of each row of a strip
// (horizontal pass). A lane holds that byte from `depth` neighbouring taps, which is as many as
// one multiply instruction adds up. All lanes share their weights, so the loop needs no shuffle
// and no horizontal sum, and is the same for every filter and ratio.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/dtype.hpp"
#include "lanefeed/core/geometry.hpp"
#include "lanefeed/simd/isa_names.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct Axis;

template <class Byte>
struct Rows {
  Byte* data;
  std::ptrdiff_t stride;

  LANEFEED_ALWAYS_INLINE Byte* operator[](std::ptrdiff_t row) const { return data + row * stride; }
};
using InRows = Rows<const std::uint8_t>;
using OutRows = Rows<std::uint8_t>;

// Weights are computed for blocks of four outputs, and stored by block.
inline constexpr int weight_block = 4;

// How many blocks of this size are computed together.
inline constexpr int max_weight_batch = 16;
LANEFEED_ALWAYS_INLINE constexpr int weight_batch(std::ptrdiff_t block_words) {
  return block_words <= 128 ? max_weight_batch : 1;
}

// Taps are numbered from the start of the source window.
struct Weights {
  std::int32_t* begin;  // each output's first tap
  std::int32_t* end;    // and the one after its last
  std::int32_t* bias;   // four copies, for each output, of where its sum starts (Arm only)
  // By block. The format is the instruction set's own, and starts at the line that holds `begin`.
  std::int32_t* values;
  std::ptrdiff_t block_words;
};

// A block's weights, stored by tap and then by output, and where they go once encoded.
struct RawBlock {
  const std::int32_t* raw;  // followed by three taps of zeros
  int taps;
  const std::int32_t* begin;
  std::int32_t* values;
  std::int32_t* bias;
};

// Asks for the next strip of a large image while this one is being filtered. Otherwise memory
// would stand idle during the arithmetic, and the arithmetic during the next transpose.
struct Prefetch {
  std::uintptr_t start;
  std::ptrdiff_t bytes_per_output;
};

// Computes outputs from `first` on, and stops at `last` or at one that needs `end_tap` or more.
struct FilterJob {
  Weights weights;
  int first;
  int last;
  int end_tap;
  InRows lines;  // readable for `line_slack` bytes past the last
  int first_line;
  int lanes;    // a multiple of `lane_step`
  OutRows out;  // a row of `lanes` bytes for each output, from `first` on
  Prefetch prefetch;
};
inline constexpr int line_slack = 1024;
inline constexpr int max_lane_step = 32;

// Makes lines of the columns of `rows` rows, from pixel `begin`, a multiple of 16, to `end`.
// Lines up to the next multiple of 16 pixels may be written. There are at least 16 rows, of at
// least 16 bytes. With several channels and lanes ordered by channel, lines have no padding.
struct TransposeJob {
  InRows in;
  int rows;
  int row_bytes;
  int channels;
  int begin;
  int end;
  OutRows out;
};

// With few taps, the horizontal pass can work on rows as they lie. A gather takes four taps for
// each of four bytes of an output row.
struct Gather {
  std::uint8_t order[16];
  std::uint8_t digits[3][16];
};

struct Gathers {
  Gather* each;
  std::int32_t* from;  // where each one's 16 bytes of the input row start
  int sets;            // gathers for each four bytes: 1 or 2, or 0 if there are none
};

struct GatherJob {
  Gathers gathers;
  InRows in;
  int rows;
  int out_bytes;  // of a row
  OutRows out;
};

// Copies up to 16 bytes of a row of `nearest`, from a 16-byte window of the source row.
struct PickRun {
  std::uint8_t shuffle[16];
  std::int32_t from;
  std::int32_t to;
};

// Moves an image's bytes. It ends up interleaved at `out`, or else in planes `plane_bytes` apart.
struct RearrangeJob {
  InRows in;
  Size size;
  int channels;
  int out_channels;
  bool mirror;
  bool swap_red_blue;
  bool planar;
  OutRows out;
  std::ptrdiff_t plane_bytes;
};

// Ways to compute a Conversion, all with the same result. See formulas_inl.hpp, and for the
// ramps, ramps_dot_inl.hpp.
enum class Formula { divide, reciprocal, linear, ramp_linear, ramp_reciprocal, ramp_reused };

// Where two vectors of sums start.
struct Starts {
  alignas(32) std::uint32_t words[8];
};

// For four elements.
struct RampConstants {
  Starts starts;  // the seeds, then the intercepts
  std::uint32_t step[4];
  float slope[4];
  float mean[4];
  float high[4];
  float low[4];
};

// (x / divisor * factor - mean) / deviation, for a row in which some channels take turns.
struct Conversion {
  static constexpr int pattern = 12;          // a multiple of every number of channels
  static constexpr int length = pattern + 8;  // so that a vector can start anywhere in the pattern
  int channels;
  float divisor;  // 1 or 255
  float factor;
  float mean[length];
  float deviation[length];
  Formula formula;
  // The constants of a formula other than `divide`.
  float gain;
  float offset[length];
  float high[length];
  float low[length];
  RampConstants ramps[pattern / 4];
};

struct ConvertJob {
  InRows in;
  int rows;
  int count;    // elements in a row
  bool mirror;  // only with one channel
  const Conversion* conversion;
  DType dtype;
  OutRows out;
};

// The loops of a filtered resize, which agree on the formats of weights and lines.
struct FilterLoops {
  int depth;             // taps in a lane
  bool lanes_by_row;     // and then by channel, in the horizontal pass; or else the other way round
  int lane_step;         // a power of two, up to `max_lane_step`
  int least_strip_rows;  // that fill whole vectors; a multiple of 16
  // Fills `weights`. `scratch` holds 6 doubles for each tap that a batch has room for.
  void (*weigh)(const Axis& axis, int origin, const Weights& weights, double* scratch);
  int (*filter)(const FilterJob& job);  // returns the next output
  void (*lines_from_columns)(const TransposeJob& job);
  // One line from `depth` rows, of which the first `rows` exist.
  void (*line_from_rows)(InRows in, int rows, int row_bytes, std::uint8_t* line);
  // The way back to rows. These lines have the bytes as they are, where `filter`'s may be biased.
  void (*plain_lines_from_columns)(const TransposeJob& job);
  void (*rows_from_line)(const std::uint8_t* line, int rows, int row_bytes, OutRows out);
  // These may be missing. The plan returns the sets that it needs. `gathers` has room for two, and
  // for 16 outputs more.
  int (*plan_gathers)(const Weights& weights, int outputs, int channels, int row_bytes,
                      const Gathers& gathers) = nullptr;
  void (*gather_to_lines)(const GatherJob& job) = nullptr;  // always an even number of them
  void (*gather_to_rows)(const GatherJob& job) = nullptr;
};

struct Kernels {
  Isa isa;
  FilterLoops any_weights;
  FilterLoops positive_weights;  // for an Axis that `is_positive`
  void (*pick)(const PickRun* runs, int count, const std::uint8_t* in, std::uint8_t* out);
  void (*rearrange)(const RearrangeJob& job);
  // Sets the formula, and its constants for one turn of the channels.
  void (*choose_formula)(Conversion& conversion, DType dtype);
  void (*convert)(const ConvertJob& job);
  // Both of a planar job's steps at once, with a Conversion for each plane. It may be missing, or
  // return false for a job that it does not take.
  bool (*convert_to_planes)(const RearrangeJob& job, const Conversion* planes,
                            DType dtype) = nullptr;
};

// Those of `active_isa()`.
Kernels active_kernels();

}  // namespace detail
LANEFEED_END_NAMESPACE
