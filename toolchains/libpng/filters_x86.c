// Undoes the PNG filters that photos have (Paeth, Sub and Up) with SSE4.1. conda-forge's libpng for
// x86-64 is built without its vector code, so it spends half of a decode on them.
//
// The linker's --wrap=png_read_filter_row sends libpng 1.6's calls here.

#include <png.h>
#include <smmintrin.h>
#include <stdint.h>
#include <string.h>

#define VECTOR_CODE __attribute__((target("sse4.1")))
#define INLINED inline __attribute__((always_inline)) VECTOR_CODE

// One pixel of three or four bytes, in 16-bit lanes.
static INLINED __m128i load(const uint8_t* from, size_t bytes) {
  int32_t pixel = 0;
  memcpy(&pixel, from, bytes);
  return _mm_cvtepu8_epi16(_mm_cvtsi32_si128(pixel));
}

static INLINED void store(__m128i lanes, uint8_t* to, size_t bytes) {
  const int32_t pixel = _mm_cvtsi128_si32(_mm_packus_epi16(lanes, lanes));
  memcpy(to, &pixel, bytes);
}

// `coded` plus whichever of the other three is nearest to left + above - corner. Where
// 3 * corner - left - above lies between left and above, that is the corner. Otherwise it is the
// one that lies farther from there. Adding bytes wraps around, and keeps each lane's high half
// zero.
//
// Each pixel waits for the one on its left, so only four instructions lead from that to the result.
static INLINED __m128i add_paeth(__m128i coded, __m128i left, __m128i above, __m128i corner) {
  __m128i rest = _mm_sub_epi16(_mm_add_epi16(corner, _mm_add_epi16(corner, corner)), above);
  __asm__("" : "+x"(rest));  // or the compiler may subtract left first
  const __m128i point = _mm_sub_epi16(rest, left);
  const __m128i low = _mm_min_epi16(left, above);
  const __m128i high = _mm_max_epi16(left, above);
  const __m128i unless_high = _mm_blendv_epi8(_mm_add_epi8(coded, low), _mm_add_epi8(coded, corner),
                                              _mm_cmpgt_epi16(high, point));
  return _mm_blendv_epi8(_mm_add_epi8(coded, high), unless_high, _mm_cmpgt_epi16(point, low));
}

static INLINED __m128i add_prediction(int filter, __m128i coded, __m128i left, __m128i above,
                                      __m128i corner) {
  return filter == PNG_FILTER_VALUE_SUB ? _mm_add_epi8(coded, left)
                                        : add_paeth(coded, left, above, corner);
}

// Four bytes load faster than three, so only a row's last pixel is loaded at its own size.
static INLINED void undo_by_pixel(int filter, uint8_t* row, const uint8_t* previous,
                                  size_t row_bytes, size_t bytes) {
  __m128i left = _mm_setzero_si128();
  __m128i corner = left;
  size_t x = 0;
  for (; x + 4 <= row_bytes; x += bytes) {
    const __m128i above = load(previous + x, 4);
    left = add_prediction(filter, load(row + x, 4), left, above, corner);
    store(left, row + x, bytes);
    corner = above;
  }
  if (x == row_bytes) return;
  const __m128i above = load(previous + x, bytes);
  store(add_prediction(filter, load(row + x, bytes), left, above, corner), row + x, bytes);
}

static INLINED void undo_up(uint8_t* row, const uint8_t* previous, size_t row_bytes) {
  size_t x = 0;
  for (; x + 16 <= row_bytes; x += 16) {
    const __m128i above = _mm_loadu_si128((const __m128i*)(previous + x));
    __m128i* const levels = (__m128i*)(row + x);
    _mm_storeu_si128(levels, _mm_add_epi8(_mm_loadu_si128(levels), above));
  }
  for (; x < row_bytes; ++x) row[x] += previous[x];
}

// Returns 0 for a row that is left to libpng.
static INLINED int undo_at_size(int filter, uint8_t* row, const uint8_t* previous, size_t row_bytes,
                                size_t bytes) {
  switch (filter) {
    case PNG_FILTER_VALUE_SUB:
      undo_by_pixel(PNG_FILTER_VALUE_SUB, row, previous, row_bytes, bytes);
      return 1;
    case PNG_FILTER_VALUE_UP:
      undo_up(row, previous, row_bytes);
      return 1;
    case PNG_FILTER_VALUE_PAETH:
      undo_by_pixel(PNG_FILTER_VALUE_PAETH, row, previous, row_bytes, bytes);
      return 1;
    default:
      return 0;
  }
}

static VECTOR_CODE int undo(png_row_infop info, uint8_t* row, const uint8_t* previous, int filter) {
  if (info->pixel_depth == 24) return undo_at_size(filter, row, previous, info->rowbytes, 3);
  return info->pixel_depth == 32 && undo_at_size(filter, row, previous, info->rowbytes, 4);
}

void __real_png_read_filter_row(png_structp png, png_row_infop info, uint8_t* row,
                                const uint8_t* previous, int filter);

void __wrap_png_read_filter_row(png_structp png, png_row_infop info, uint8_t* row,
                                const uint8_t* previous, int filter) {
  if (__builtin_cpu_supports("sse4.1") && undo(info, row, previous, filter)) return;
  __real_png_read_filter_row(png, info, row, previous, filter);
}
