// The colour loops. Included once for each Highway target.
//
// The loops are written once. Each target supplies these steps, in its own cheapest way:
// - `load_rgb` splits a vector's worth of pixels into channels, and `grey_of` weighs them.
// - `store_grey` writes each byte three times.
// - `on_line` evaluates a BlendLine.
// - `quarter` widens a fourth of a vector's bytes, and `from_quarters` clamps them back in place.
// - `unfused_product` keeps a compiler from fusing it with the addition that follows.
// - `look_up_bytes` sends a run of bytes through one table. AVX2 has a whole `look_up` instead.

namespace color {

using Bytes = hn::ScalableTag<std::uint8_t>;
using Shorts = hn::ScalableTag<std::uint16_t>;
using Ints = hn::ScalableTag<std::int32_t>;
using Reals = hn::ScalableTag<float>;
using ByteVec = hn::Vec<Bytes>;
using ShortVec = hn::Vec<Shorts>;
using IntVec = hn::Vec<Ints>;
using RealVec = hn::Vec<Reals>;

HWY_INLINE std::ptrdiff_t lanes() { return static_cast<std::ptrdiff_t>(hn::Lanes(Bytes())); }
HWY_INLINE ByteVec load(const std::uint8_t* from) { return hn::LoadU(Bytes(), from); }
HWY_INLINE void store(ByteVec bytes, std::uint8_t* to) { hn::StoreU(bytes, Bytes(), to); }
HWY_INLINE ByteVec bytes_of(std::uint8_t value) { return hn::Set(Bytes(), value); }
HWY_INLINE ShortVec shorts_of(int value) {
  return hn::Set(Shorts(), static_cast<std::uint16_t>(value));
}

// The even bytes or the odd ones. No lane moves, so this is cheap on every target.
HWY_INLINE ShortVec evens(ByteVec bytes) {
  return hn::And(hn::BitCast(Shorts(), bytes), shorts_of(255));
}
HWY_INLINE ShortVec odds(ByteVec bytes) { return hn::ShiftRight<8>(hn::BitCast(Shorts(), bytes)); }
HWY_INLINE ByteVec woven(ShortVec even, ShortVec odd) {
  return hn::BitCast(Bytes(), hn::Or(even, hn::ShiftLeft<8>(odd)));
}

// Of numbers that fit. On x86, Highway's own spends more on those that do not.
HWY_INLINE IntVec truncated(RealVec numbers) {
#if HWY_TARGET == HWY_AVX2
  return IntVec{_mm256_cvttps_epi32(numbers.raw)};
#else
  return hn::ConvertTo(Ints(), numbers);
#endif
}

#if HWY_TARGET == HWY_AVX2
#include "lanefeed/kernels/vector/color/steps_avx2_inl.hpp"
#include "lanefeed/kernels/vector/color/tables_avx2_inl.hpp"
#elif HWY_TARGET == HWY_SVE
#include "lanefeed/kernels/vector/color/steps_sve_inl.hpp"
#else
#include "lanefeed/kernels/vector/color/steps_neon_inl.hpp"
#endif

#include "lanefeed/kernels/vector/color/blend_inl.hpp"
#include "lanefeed/kernels/vector/color/hue_inl.hpp"
#include "lanefeed/kernels/vector/color/levels_inl.hpp"

inline ColorLoops loops() {
  return {static_cast<int>(lanes()),
          look_up,
          change_bits,
          to_grey,
          shift_hue,
          blend_floats,
          blend_line,
          blend_line_from_grey,
          fit_line,
          sum_grey,
          widen_ranges};
}

}  // namespace color
