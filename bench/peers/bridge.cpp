// A C interface to the resizer, for ctypes.
#include <cstdint>

#include "lanefeed/kernels.hpp"

namespace lf = lanefeed;

extern "C" {

// A Resizer keeps its memory between calls, but never its weights.
void* bridge_new(int filter) { return new lf::Resizer(static_cast<lf::Filter>(filter)); }

void bridge_resize(void* resizer, const std::uint8_t* in, int width, int height, std::uint8_t* out,
                   int out_width, int out_height) {
  (*static_cast<lf::Resizer*>(resizer))({in, {width, height}, 3},
                                        {out, {out_width, out_height}, 3});
}
}
