#pragma once

#include <cstring>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/detail/convolution.hpp"
#include "lanefeed/kernels/detail/nearest.hpp"
#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/kernels/impl/dispatch.hpp"
#include "lanefeed/kernels/resize.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_geometry(const ResizeGeometry& geometry, Filter filter) {
  if (filter < Filter::nearest || filter > Filter::lanczos) {
    fail<ArgumentError>("%d is not a filter", static_cast<int>(filter));
  }
  check_size(geometry.source, "the source of the resize");
  check_size(geometry.output, "the output of the resize");
  check_inside(geometry.window, geometry.output, "the output window");
  const Box box = geometry.box;
  // Written so that a NaN fails.
  const bool inside = box.left >= 0 && box.top >= 0 &&
                      box.right <= static_cast<float>(geometry.source.width) &&
                      box.bottom <= static_cast<float>(geometry.source.height);
  if (!(inside && box.left < box.right && box.top < box.bottom)) {
    fail<ArgumentError>("the box from (%g, %g) to (%g, %g) is %s its %dx%d image", double{box.left},
                        double{box.top}, double{box.right}, double{box.bottom},
                        inside ? "empty in" : "outside", geometry.source.width,
                        geometry.source.height);
  }
}

inline Axis horizontal_axis(const ResizeGeometry& g, Filter filter) {
  return {filter,         g.source.width, g.box.left,    g.box.right,
          g.output.width, g.window.x,     g.window.width};
}

inline Axis vertical_axis(const ResizeGeometry& g, Filter filter) {
  return {filter,          g.source.height, g.box.top,      g.box.bottom,
          g.output.height, g.window.y,      g.window.height};
}

LANEFEED_INLINE void check_pillow(Pillow pillow) {
  if (pillow != Pillow::v12 && pillow != Pillow::v13 && pillow != pillow_12_1) {
    fail<ArgumentError>("Pillow %d is not supported: use 12 or 13", static_cast<int>(pillow));
  }
}

// Each pass rounds to 8 bits, so their order shows in the result.
inline bool filters_vertically_first(Size source, Size output, Pillow pillow) {
  if (pillow == pillow_12_1) return false;
  const int shrink = source.height - output.height;
  if (pillow == Pillow::v12) return shrink > 0 && source.height > source.width * 100;
  return shrink > 0 && shrink > 2 * (source.width - output.width);
}

LANEFEED_INLINE Rect resize_source_window(const ResizeGeometry& geometry, Filter filter) {
  check_geometry(geometry, filter);
  const Taps x = horizontal_axis(geometry, filter).window();
  const Taps y = vertical_axis(geometry, filter).window();
  return {x.begin, y.begin, x.end - x.begin, y.end - y.begin};
}

LANEFEED_INLINE void resize(const ResizeGeometry& geometry, Filter filter, Pillow pillow,
                            RowReader& rows, ResizeScratch& scratch,
                            ImageView<std::uint8_t> destination) {
  check_geometry(geometry, filter);
  check_pillow(pillow);
  if (destination.size() != geometry.window.size()) {
    fail<ArgumentError>("the destination is %dx%d, but the output window is %dx%d",
                        destination.width(), destination.height(), geometry.window.width,
                        geometry.window.height);
  }
  const Kernels kernels = active_kernels();
  const Axis x = horizontal_axis(geometry, filter);
  const Axis y = vertical_axis(geometry, filter);
  if (x.is_crop && y.is_crop) {
    const std::size_t bytes = static_cast<std::size_t>(x.count) * destination.channels();
    for (int top = 0; top < y.count; top += 16) {
      const ImageView<const std::uint8_t> strip = rows.read(lesser(16, y.count - top));
      for (int row = 0; row < strip.height(); ++row)
        std::memcpy(destination.row(top + row), strip.row(row), bytes);
    }
    return;
  }
  if (filter == Filter::nearest) return resize_nearest(kernels, x, y, rows, scratch, destination);

  const FilterLoops& loops =
      x.is_positive() && y.is_positive() ? kernels.positive_weights : kernels.any_weights;
  Convolution convolution(loops, x, y, rows, scratch, destination);
  if (x.is_crop) {
    convolution.vertical_only();
  } else if (y.is_crop) {
    convolution.horizontal_only();
  } else if (filters_vertically_first(geometry.source, geometry.output, pillow)) {
    convolution.vertical_then_horizontal();
  } else {
    convolution.horizontal_then_vertical();
  }
}

}  // namespace detail

LANEFEED_INLINE void Resizer::operator()(ImageView<const std::uint8_t> source,
                                         ImageView<std::uint8_t> destination) {
  (*this)(source,
          Box{0, 0, static_cast<float>(source.width()), static_cast<float>(source.height())},
          destination);
}

LANEFEED_INLINE void Resizer::operator()(ImageView<const std::uint8_t> source, Box box,
                                         ImageView<std::uint8_t> destination) {
  const ResizeGeometry geometry = {source.size(), box, destination.size(),
                                   Rect{0, 0, destination.width(), destination.height()}};
  (*this)(geometry, crop(source, source_window(geometry)), destination);
}

LANEFEED_INLINE void Resizer::operator()(const ResizeGeometry& geometry,
                                         ImageView<const std::uint8_t> source,
                                         ImageView<std::uint8_t> destination) {
  const Rect window = source_window(geometry);
  if (source.size() != window.size()) {
    detail::fail<ArgumentError>("the source is %dx%d, but the source window is %dx%d at (%d, %d)",
                                source.width(), source.height(), window.width, window.height,
                                window.x, window.y);
  }
  if (source.channels() != destination.channels()) {
    detail::fail<ArgumentError>("cannot resize %d channels into %d", source.channels(),
                                destination.channels());
  }
  const detail::InUse::Claim claim(in_use_, "Resizer");
  detail::ViewReader rows(source);
  detail::resize(geometry, filter_, pillow_, rows, scratch_, destination);
}

LANEFEED_INLINE Rect Resizer::source_window(const ResizeGeometry& geometry) const {
  return detail::resize_source_window(geometry, filter_);
}

LANEFEED_END_NAMESPACE
