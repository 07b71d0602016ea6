#pragma once

#include <cstring>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/detail/warp/footprint.hpp"
#include "lanefeed/kernels/detail/warp/nearest.hpp"
#include "lanefeed/kernels/detail/warp/windowed.hpp"
#include "lanefeed/kernels/warp.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_warp(const WarpGeometry& geometry) {
  const Filter filter = geometry.filter;
  if (filter != Filter::nearest && filter != Filter::bilinear && filter != Filter::bicubic) {
    fail<ArgumentError>("a warp cannot use filter %d: it takes nearest, bilinear or bicubic",
                        static_cast<int>(filter));
  }
  check_size(geometry.source, "the source of the warp");
  check_size(geometry.output, "the output of the warp");
  check_inside(geometry.window, geometry.output, "the output window");
  const Perspective& m = geometry.matrix;
  const double values[] = {m.a, m.b, m.c, m.d, m.e, m.f, m.g, m.h};
  for (int i = 0; i < (geometry.perspective ? 8 : 6); ++i) {
    // On the bits, since -ffinite-math-only folds std::isfinite to true.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &values[i], sizeof bits);
    if ((bits >> 52 & 0x7ff) == 0x7ff)
      fail<ArgumentError>("the warp's coefficient %c is %g: it must be finite", 'a' + i, values[i]);
  }
}

LANEFEED_INLINE Rect warp_source_window(const WarpGeometry& geometry) {
  check_warp(geometry);
  if (!is_well_conditioned(geometry)) return {0, 0, geometry.source.width, geometry.source.height};
  // Two pixels for the taps, and the rest for rounding, which adds up in fixed point.
  const int margin = 3 + (geometry.output.width + geometry.output.height) / 65536;
  return footprint(geometry, geometry.window, margin);
}

LANEFEED_INLINE void warp(const WarpGeometry& geometry, ImageView<const std::uint8_t> source,
                          Fill fill, Buffer<std::uint8_t>& /*scratch*/,
                          ImageView<std::uint8_t> destination) {
  const Rect held = warp_source_window(geometry);
  const Rect window = geometry.window;
  if (source.size() != held.size() || destination.size() != window.size()) {
    fail<ArgumentError>("cannot warp %dx%d into %dx%d: the windows are %dx%d and %dx%d",
                        source.width(), source.height(), destination.width(), destination.height(),
                        held.width, held.height, window.width, window.height);
  }
  const int channels = source.channels();
  if (channels != destination.channels() || (channels != 1 && channels != 3)) {
    fail<ArgumentError>("cannot warp %d channels into %d: both images must have 1, or both 3",
                        channels, destination.channels());
  }
  const WarpJob job = {geometry,
                       held,
                       {source.data(), source.row_bytes()},
                       {destination.data(), destination.row_bytes()},
                       channels,
                       fill};
  if (job.filter == Filter::nearest && !job.perspective) {
    const bool scales_only = job.matrix.b == 0 && job.matrix.d == 0;
    return !scales_only && fits_fixed_point(job) ? nearest_in_fixed_point(job)
                                                 : nearest_in_doubles(job);
  }
  for (int y = window.y; y < window.y + window.height; ++y) {
    for (int x = window.x; x < window.x + window.width; ++x) sample(job, x, y);
  }
}

inline void warp_whole(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                       const Perspective& matrix, bool perspective, Filter filter, Fill fill) {
  const Size size = destination.size();
  const WarpGeometry geometry = {source.size(), size,        {0, 0, size.width, size.height},
                                 matrix,        perspective, filter};
  Buffer<std::uint8_t> scratch;
  warp(geometry, crop(source, warp_source_window(geometry)), fill, scratch, destination);
}

}  // namespace detail

LANEFEED_INLINE void warp_affine(ImageView<const std::uint8_t> source,
                                 ImageView<std::uint8_t> destination, const Affine& matrix,
                                 Filter filter, Fill fill) {
  const Affine& m = matrix;
  detail::warp_whole(source, destination, {m.a, m.b, m.c, m.d, m.e, m.f}, false, filter, fill);
}

LANEFEED_INLINE void warp_perspective(ImageView<const std::uint8_t> source,
                                      ImageView<std::uint8_t> destination,
                                      const Perspective& matrix, Filter filter, Fill fill) {
  detail::warp_whole(source, destination, matrix, true, filter, fill);
}

LANEFEED_END_NAMESPACE
