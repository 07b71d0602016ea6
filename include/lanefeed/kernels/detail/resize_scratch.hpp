// The memory that a resize works in, kept between calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/kernels/detail/kernel_table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// For one of the two passes.
struct PassScratch {
  Buffer<std::int32_t> weights;
  Buffer<std::uint8_t> lines;
  Buffer<std::uint8_t> results;

  std::size_t bytes() const { return weights.bytes() + lines.bytes() + results.bytes(); }
};

// Assign an empty one to give the memory back.
struct ResizeScratch {
  PassScratch horizontal;
  PassScratch vertical;
  Buffer<double> unscaled_weights;
  Buffer<std::uint8_t> staging;
  Buffer<PickRun> runs;
  Buffer<Gather> gathers;
  Buffer<std::int32_t> gather_starts;

  std::size_t bytes() const {
    return horizontal.bytes() + vertical.bytes() + unscaled_weights.bytes() + staging.bytes() +
           runs.bytes() + gathers.bytes() + gather_starts.bytes();
  }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
