// Overwrites a rectangle: of the bytes, or after Normalize, of the floats in the slot.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/rng.hpp"
#include "lanefeed/kernels/detail/portable_collate.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/normal_draws.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Writes one float, rounded as `collate` rounds it.
inline void store_float(float value, DType dtype, std::uint8_t* element) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  if (dtype == DType::float32) {
    std::memcpy(element, &bits, sizeof bits);
    return;
  }
  const auto half = dtype == DType::float16
                        ? portable::float16_bits(bits)
                        : static_cast<std::uint16_t>(portable::shift_to_even(bits, 16));
  std::memcpy(element, &half, sizeof half);
}

struct EraseOp {
  Rect rect;
  float values[4];  // one for each channel
  bool on_floats;

  Rect needs(const OpFrame& frame) const { return frame.wanted; }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    std::uint8_t pixel[4 * sizeof(float)];
    if (on_floats) {
      const AnyTensorView part = canvas.stored_part(rect);
      for (std::size_t c = 0; c < 4; ++c) {
        store_float(values[c], part.dtype(), pixel + c * element_bytes(part.dtype()));
      }
      return fill_rect(part, whole(part.size()), pixel);
    }
    for (int c = 0; c < 4; ++c) pixel[c] = static_cast<std::uint8_t>(values[c]);
    if (!is_grey({pixel[0], pixel[1], pixel[2]})) canvas.widen();
    fill_rect(canvas.writable_pixels(), relative_to(overlap(rect, frame.wanted), frame.wanted),
              pixel);
  }

  Point map(const OpFrame& /*frame*/, Point point) const { return point; }

  void report(DrawnOp& op) const {
    report_as(op, "erase", rect);
    for (const float value : values) op.values[op.value_count++] = static_cast<double>(value);
  }
};

// With standard normal noise. It is drawn plane by plane, whatever the slot's layout.
struct EraseWithNoiseOp {
  Rect rect;
  Rng rng;

  Rect needs(const OpFrame& frame) const { return frame.wanted; }

  void apply(const OpFrame& /*frame*/, Canvas& canvas) const {
    const AnyTensorView part = canvas.stored_part(rect);
    const DType dtype = part.dtype();
    const auto element = static_cast<std::ptrdiff_t>(element_bytes(dtype));
    const bool planar = part.layout() == Layout::nchw;
    const std::ptrdiff_t step = planar ? element : element * part.channels();
    constexpr int piece = 256;
    float numbers[piece];
    NormalDraws normal(rng);
    for (int c = 0; c < part.channels(); ++c) {
      for (int y = 0; y < rect.height; ++y) {
        std::uint8_t* row = static_cast<std::uint8_t*>(part.data()) + y * part.strides().row_bytes +
                            c * (planar ? part.strides().plane_bytes : element);
        for (int x = 0; x < rect.width; x += piece) {
          const int count = std::min(rect.width - x, int{piece});
          normal.fill(numbers, count);
          if (planar && dtype == DType::float32) {
            std::memcpy(row + x * step, numbers, static_cast<std::size_t>(count) * sizeof(float));
          } else {
            for (int i = 0; i < count; ++i) store_float(numbers[i], dtype, row + (x + i) * step);
          }
        }
      }
    }
  }

  Point map(const OpFrame& /*frame*/, Point point) const { return point; }
  void report(DrawnOp& op) const { report_as(op, "erase_with_noise", rect); }
};

// `rect` is inside the image, and not empty. Before Normalize, the values are from 0 to 255.
inline void add_erase(OpList& ops, Rect rect, const float (&values)[4]) {
  ops.add(OpRole::recolor,
          EraseOp{rect, {values[0], values[1], values[2], values[3]}, ops.normalizes()},
          ops.output_size());
}

// Only after Normalize.
inline void add_erase_with_noise(OpList& ops, Rect rect, Rng rng) {
  ops.add(OpRole::recolor, EraseWithNoiseOp{rect, rng}, ops.output_size());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
