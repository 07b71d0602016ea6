// Changes each pixel's colour in place, which no flip can disturb.
#pragma once

#include <cstdint>
#include <optional>

#include "lanefeed/kernels/color.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct ColorOp {
  using Kernel = void (*)(Canvas::In, Canvas::Out, double);

  // What an output pixel depends on, besides the value.
  enum class Reads : std::uint8_t { its_pixel, all_pixels };

  const char* name;
  Kernel kernel;
  std::optional<double> value;
  Reads reads = Reads::its_pixel;

  Rect needs(const OpFrame& frame) const {
    return reads == Reads::all_pixels ? whole(frame.input) : frame.wanted;
  }

  void apply(const OpFrame& frame, Canvas& canvas) const {
    const Canvas::In in = canvas.mirrored_pixels();
    const Canvas::Out out = canvas.overwritable();
    kernel(in, out, value.value_or(0));
    canvas.hold(out, relative_to(frame.wanted, frame.needed));
  }

  Point map(const OpFrame& /*frame*/, Point point) const { return point; }

  void report(DrawnOp& op) const {
    op.name = name;
    if (value) report_as(op, name, {*value});
  }
};

inline void add_color(OpList& ops, const ColorOp& op) {
  ops.add(OpRole::recolor, op, ops.output_size());
}

template <void (*kernel)(Canvas::In, Canvas::Out)>
void without_value(Canvas::In in, Canvas::Out out, double /*value*/) {
  kernel(in, out);
}

inline void add_brightness(OpList& ops, double factor) {
  add_color(ops, {"brightness", adjust_brightness, factor});
}

inline void add_contrast(OpList& ops, double factor) {
  add_color(ops, {"contrast", adjust_contrast, factor, ColorOp::Reads::all_pixels});
}

inline void add_saturation(OpList& ops, double factor) {
  add_color(ops, {"saturation", adjust_saturation, factor});
}

inline void add_hue(OpList& ops, double hue_factor) {
  add_color(ops, {"hue", adjust_hue, hue_factor});
}

inline void add_invert(OpList& ops) { add_color(ops, {"invert", without_value<invert>, {}}); }

inline void add_posterize(OpList& ops, int bits) {
  const auto kernel = [](Canvas::In in, Canvas::Out out, double value) {
    posterize(in, out, static_cast<int>(value));
  };
  add_color(ops, {"posterize", kernel, bits});
}

inline void add_solarize(OpList& ops, double threshold) {
  add_color(ops, {"solarize", solarize, threshold});
}

// timm's: adds `amount`, from 0 to 128, to the levels below 128.
inline void add_solarize_add(OpList& ops, int amount) {
  const auto kernel = [](Canvas::In in, Canvas::Out out, double value) {
    const int added = static_cast<int>(value);
    Table table = {};
    for (auto& levels : table.levels) {
      for (int i = 0; i < 256; ++i) levels[i] = static_cast<std::uint8_t>(i < 128 ? i + added : i);
    }
    apply_table(in, out, table);
  };
  add_color(ops, {"solarize_add", kernel, amount});
}

inline void add_autocontrast(OpList& ops) {
  add_color(ops, {"autocontrast", without_value<autocontrast>, {}, ColorOp::Reads::all_pixels});
}

inline void add_equalize(OpList& ops) {
  add_color(ops, {"equalize", without_value<equalize>, {}, ColorOp::Reads::all_pixels});
}

}  // namespace detail
LANEFEED_END_NAMESPACE
