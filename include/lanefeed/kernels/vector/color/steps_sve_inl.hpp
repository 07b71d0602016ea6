// SVE's steps of the colour loops. all_inl.hpp lists them.

HWY_INLINE void load_rgb(const std::uint8_t* in, ByteVec& red, ByteVec& green, ByteVec& blue) {
  hn::LoadInterleaved3(Bytes(), in, red, green, blue);
}

HWY_INLINE ShortVec weighed(ShortVec red, ShortVec green, ShortVec blue, int r, int g, int b) {
  return hn::Add(hn::Add(hn::Mul(red, shorts_of(r)), hn::Mul(green, shorts_of(g))),
                 hn::Mul(blue, shorts_of(b)));
}

// The weights are split into bytes. Their low bytes add up to 256, so each sum fits in 16 bits.
HWY_INLINE ShortVec grey_of_shorts(ShortVec red, ShortVec green, ShortVec blue) {
  const ShortVec low = hn::ShiftRight<8>(weighed(red, green, blue, 139, 70, 47));
  const ShortVec high = weighed(red, green, blue, 76, 150, 29);
  return hn::ShiftRight<8>(hn::Add(hn::Add(high, low), shorts_of(128)));
}

HWY_INLINE ByteVec grey_of(const std::uint8_t* in) {
  ByteVec red, green, blue;
  load_rgb(in, red, green, blue);
  return woven(grey_of_shorts(evens(red), evens(green), evens(blue)),
               grey_of_shorts(odds(red), odds(green), odds(blue)));
}

HWY_INLINE void store_grey(ByteVec grey, std::uint8_t* out) {
  hn::StoreInterleaved3(grey, grey, grey, Bytes(), out);
}

HWY_INLINE ShortVec shorts_on_line(ShortVec first, ShortVec second, BlendLine line) {
  const hn::RebindToSigned<Shorts> d;
  const auto difference = hn::BitCast(d, hn::Sub(second, first));
  const auto whole = hn::Add(hn::BitCast(d, first), hn::Mul(difference, hn::Set(d, line.whole)));
  const auto part =
      hn::MulHigh(hn::Add(difference, hn::Set(d, line.offset)), hn::Set(d, line.fraction));
  const auto sum = hn::Add(hn::Add(whole, part), hn::Set(d, line.constant));
  return hn::Min(hn::BitCast(Shorts(), hn::Max(sum, hn::Zero(d))), shorts_of(255));
}

HWY_INLINE ByteVec on_line(ByteVec first, ByteVec second, BlendLine line) {
  return woven(shorts_on_line(evens(first), evens(second), line),
               shorts_on_line(odds(first), odds(second), line));
}

HWY_INLINE IntVec quarter(ByteVec bytes, int which) {
  return hn::And(hn::ShiftRightSame(hn::BitCast(Ints(), bytes), 8 * which), hn::Set(Ints(), 255));
}

HWY_INLINE ShortVec clamped_pair(IntVec low, IntVec high) {
  const IntVec none = hn::Zero(Ints()), full = hn::Set(Ints(), 255);
  return hn::BitCast(
      Shorts(), hn::Or(hn::Clamp(low, none, full), hn::ShiftLeft<16>(hn::Clamp(high, none, full))));
}

HWY_INLINE ByteVec from_quarters(IntVec a, IntVec b, IntVec c, IntVec d) {
  return woven(clamped_pair(a, c), clamped_pair(b, d));
}

HWY_INLINE RealVec unfused_product(RealVec a, RealVec b) {
  RealVec product = hn::Mul(a, b);
  __asm__("" : "+w"(product));
  return product;
}

// `tbl` looks in one vector, and gives zero for an index past it.
inline void look_up_bytes(const std::uint8_t* table, const std::uint8_t* in, std::uint8_t* out,
                          std::ptrdiff_t count) {
  if (lanes() < 32) return narrower::color::look_up_bytes(table, in, out, count);
  for (std::ptrdiff_t i = 0; i < count; i += lanes()) {
    const ByteVec bytes = load(in + i);
    ByteVec found = hn::Zero(Bytes());
    for (std::ptrdiff_t start = 0; start < 256; start += lanes()) {
      const ByteVec index = hn::Sub(bytes, bytes_of(static_cast<std::uint8_t>(start)));
      found = hn::Or(found, svtbl_u8(load(table + start), index));
    }
    store(found, out + i);
  }
}
