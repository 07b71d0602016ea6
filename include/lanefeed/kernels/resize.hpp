// Antialiased resizing, with the bytes of Pillow's Image.resize.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/detail/resize_scratch.hpp"
#include "lanefeed/kernels/filter.hpp"

namespace lanefeed {

/// Whose bytes to give. The two differ in when they filter vertically first.
enum class Pillow { v12 = 12, v13 = 13 };

/// Resize `box` of an image of size `source` to size `output`, and keep only `window` of that.
/// Weights and pass order come from the full sizes, so a window has the bytes of the whole.
struct ResizeGeometry {
  Size source;
  Box box;
  Size output;
  Rect window;
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// What Resizer does, for callers whose filter varies or whose rows arrive in strips. `rows`
// yields the source window; all of it is read.
Rect resize_source_window(const ResizeGeometry& geometry, Filter filter);
void resize(const ResizeGeometry& geometry, Filter filter, Pillow pillow, RowReader& rows,
            ResizeScratch& scratch, ImageView<std::uint8_t> destination);

}  // namespace detail

/// Filters each channel on its own. It owns its scratch memory, so use one for each thread.
/// Source and destination must not overlap. Each call throws ArgumentError for an empty view,
/// unequal channels, or a box or window outside its image.
class Resizer {
 public:
  explicit Resizer(Filter filter = Filter::bilinear, Pillow pillow = Pillow::v13)
      : filter_(filter), pillow_(pillow) {}

  /// Resizes all of `source` to the size of `destination`.
  void operator()(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination);

  /// Resizes `box` of `source`. Unlike with a crop, the filter also reads pixels around the box.
  void operator()(ImageView<const std::uint8_t> source, Box box,
                  ImageView<std::uint8_t> destination);

  /// The general form. `source` holds just `source_window(geometry)` of the image, and
  /// `destination` just `geometry.window` of the result.
  void operator()(const ResizeGeometry& geometry, ImageView<const std::uint8_t> source,
                  ImageView<std::uint8_t> destination);

  /// The part of the source image that the general form reads.
  Rect source_window(const ResizeGeometry& geometry) const {
    return detail::resize_source_window(geometry, filter_);
  }

 private:
  Filter filter_;
  Pillow pillow_;
  detail::ResizeScratch scratch_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/resize.hpp"
#endif
