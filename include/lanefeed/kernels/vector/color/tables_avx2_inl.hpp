// Tables on AVX2, where a vector takes 16 shuffles. Only one port of an Intel core shuffles, so all
// other work is done in the same loop, on the other ports.

// A shuffle looks in 16 bytes, and gives zero for a negative index. So an index that falls by 16
// each time picks from all rows up to its own. Each row is stored as its XOR with the row before,
// and all but the wanted one cancel. The two halves of the table share their indices.
struct TableRows {
  HWY_INLINE explicit TableRows(const std::uint8_t* table) {
    for (std::ptrdiff_t k = 0; k < 16; ++k) {
      rows[k] = hn::LoadDup128(Bytes(), table + 16 * k);
      if (k % 8 != 0) rows[k] = hn::Xor(rows[k], hn::LoadDup128(Bytes(), table + 16 * k - 16));
    }
  }

  // Two vectors share the load of each row.
  HWY_INLINE void look_up(ByteVec& first, ByteVec& second) const {
    ByteVec index[2] = {hn::And(first, bytes_of(127)), hn::And(second, bytes_of(127))};
    ByteVec low[2] = {hn::Zero(Bytes()), hn::Zero(Bytes())};
    ByteVec high[2] = {low[0], low[1]};
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) {
#pragma GCC unroll 2
      for (int i = 0; i < 2; ++i) {
        if (k != 0) index[i] = hn::Sub(index[i], bytes_of(16));
        low[i] = hn::Xor(low[i], hn::TableLookupBytesOr0(rows[k], index[i]));
        high[i] = hn::Xor(high[i], hn::TableLookupBytesOr0(rows[k + 8], index[i]));
        // Or else the compiler holds a constant for each row, and runs out of registers.
        __asm__("" : "+x"(index[i].raw), "+x"(low[i].raw), "+x"(high[i].raw));
      }
    }
    first.raw = _mm256_blendv_epi8(low[0].raw, high[0].raw, first.raw);
    second.raw = _mm256_blendv_epi8(low[1].raw, high[1].raw, second.raw);
  }

  ByteVec rows[16];
};

// In three vectors of pixels, each lane has each channel once. So trading one pair in each lane
// sorts the channels into vectors, out of order, and the same trades put them back.
//   r0 g0 b0 r1 ..   b10 r11 g11 ..   g21 b21 r22 ..   <->   r0 r11 r22 r1 ..   g21 g0 g11 ..   ..
HWY_INLINE void trade_channels(ByteVec& a, ByteVec& b, ByteVec& c) {
  static constexpr std::uint8_t thirds[34] = {255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0,
                                              255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0,
                                              255, 0, 0, 255, 0, 0, 255, 0, 0, 255};
  const ByteVec bc = hn::And(hn::Xor(b, c), load(thirds));
  const ByteVec ab = hn::And(hn::Xor(a, b), load(thirds + 2));
  const ByteVec ac = hn::And(hn::Xor(a, c), load(thirds + 1));
  a = hn::Xor(a, hn::Xor(ab, ac));
  b = hn::Xor(b, hn::Xor(ab, bc));
  c = hn::Xor(c, hn::Xor(ac, bc));
}

// Two steps at a time. An odd one at the end is both of them.
inline void look_up(const ColorRun& given) {
  const ColorRun run = given;
  const std::ptrdiff_t count = run.pixels * run.channels;
  const TableRows red(run.tables[0]);
  if (run.table_count == 1) {
    for (std::ptrdiff_t i = 0; i < count; i += 64) {
      const std::ptrdiff_t k = i + 32 < count ? i + 32 : i;
      ByteVec first = load(run.in + i), second = load(run.in + k);
      red.look_up(first, second);
      store(first, run.out + i);
      store(second, run.out + k);
    }
    return;
  }
  const TableRows green(run.tables[1]), blue(run.tables[2]);
  for (std::ptrdiff_t i = 0; i < count; i += 192) {
    const std::ptrdiff_t k = i + 96 < count ? i + 96 : i;
    ByteVec a = load(run.in + i), b = load(run.in + i + 32), c = load(run.in + i + 64);
    ByteVec d = load(run.in + k), e = load(run.in + k + 32), f = load(run.in + k + 64);
    trade_channels(a, b, c);
    trade_channels(d, e, f);
    red.look_up(a, d);
    green.look_up(b, e);
    blue.look_up(c, f);
    trade_channels(a, b, c);
    trade_channels(d, e, f);
    store(a, run.out + i);
    store(b, run.out + i + 32);
    store(c, run.out + i + 64);
    store(d, run.out + k);
    store(e, run.out + k + 32);
    store(f, run.out + k + 64);
  }
}
