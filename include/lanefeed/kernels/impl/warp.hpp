#pragma once

#include <cstring>
#include <new>

#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/detail/warp/footprint.hpp"
#include "lanefeed/kernels/detail/warp/lines.hpp"
#include "lanefeed/kernels/detail/warp/nearest.hpp"
#include "lanefeed/kernels/detail/warp/tiles.hpp"
#include "lanefeed/kernels/detail/warp/windowed.hpp"
#include "lanefeed/kernels/vector/arm.hpp"
#include "lanefeed/kernels/vector/x86.hpp"
#include "lanefeed/kernels/warp.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline WarpKernels active_warp_kernels() {
  const Isa isa = active_isa();
  switch (isa) {
#if LANEFEED_BUILD_AVX2
    case Isa::avx2:
      return {isa, avx2::warping::offsets, avx2::warping::pick_rows, avx2::warping::tile,
              avx2::warping::line};
#endif
#if LANEFEED_BUILD_NEON
    case Isa::neon:
    case Isa::neon_dot:
#if LANEFEED_BUILD_SVE
      if (mixes_in_sve()) {
        return {isa, sve::warping::offsets, neon::warping::pick_rows, neon::warping::tile,
                neon::warping::line};
      }
#endif
      return {isa, neon::warping::offsets, neon::warping::pick_rows, neon::warping::tile,
              neon::warping::line};
#endif
#if LANEFEED_BUILD_SVE
    // Tiles stay on NEON: a staged pixel is 128 bits, and each comes from an address of its own.
    case Isa::sve:
    case Isa::sve2:
      return {isa, sve::warping::offsets, neon::warping::pick_rows, neon::warping::tile,
              sve::warping::line};
#endif
    default:
      return {Isa::portable, portable::warping::offsets, nullptr, nullptr, nullptr};
  }
}

// Of a fixed size, whatever the images'.
struct WarpScratch {
  TileScratch tiles;
  LineScratch lines;
};

inline void run_warp(const WarpJob& job, Buffer<std::uint8_t>& buffer) {
  const WarpKernels kernels = active_warp_kernels();
  // At a pixel's centre, every filter gives that pixel.
  if ((job.filter == Filter::nearest && !job.perspective) || lands_on_grid(job, 1))
    return warp_nearest(kernels, job);
  if (kernels.tile == nullptr) return sample(job, job.window);
  auto* scratch = new (buffer.reserve(sizeof(WarpScratch))) WarpScratch;
  TileWarper tiles(kernels, job, scratch->tiles);
  if (!moves_along_one_axis(job)) return tiles.warp(job.window);
  LineWarper(kernels, job, scratch->lines, tiles).warp();
}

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
    if (!is_finite(values[i]))
      fail<ArgumentError>("the warp's coefficient %c is %g: it must be finite", 'a' + i, values[i]);
  }
}

LANEFEED_INLINE Rect warp_source_window(const WarpGeometry& geometry) {
  check_warp(geometry);
  if (!is_well_conditioned(geometry)) return {0, 0, geometry.source.width, geometry.source.height};
  // Two pixels for the taps, and the rest for rounding, which adds up in fixed point.
  const int margin = 3 + (geometry.output.width + geometry.output.height) / 65536;
  const Footprint places = footprint(geometry, geometry.window);
  const Size size = geometry.source;
  const int left = clamp_index(floor_to_int(places.low.x) - margin, size.width);
  const int top = clamp_index(floor_to_int(places.low.y) - margin, size.height);
  return {left, top, clamp_index(floor_to_int(places.high.x) + margin, size.width) + 1 - left,
          clamp_index(floor_to_int(places.high.y) + margin, size.height) + 1 - top};
}

LANEFEED_INLINE void warp(const WarpGeometry& geometry, ImageView<const std::uint8_t> source,
                          Fill fill, Buffer<std::uint8_t>& scratch,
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
  run_warp(job, scratch);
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
