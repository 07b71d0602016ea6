// Antialiased resizing, with the bytes of Pillow's Image.resize.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/in_use.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/kernels/detail/resize_scratch.hpp"
#include "lanefeed/kernels/filter.hpp"

namespace lanefeed {

/// Whose bytes to give. The two differ in when they filter vertically first. The default stays
/// `v13` in every release.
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
// Up to 12.1, Pillow always filters horizontally first. Only wrappers of an installed Pillow ask
// for that.
inline constexpr auto pillow_12_1 = static_cast<Pillow>(1201);
}  // namespace detail

/// Filters each channel on its own. It owns its scratch memory, so use one for each thread.
/// Source and destination must not overlap. Each call throws ArgumentError for an empty view,
/// unequal channels, a box or window outside its image, or if another thread is using it.
class Resizer {
 public:
  /// Allocates nothing. The scratch grows on first use; assign a new Resizer to give it back.
  explicit Resizer(Filter filter = Filter::bilinear, Pillow pillow = Pillow::v13)
      : filter_(filter), pillow_(pillow) {}
  /// A copy has the same settings, and scratch of its own.
  Resizer(const Resizer& other) : Resizer(other.filter_, other.pillow_) {}
  Resizer& operator=(const Resizer& other) { return *this = Resizer(other); }
  Resizer(Resizer&& other) noexcept = default;
  Resizer& operator=(Resizer&& other) noexcept = default;

  /// Resizes all of `source` to the size of `destination`.
  void operator()(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination);

  /// Resizes `box` of `source`. Unlike with a crop, the filter also reads pixels around the box.
  void operator()(ImageView<const std::uint8_t> source, Box box,
                  ImageView<std::uint8_t> destination);

  /// Write `Box{left, top, right, bottom}`, or pass `crop(source, rect)`: they differ in bytes.
  void operator()(ImageView<const std::uint8_t> source, Rect rect,
                  ImageView<std::uint8_t> destination) = delete;

  /// The general form. `source` holds just `source_window(geometry)` of the image, and
  /// `destination` just `geometry.window` of the result.
  void operator()(const ResizeGeometry& geometry, ImageView<const std::uint8_t> source,
                  ImageView<std::uint8_t> destination);

  /// The part of the source image that the general form reads.
  Rect source_window(const ResizeGeometry& geometry) const;

 private:
  Filter filter_;
  Pillow pillow_;
  detail::ResizeScratch scratch_;
  detail::InUse in_use_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/resize.hpp"
#endif
