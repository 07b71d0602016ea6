// The x86-64 wheel's PNG filters against the specification's: Paeth for every three levels, and
// each filter for rows of every length up to 100 pixels.

#include <stdio.h>
#include <stdlib.h>

#include "../../toolchains/libpng/filters_x86.c"

void __real_png_read_filter_row(png_structp png, png_row_infop info, uint8_t* row,
                                const uint8_t* previous, int filter) {
  abort();
}

static int predict(int filter, int a, int b, int c) {
  if (filter != PNG_FILTER_VALUE_PAETH) return filter == PNG_FILTER_VALUE_SUB ? a : b;
  const int to_a = abs(b - c), to_b = abs(a - c), to_c = abs(a + b - 2 * c);
  return to_a <= to_b && to_a <= to_c ? a : to_b <= to_c ? b : c;
}

// Whether `levels` come back after they are filtered.
static int round_trips(int filter, const uint8_t* levels, const uint8_t* previous, size_t bytes,
                       size_t pixel) {
  uint8_t* row = malloc(bytes + 1);
  for (size_t x = 0; x < bytes; ++x) {
    const int left = x < pixel ? 0 : levels[x - pixel];
    const int corner = x < pixel ? 0 : previous[x - pixel];
    row[x] = (uint8_t)(levels[x] - predict(filter, left, previous[x], corner));
  }
  row[bytes] = 0xA5;
  png_row_info info = {.rowbytes = bytes, .pixel_depth = (png_byte)(8 * pixel)};
  __wrap_png_read_filter_row(NULL, &info, row, previous, filter);
  const int right = memcmp(row, levels, bytes) == 0 && row[bytes] == 0xA5;
  free(row);
  return right;
}

int main(void) {
  uint8_t levels[512], previous[512];
  // Pixels go in pairs. The first of each holds the left and the corner levels for the second.
  for (int upper = 0; upper < 1 << 16; ++upper) {
    for (int x = 0; x < 512; ++x) {
      levels[x] = (uint8_t)(x / 8 * 4 + x % 4);
      previous[x] = (uint8_t)(x % 8 < 4 ? upper : upper >> 8);
    }
    if (!round_trips(PNG_FILTER_VALUE_PAETH, levels, previous, 512, 4)) {
      printf("filters: Paeth is wrong with %d above and %d in the corner\n", upper >> 8,
             upper & 255);
      return 1;
    }
  }
  srand(0);
  for (size_t pixel = 3; pixel <= 4; ++pixel) {
    for (size_t bytes = pixel; bytes <= 100 * pixel; bytes += pixel) {
      for (size_t x = 0; x < bytes; ++x) {
        levels[x] = (uint8_t)rand();
        previous[x] = (uint8_t)rand();
      }
      // Sub, Up and Paeth are 1, 2 and 4.
      for (int filter = 1; filter <= 4; filter *= 2) {
        if (round_trips(filter, levels, previous, bytes, pixel)) continue;
        printf("filters: %d is wrong in a row of %zu bytes, at %zu a pixel\n", filter, bytes,
               pixel);
        return 1;
      }
    }
  }
  puts("filters: every row is right");
  return 0;
}
