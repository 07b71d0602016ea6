// The blur and sharpness loops. Included once for each target.

namespace stencil {

namespace narrower = narrower::stencil;

using Bytes = hn::ScalableTag<std::uint8_t>;
using Shorts = hn::ScalableTag<std::uint16_t>;
using SignedShorts = hn::RebindToSigned<Shorts>;

template <class D>
HWY_INLINE int lanes(D d) {
  return static_cast<int>(hn::Lanes(d));
}

// The lowest 16 bits of `value`, in every lane.
HWY_INLINE hn::Vec<Shorts> shorts(std::uint32_t value) {
  return hn::Set(Shorts(), static_cast<std::uint16_t>(value));
}

#include "lanefeed/kernels/vector/stencil/box_inl.hpp"
#include "lanefeed/kernels/vector/stencil/convolve_inl.hpp"
#include "lanefeed/kernels/vector/stencil/sharpen_inl.hpp"

}  // namespace stencil
