// Undoes PNG's Paeth filter with SSE2. Most rows of a photo have that filter, and conda-forge's
// libpng for x86-64 is built without its vector code, so it spends half of a decode there.
//
// The linker's --wrap=png_read_filter_row sends libpng 1.6's calls here.

#include <emmintrin.h>
#include <png.h>
#include <stdint.h>

// One pixel of three or four bytes, in 16-bit lanes.
static inline __m128i load(const uint8_t* from, size_t bytes) {
  uint32_t pixel = from[0] | (uint32_t)from[1] << 8 | (uint32_t)from[2] << 16;
  if (bytes == 4) pixel |= (uint32_t)from[3] << 24;
  return _mm_unpacklo_epi8(_mm_cvtsi32_si128((int)pixel), _mm_setzero_si128());
}

static inline void store(__m128i lanes, uint8_t* to, size_t bytes) {
  const uint32_t pixel = (uint32_t)_mm_cvtsi128_si32(_mm_packus_epi16(lanes, lanes));
  to[0] = (uint8_t)pixel;
  to[1] = (uint8_t)(pixel >> 8);
  to[2] = (uint8_t)(pixel >> 16);
  if (bytes == 4) to[3] = (uint8_t)(pixel >> 24);
}

static inline __m128i choose(__m128i mask, __m128i yes, __m128i no) {
  return _mm_or_si128(_mm_and_si128(mask, yes), _mm_andnot_si128(mask, no));
}

// Whichever of the three is nearest to left + above - corner. Where 3 * corner - left - above lies
// between the other two, that is the corner. Otherwise it is the one that lies farther from there.
static inline __m128i predict(__m128i left, __m128i above, __m128i corner) {
  const __m128i low = _mm_min_epi16(left, above);
  const __m128i high = _mm_max_epi16(left, above);
  const __m128i thrice = _mm_add_epi16(corner, _mm_add_epi16(corner, corner));
  const __m128i point = _mm_sub_epi16(_mm_sub_epi16(thrice, above), left);
  const __m128i unless_high = choose(_mm_cmpgt_epi16(high, point), corner, low);
  return choose(_mm_cmpgt_epi16(point, low), unless_high, high);
}

static inline __attribute__((always_inline)) void undo_paeth(uint8_t* row, const uint8_t* previous,
                                                             size_t row_bytes, size_t bytes) {
  __m128i left = _mm_setzero_si128();
  __m128i corner = left;
  for (size_t x = 0; x + bytes <= row_bytes; x += bytes) {
    const __m128i above = load(previous + x, bytes);
    // Adding bytes wraps around, and leaves each lane's high half at zero.
    left = _mm_add_epi8(load(row + x, bytes), predict(left, above, corner));
    store(left, row + x, bytes);
    corner = above;
  }
}

void __real_png_read_filter_row(png_structp png, png_row_infop info, uint8_t* row,
                                const uint8_t* previous, int filter);

void __wrap_png_read_filter_row(png_structp png, png_row_infop info, uint8_t* row,
                                const uint8_t* previous, int filter) {
  if (filter == PNG_FILTER_VALUE_PAETH && info->pixel_depth == 24) {
    undo_paeth(row, previous, info->rowbytes, 3);
  } else if (filter == PNG_FILTER_VALUE_PAETH && info->pixel_depth == 32) {
    undo_paeth(row, previous, info->rowbytes, 4);
  } else {
    __real_png_read_filter_row(png, info, row, previous, filter);
  }
}
