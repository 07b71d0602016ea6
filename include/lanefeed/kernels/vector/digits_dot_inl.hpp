// Exact sums of 22-bit weights from NEON's dot products, which multiply bytes.
//
// A weight is split into three digits of a byte. A sum goes through the low digits, is shifted
// right by 8, goes through the middle ones, and so on: the bits that fall off can never reach the
// result. weights_dot_inl.hpp describes the signed digits and the unsigned ones.

// In assembly, since GCC's intrinsics want an architecture level that clashes with many -mcpu
// flags. Each lane of `lanes` is multiplied by one word of `words`.
template <int Word>
HWY_INLINE void dot(uint32x4_t& sum, uint8x16_t lanes, uint8x16_t words) {
  __asm__ volatile(LANEFEED_ALLOW_DOT "udot %0.4s, %1.16b, %2.4b[%3]"
                   : "+w"(sum)
                   : "w"(lanes), "w"(words), "i"(Word));
}

template <int Word>
HWY_INLINE void dot(int32x4_t& sum, uint8x16_t lanes, uint8x16_t words) {
  __asm__ volatile(LANEFEED_ALLOW_DOT "sdot %0.4s, %1.16b, %2.4b[%3]"
                   : "+w"(sum)
                   : "w"(lanes), "w"(words), "i"(Word));
}

// Lane by lane.
HWY_INLINE void dot(uint32x4_t& sum, uint8x16_t a, uint8x16_t b) {
  __asm__ volatile(LANEFEED_ALLOW_DOT "udot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
}

// A load each time, where copies of registers would take turns in the vector pipes.
template <class Sums>
HWY_INLINE void start_sums(const Starts& starts, Sums& first, Sums& second) {
  __asm__ volatile("ldp %q0, %q1, %2" : "=w"(first), "=w"(second) : "Q"(starts));
}

struct Pairs {
  uint8x16_t first;
  uint8x16_t second;
};

// With unsigned digits, the results of four vectors of taps. Bytes 3 and 1 of each lane of
// `first` have those of the first two vectors, and `second` has the others. `Taps::add<Digit>`
// adds one digit's products to a sum.
//
// The first of a pair goes from the high digits down, so its result ends in the top byte. The last
// shift of the second then inserts it below that, which packs the two at no cost.
template <class Taps>
HWY_INLINE Pairs paired_results(const Taps (&taps)[4]) {
  static constexpr std::uint32_t half = 1 << 23;
  static constexpr Starts halves = {
      {half >> 16, half >> 16, half >> 16, half >> 16, half, half, half, half}};
  uint32x4_t down[2];
  uint32x4_t up[2];
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) {
    start_sums(halves, down[i], up[i]);
    taps[2 * i].template add<2>(down[i]);
    taps[2 * i + 1].template add<0>(up[i]);
  }
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) {
    taps[2 * i].template add<1>(down[i] = vshlq_n_u32(down[i], 8));
    taps[2 * i + 1].template add<1>(up[i] = vshrq_n_u32(up[i], 8));
  }
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) taps[2 * i].template add<0>(down[i] = vshlq_n_u32(down[i], 8));
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i)
    taps[2 * i + 1].template add<2>(down[i] = vsriq_n_u32(down[i], up[i], 8));
  return {vreinterpretq_u8_u32(down[0]), vreinterpretq_u8_u32(down[1])};
}
