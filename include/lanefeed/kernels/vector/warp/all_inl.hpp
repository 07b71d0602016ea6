// The warp loops. Included once for each Highway target.

namespace warping {

using Floats = hn::ScalableTag<float>;
using Ints = hn::ScalableTag<std::int32_t>;
using Words = hn::ScalableTag<std::uint32_t>;
using Bytes = hn::ScalableTag<std::uint8_t>;
using FloatVec = hn::Vec<Floats>;
using WordVec = hn::Vec<Words>;
using ByteVec = hn::Vec<Bytes>;

#include "lanefeed/kernels/vector/warp/line_inl.hpp"
#include "lanefeed/kernels/vector/warp/offsets_inl.hpp"

#if HWY_TARGET != HWY_SVE
#include "lanefeed/kernels/vector/warp/tile_inl.hpp"

// This needs the above.
#include "lanefeed/kernels/vector/warp/quick_places_inl.hpp"

// The filters, which need both.
#include "lanefeed/kernels/vector/warp/bicubic_inl.hpp"
#include "lanefeed/kernels/vector/warp/bilinear_inl.hpp"
#include "lanefeed/kernels/vector/warp/nearest_inl.hpp"

inline void tile(const WarpJob& job, int taps, WarpTile& work) {
  Places places(job, work, taps);
  if (taps == 4) return bicubic_tile(job, work, places);
  stage_words(job, work);
  taps == 2 ? bilinear_tile(job, work, places) : nearest_tile(job, work, places);
}
#endif

}  // namespace warping
