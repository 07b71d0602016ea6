// NEON's steps of the colour loops. all_inl.hpp lists them.

HWY_INLINE void load_rgb(const std::uint8_t* in, ByteVec& red, ByteVec& green, ByteVec& blue) {
  hn::LoadInterleaved3(Bytes(), in, red, green, blue);
}

HWY_INLINE uint16x8x2_t weighed(uint8x16x3_t rgb, std::uint8_t r, std::uint8_t g, std::uint8_t b) {
  uint16x8_t lower = vmull_u8(vget_low_u8(rgb.val[0]), vget_low_u8(vdupq_n_u8(r)));
  uint16x8_t upper = vmull_high_u8(rgb.val[0], vdupq_n_u8(r));
  lower = vmlal_u8(lower, vget_low_u8(rgb.val[1]), vget_low_u8(vdupq_n_u8(g)));
  upper = vmlal_high_u8(upper, rgb.val[1], vdupq_n_u8(g));
  return {{vmlal_u8(lower, vget_low_u8(rgb.val[2]), vget_low_u8(vdupq_n_u8(b))),
           vmlal_high_u8(upper, rgb.val[2], vdupq_n_u8(b))}};
}

// The weights are split into bytes. Their low bytes add up to 256, so each sum fits in 16 bits.
HWY_INLINE ByteVec grey_of(const std::uint8_t* in) {
  const uint8x16x3_t rgb = vld3q_u8(in);
  const uint16x8x2_t low = weighed(rgb, 139, 70, 47), high = weighed(rgb, 76, 150, 29);
  return ByteVec(vraddhn_high_u16(vraddhn_u16(high.val[0], vshrq_n_u16(low.val[0], 8)), high.val[1],
                                  vshrq_n_u16(low.val[1], 8)));
}

HWY_INLINE void store_grey(ByteVec grey, std::uint8_t* out) {
  static constexpr std::uint8_t thrice[48] = {
      0, 0, 0, 1, 1, 1, 2,  2,  2,  3,  3,  3,  4,  4,  4,  5,  5,  5,  6,  6,  6,  7,  7,  7,
      8, 8, 8, 9, 9, 9, 10, 10, 10, 11, 11, 11, 12, 12, 12, 13, 13, 13, 14, 14, 14, 15, 15, 15};
  store(hn::TableLookupBytes(grey, load(thrice)), out);
  store(hn::TableLookupBytes(grey, load(thrice + 16)), out + 16);
  store(hn::TableLookupBytes(grey, load(thrice + 32)), out + 32);
}

// NEON's high product is doubled.
HWY_INLINE int16x8_t twice_the_part(uint16x8_t change, BlendLine line) {
  return vqdmulhq_s16(vaddq_s16(vreinterpretq_s16_u16(change), vdupq_n_s16(line.offset)),
                      vdupq_n_s16(line.fraction));
}

HWY_INLINE int16x8_t eight_on_line(uint16x8_t start, uint16x8_t change, BlendLine line) {
  const int16x8_t whole =
      vreinterpretq_s16_u16(start) + vreinterpretq_s16_u16(change) * vdupq_n_s16(line.whole);
  return vsraq_n_s16(whole, twice_the_part(change, line), 1);
}

HWY_INLINE ByteVec on_line(ByteVec first, ByteVec second, BlendLine line) {
  const uint8x16_t a = first.raw, b = second.raw;
  const uint16x8_t lower = vsubl_u8(vget_low_u8(b), vget_low_u8(a)), upper = vsubl_high_u8(b, a);
  if (line.whole == 1) {
    // The result is within half a difference of `second`, so the way there fits a signed byte.
    const int8x16_t part = vshrn_high_n_s16(vshrn_n_s16(twice_the_part(lower, line), 1),
                                            twice_the_part(upper, line), 1);
    const uint8x16_t way =
        vaddq_u8(vreinterpretq_u8_s8(part), vdupq_n_u8(static_cast<std::uint8_t>(line.constant)));
    return ByteVec(vsqaddq_u8(b, vreinterpretq_s8_u8(way)));
  }
  const uint16x8_t constant = vreinterpretq_u16_s16(vdupq_n_s16(line.constant));
  return ByteVec(
      vqmovun_high_s16(vqmovun_s16(eight_on_line(vaddw_u8(constant, vget_low_u8(a)), lower, line)),
                       eight_on_line(vaddw_high_u8(constant, a), upper, line)));
}

HWY_INLINE IntVec quarter(ByteVec bytes, int which) {
  const int at = 4 * which - 256;  // Indices past the vector give zeros.
  const int32x4_t places = {at, at + 1, at + 2, at + 3};
  return IntVec(vreinterpretq_s32_u8(vqtbl1q_u8(bytes.raw, vreinterpretq_u8_s32(places))));
}

HWY_INLINE ByteVec from_quarters(IntVec a, IntVec b, IntVec c, IntVec d) {
  return ByteVec(vqmovun_high_s16(vqmovun_s16(vqmovn_high_s32(vqmovn_s32(a.raw), b.raw)),
                                  vqmovn_high_s32(vqmovn_s32(c.raw), d.raw)));
}

HWY_INLINE RealVec unfused_product(RealVec a, RealVec b) {
  return RealVec(unfused(vmulq_f32(a.raw, b.raw)));
}

HWY_INLINE uint8x16x4_t sixty_four(const std::uint8_t* table) {
  return {{vld1q_u8(table), vld1q_u8(table + 16), vld1q_u8(table + 32), vld1q_u8(table + 48)}};
}

// The table fills 16 registers. `tbl` looks in four, and gives zero for an index past them.
inline void look_up_bytes(const std::uint8_t* table, const std::uint8_t* in, std::uint8_t* out,
                          std::ptrdiff_t count) {
  const uint8x16x4_t a = sixty_four(table), b = sixty_four(table + 64);
  const uint8x16x4_t c = sixty_four(table + 128), d = sixty_four(table + 192);
  for (std::ptrdiff_t i = 0; i < count; i += 16) {
    const uint8x16_t bytes = vld1q_u8(in + i);
    const uint8x16_t low =
        vorrq_u8(vqtbl4q_u8(a, bytes), vqtbl4q_u8(b, veorq_u8(bytes, vdupq_n_u8(64))));
    const uint8x16_t high = vorrq_u8(vqtbl4q_u8(c, veorq_u8(bytes, vdupq_n_u8(128))),
                                     vqtbl4q_u8(d, veorq_u8(bytes, vdupq_n_u8(192))));
    vst1q_u8(out + i, vorrq_u8(low, high));
  }
}
