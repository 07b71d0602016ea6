// Cuts a warp into tiles for the vector loop, and spares it those that need no arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/kernels/detail/warp/footprint.hpp"
#include "lanefeed/kernels/detail/warp/portable.hpp"
#include "lanefeed/kernels/detail/warp/rows.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct TileScratch {
  WarpTile tile;
  std::uint8_t padded[WarpTile::most_staged][WarpTile::most_staged * 3 + 28];
};

class TileWarper {
 public:
  TileWarper(const WarpKernels& kernels, const WarpJob& job, TileScratch& scratch)
      : kernels_(kernels), job_(job), scratch_(scratch), fill_(job, job.fill.levels) {
    scratch.tile.exact_in_floats = is_exact_in_floats(job);
  }

  void warp(Rect part) {
    constexpr int side = WarpTile::side;
    for (int y = 0; y < part.height; y += side) {
      for (int x = 0; x < part.width; x += side) {
        warp_tile(
            {part.x + x, part.y + y, lesser(side, part.width - x), lesser(side, part.height - y)});
      }
    }
  }

 private:
  void warp_tile(Rect part) {
    if (!is_well_conditioned(job_, part, double_reach)) return split(part);
    const Footprint places = footprint(job_, part);
    const Size size = job_.source;
    if (places.high.x < 0 || places.high.y < 0 || places.low.x >= size.width ||
        places.low.y >= size.height)
      return fill_.paint(part);
    const Columns across = taps_of(places.low.x, places.high.x, size.width);
    const Columns down = taps_of(places.low.y, places.high.y, size.height);
    const Rect staged = {across.begin, down.begin, across.end - across.begin,
                         down.end - down.begin};
    if (staged.width > WarpTile::most_staged || staged.height > WarpTile::most_staged)
      return split(part);

    WarpTile& tile = scratch_.tile;
    tile.part = part;
    tile.staged = staged;
    tile.all_inside = places.low.x >= 0 && places.low.y >= 0 && places.high.x < size.width &&
                      places.high.y < size.height;
    find_rows();
    const bool flat = is_flat();
    if (flat && tile.all_inside) return SolidColor(job_, tile.rows[0]).paint(part);
    kernels_.tile(job_, flat ? 1 : job_.taps(), tile);
    constexpr int full = WarpTile::side * 3;
    const int bytes = part.width * job_.channels;
    const OutRows out = {job_.output_pixel(part.x, part.y), job_.out.stride};
    for (int y = 0; y < part.height; ++y) {
      if (bytes == full) {
        std::memcpy(out[y], tile.result[y], full);
      } else {
        copy_bytes(tile.result[y], bytes, out[y]);
      }
    }
  }

  // A smaller tile stages less, and may keep clear of the horizon.
  void split(Rect part) {
    if (part.width <= 8 && part.height <= 8) return sample(job_, part);
    if (part.width > part.height) {
      const int half = (part.width + 15) / 16 * 8;
      warp_tile({part.x, part.y, half, part.height});
      warp_tile({part.x + half, part.y, part.width - half, part.height});
    } else {
      const int half = part.height / 2;
      warp_tile({part.x, part.y, part.width, half});
      warp_tile({part.x, part.y + half, part.width, part.height - half});
    }
  }

  // The taps of those coordinates from `low` to `high` that are inside the source.
  Columns taps_of(double low, double high, int size) const {
    const int taps = job_.taps();
    const double back = (taps - 1) / 2.0;
    return {floor_to_int((low < 0 ? 0 : low) - back),
            floor_to_int((high > size ? size : high) - back) + taps};
  }

  void find_rows() {
    WarpTile& tile = scratch_.tile;
    const Rect staged = tile.staged;
    const int left = staged.x - job_.held.x;
    const bool in_place =
        left >= 0 && (job_.held.width - left - staged.width) * job_.channels >= 28;
    if (in_place) {
      const InRows in = {job_.source_pixel(staged.x, job_.held.y), job_.in.stride};
      const int top = staged.y - job_.held.y;
      const int height = job_.held.height;
      for (int y = 0; y < staged.height; ++y) tile.rows[y] = in[clamp_index(top + y, height)];
      return;
    }
    for (int y = 0; y < staged.height; ++y) {
      copy_padded(job_, staged.x, staged.y + y, staged.width, scratch_.padded[y]);
      tile.rows[y] = scratch_.padded[y];
    }
  }

  // Whether all the staged pixels have one colour.
  bool is_flat() const {
    const WarpTile& tile = scratch_.tile;
    const auto bytes = static_cast<std::size_t>(tile.staged.width) * job_.channels;
    for (int y = tile.staged.height - 1; y > 0; --y) {
      if (std::memcmp(tile.rows[y], tile.rows[0], bytes) != 0) return false;
    }
    return std::memcmp(tile.rows[0], tile.rows[0] + job_.channels, bytes - job_.channels) == 0;
  }

  const WarpKernels& kernels_;
  const WarpJob& job_;
  TileScratch& scratch_;
  SolidColor fill_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
