// Plans a drawn list. Backwards from the output, each op says which part of its input the rest of
// the list depends on.
//
// All fusing follows from those windows. If the pixels in hand are exactly an op's window, then a
// crop has nothing left to do, and any other op computes only the part that survives.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline std::uint64_t pixels_in(Size size) {
  return static_cast<std::uint64_t>(size.width) * static_cast<std::uint64_t>(size.height);
}

// A file of 1x60000 pixels is within the decoder's limit, but Resize(256) would make it gigabytes.
inline void check_growth(const Op& op, Size source, std::uint64_t max_pixels) {
  const Size made = op.role == OpRole::lambda ? op.frame.output : op.frame.wanted.size();
  if (pixels_in(made) > max_pixels && pixels_in(made) > pixels_in(source)) {
    fail<ArgumentError>("%s would make %dx%d pixels from a %dx%d image: max_pixels is %llu",
                        op.step_name, made.width, made.height, source.width, source.height,
                        static_cast<unsigned long long>(max_pixels));
  }
}

// Plans the first `count` ops, to make `wanted` of their result. Returns their source window.
inline Rect plan_windows(OpList& ops, std::size_t count, Rect wanted, std::uint64_t max_pixels) {
  for (std::size_t i = count; i-- > 0;) {
    ops[i].frame.wanted = wanted;
    wanted = ops[i].frame.needed = ops[i].needs(wanted);
  }
  for (std::size_t i = 0; i < count; ++i) check_growth(ops[i], ops.source_size(), max_pixels);
  return wanted;
}

inline void plan_windows(OpList& ops, std::uint64_t max_pixels) {
  plan_windows(ops, ops.size(), whole(ops.output_size()), max_pixels);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
