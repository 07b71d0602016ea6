// The functions of zlib that libpng calls, on zlib-ng, which inflates faster.
//
// conda-forge's zlib-ng has names of its own. Its stream starts as zlib's does and is no longer, so
// libpng's serves as one. They differ from the checksum on, which libpng never looks at.

#include <stddef.h>
#include <zlib-ng.h>

// Where zlib's z_stream has them on a 64-bit system. The two headers cannot be included together.
_Static_assert(offsetof(zng_stream, avail_in) == 8 && offsetof(zng_stream, next_out) == 24 &&
                   offsetof(zng_stream, avail_out) == 32 && offsetof(zng_stream, msg) == 48 &&
                   offsetof(zng_stream, zalloc) == 64 && offsetof(zng_stream, zfree) == 72 &&
                   offsetof(zng_stream, opaque) == 80 && sizeof(zng_stream) <= 112,
               "zlib-ng's stream no longer fits zlib's");

static int is_known(const char* version, int stream_bytes) {
  return version[0] == '1' && stream_bytes == 112;
}

int inflateInit2_(zng_stream* stream, int bits, const char* version, int stream_bytes) {
  return is_known(version, stream_bytes) ? zng_inflateInit2(stream, bits) : Z_VERSION_ERROR;
}

int inflate(zng_stream* stream, int flush) { return zng_inflate(stream, flush); }
int inflateReset(zng_stream* stream) { return zng_inflateReset(stream); }
int inflateReset2(zng_stream* stream, int bits) { return zng_inflateReset2(stream, bits); }
int inflateEnd(zng_stream* stream) { return zng_inflateEnd(stream); }

// Lanefeed writes no PNG with libpng, but the linker takes that half of it too.
int deflateInit2_(zng_stream* stream, int level, int method, int bits, int memory, int strategy,
                  const char* version, int stream_bytes) {
  if (!is_known(version, stream_bytes)) return Z_VERSION_ERROR;
  return zng_deflateInit2(stream, level, method, bits, memory, strategy);
}

int deflate(zng_stream* stream, int flush) { return zng_deflate(stream, flush); }
int deflateReset(zng_stream* stream) { return zng_deflateReset(stream); }
int deflateEnd(zng_stream* stream) { return zng_deflateEnd(stream); }

unsigned long crc32(unsigned long crc, const uint8_t* bytes, unsigned count) {
  return zng_crc32((uint32_t)crc, bytes, count);
}
