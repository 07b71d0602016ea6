// A caller with Highway kernels of their own, which needs the declarations-only mode.
#if !defined(HIGHWAY_FIRST)
#include <lanefeed/kernels.hpp>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dispatch/own_highway.cpp"
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/highway.h>

#if defined(HIGHWAY_FIRST)
#include <lanefeed/kernels.hpp>
#endif

HWY_BEFORE_NAMESPACE();
namespace caller::HWY_NAMESPACE {

void invert(std::uint8_t* bytes) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<std::uint8_t, 1> one;
  hn::StoreU(hn::Not(hn::LoadU(one, bytes)), one, bytes);
}

}  // namespace caller::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace caller {
HWY_EXPORT(invert);
void invert(std::uint8_t* bytes) { HWY_DYNAMIC_DISPATCH(invert)(bytes); }
}  // namespace caller

int main() {
  std::uint8_t pixels[2] = {10, 30};
  std::uint8_t mean = 0;
  lanefeed::Resizer resize(lanefeed::Filter::box);
  resize({pixels, {2, 1}, 1}, {&mean, {1, 1}, 1});
  caller::invert(&mean);
  return mean == 255 - 20 ? 0 : 1;
}
#endif
