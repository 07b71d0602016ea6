// The codec's definitions, and no others.
#define LANEFEED_IMPLEMENTATION
#include "lanefeed/codec/decoder.hpp"

static_assert(LIBJPEG_TURBO_VERSION_NUMBER >= 3000000, "CMake has found another libjpeg-turbo");
