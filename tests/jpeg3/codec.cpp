// The codec's definitions, and no others.
#define LANEFEED_IMPLEMENTATION
#include "lanefeed/codec/decoder.hpp"

#if LIBJPEG_TURBO_VERSION_NUMBER < LEAST_JPEG_VERSION
#error "CMake has found another libjpeg-turbo"
#endif
