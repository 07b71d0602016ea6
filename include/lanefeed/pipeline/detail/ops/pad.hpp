// Keeps a rectangle that reaches outside the image.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/ops/crop.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The columns, or the rows, of an image that is continued by its edge or its mirror images.
struct PaddedAxis {
  PaddingMode mode;
  int length;

  // The pixel that `index` shows. As in numpy.pad, mirror images repeat for as far as it takes.
  int source(int index) const {
    if (index >= 0 && index < length) return index;
    if (mode == PaddingMode::edge || length == 1) return std::clamp(index, 0, length - 1);
    const bool repeats_edge = mode == PaddingMode::symmetric;
    const int period = repeats_edge ? 2 * length : 2 * length - 2;
    const int phase = (index % period + period) % period;
    return phase < length ? phase : period - phase - (repeats_edge ? 1 : 0);
  }

  struct Extent {
    int start;
    int count;
  };

  // The pixels that a run of indices shows. The first alone, if that run is all fill.
  Extent sources(int start, int count) const {
    if (mode == PaddingMode::constant) {
      const int first = std::max(start, 0);
      const int end = std::min(start + count, length);
      return first < end ? Extent{first, end - first} : Extent{0, 1};
    }
    int low = length;
    int high = -1;
    for (int index = start; index < start + count; ++index) {
      low = std::min(low, source(index));
      high = std::max(high, source(index));
    }
    return {low, high - low + 1};
  }
};

struct PadOp : CropOp {
  PaddingMode mode;
  Fill fill;

  Rect needs(const OpFrame& frame) const {
    const Rect shown = shifted(frame.wanted, rect);
    const auto columns = PaddedAxis{mode, frame.input.width}.sources(shown.x, shown.width);
    const auto rows = PaddedAxis{mode, frame.input.height}.sources(shown.y, shown.height);
    return {columns.start, rows.start, columns.count, rows.count};
  }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    const Rect shown = shifted(frame.wanted, rect);
    const Rect inside = overlap(shown, whole(frame.input));
    if (inside == shown) return;
    if (mode != PaddingMode::constant) return repeat_pixels(frame, shown, canvas);
    canvas.surround(shown.size(), inside.width > 0 ? relative_to(inside, shown) : Rect{}, fill);
  }

  void report(DrawnOp& op) const {
    report_as(op, "pad", rect);
    op.padding_mode = mode;
    op.fill = fill;
  }

 private:
  void repeat_pixels(const OpFrame& frame, Rect shown, Canvas& canvas) const {
    const PaddedAxis columns = {mode, frame.input.width};
    const PaddedAxis rows = {mode, frame.input.height};
    const Canvas::In in = canvas.pixels();
    const Canvas::Out out = canvas.blank(shown.size());
    const int channels = in.channels();
    for (int y = 0; y < shown.height; ++y) {
      const std::uint8_t* row = in.row(rows.source(shown.y + y) - frame.needed.y);
      for (int x = 0; x < shown.width;) {
        const int column = columns.source(shown.x + x);
        const int run =
            column == shown.x + x ? std::min(columns.length - column, shown.width - x) : 1;
        std::memcpy(out.row(y) + x * channels, row + (column - frame.needed.x) * channels,
                    static_cast<std::size_t>(run) * static_cast<std::size_t>(channels));
        x += run;
      }
    }
    canvas.hold(out);
  }
};

inline bool is_inside(Rect rect, Size image) { return overlap(rect, whole(image)) == rect; }

// Keeps `rect`, wherever it lies. Its numbers are within a few times `max_side`.
inline void add_crop_or_pad(OpList& ops, Rect rect, PaddingMode mode, Fill fill) {
  if (is_inside(rect, ops.output_size())) return add_crop(ops, rect);
  ops.add(OpRole::pad, PadOp{{rect}, mode, fill}, rect.size());
}

// The rectangle that adds `padding` to an image.
inline Rect padded(Size image, const Padding& padding) {
  return {-padding.left, -padding.top, padding.left + image.width + padding.right,
          padding.top + image.height + padding.bottom};
}

}  // namespace detail
LANEFEED_END_NAMESPACE
