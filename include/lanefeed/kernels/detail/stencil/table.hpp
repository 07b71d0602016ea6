// The blur and sharpness loops that each instruction set supplies, and the data that they work on.
//
// None of them knows where a pixel ends. A blur's loop is given one pointer for each *tap*, and
// combines the values at the same offset from each. The taps are a pixel apart in a horizontal
// pass and a row apart in a vertical one, so one loop serves both.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/kernels/detail/kernel_table.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// A loop may read and write this many bytes past the end of a row of scratch, but never past a row
// of the caller's. It is what one step covers with SVE's longest vectors.
inline constexpr std::size_t stencil_slack = 1024;

// Sharpens `count` bytes of each of `rows` rows. `in` has a further pixel on every side.
struct SharpenJob {
  InRows in;
  OutRows out;
  int count;
  int rows;
  int channels;
  float factor;
};

// One pass of Pillow's blur. The pixels up to `radius` away weigh `inner`, and the next on either
// side weighs `outer`. The weights add up to 2^24, or to one less.
struct BoxPass {
  int radius;
  std::uint32_t inner;
  std::uint32_t outer;
  // Whether the bytes are the same if `inner` is made even and `outer` takes all the rest.
  bool balanced;
};

// Beyond this radius a running sum is faster than adding up the taps.
inline constexpr int widest_tapped_box = 31;

// One axis of torchvision's blur. `weights[i]` is for both taps that are `i` from the middle one.
struct GaussianPass {
  int radius;
  const float* weights;
};

// In each of these, `taps` points to the middle tap.
struct StencilKernels {
  Isa isa;
  void (*sharpen)(const SharpenJob& job);
  void (*widen)(const std::uint8_t* in, std::uint16_t* out, int count);
  void (*box)(const BoxPass& pass, const std::uint16_t* const* taps, std::uint16_t* out, int count);
  void (*narrow)(const std::uint16_t* in, std::uint8_t* out, int count);
  void (*to_floats)(const std::uint8_t* in, float* out, int count);
  void (*convolve)(const GaussianPass& pass, const float* const* taps, float* out, int count);
  // It rounds halves to even, as torch does.
  void (*convolve_to_bytes)(const GaussianPass& pass, const float* const* taps, std::uint8_t* out,
                            int count);
};

StencilKernels active_stencil_kernels();

// The elements from one row of scratch to the next, so that each starts a cache line.
template <class T>
constexpr std::size_t stencil_pitch(std::size_t count) {
  return (count * sizeof(T) + 63) / 64 * 64 / sizeof(T);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
