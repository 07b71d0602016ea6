// The x86-64 wheel's Paeth predictor against the PNG specification's, for every three levels.

#include <stdio.h>
#include <stdlib.h>

#include "../../toolchains/libpng/paeth_sse2.c"

void __real_png_read_filter_row(png_structp png, png_row_infop info, uint8_t* row,
                                const uint8_t* previous, int filter) {
  abort();
}

int main(void) {
  for (int levels = 0; levels < 1 << 24; ++levels) {
    const short a = levels & 255, b = levels >> 8 & 255, c = (short)(levels >> 16);
    const int to_a = abs(b - c), to_b = abs(a - c), to_c = abs(a + b - 2 * c);
    const int expected = to_a <= to_b && to_a <= to_c ? a : to_b <= to_c ? b : c;
    const __m128i found = predict(_mm_set1_epi16(a), _mm_set1_epi16(b), _mm_set1_epi16(c));
    if (_mm_extract_epi16(found, 0) != expected) {
      printf("paeth: wrong for %d, %d and %d\n", a, b, c);
      return 1;
    }
  }
  puts("paeth: every prediction is right");
  return 0;
}
