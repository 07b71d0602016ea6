// Turns rows into the lines that `filter` reads, and picks pixels for `nearest`. Included once
// for each fixed-width target. `Depth` is the taps in a lane. `Signed` subtracts 128 from every
// byte, for a multiply instruction that takes signed ones.

using Block = hn::FixedTag<std::uint8_t, 16>;
using Bytes = hn::ScalableTag<std::uint8_t>;

template <bool Signed>
HWY_INLINE hn::Vec<Bytes> biased(hn::Vec<Bytes> bytes) {
  return Signed ? hn::Xor(bytes, hn::Set(Bytes(), 128)) : bytes;
}

// Brings the taps of each channel together. For RGB:
//   r0 g0 b0 r1 g1 b1 r2 g2 b2 r3 g3 b3 . . . .
//   r0 r1 g0 g1 b0 b1 r2 r3 g2 g3 b2 b3 . . . .   depth 2
//   r0 r1 r2 r3 g0 g1 g2 g3 b0 b1 b2 b3 . . . .   depth 4
template <int Depth, int Channels>
struct TapOrder {
  constexpr TapOrder() {
    for (int i = 0; i < 16; ++i) {
      const int lane = i / Depth;
      index[i] = static_cast<std::uint8_t>((lane / Channels * Depth + i % Depth) * Channels +
                                           lane % Channels);
    }
  }
  alignas(16) std::uint8_t index[16] = {};
};

// Opaque, or the compiler keeps an offset for every row, and runs out of registers.
template <class Byte>
HWY_INLINE void advance(Rows<Byte>& rows) {
  rows.data += rows.stride;
  __asm__("" : "+r"(rows.data));
}

// Takes 16 bytes from each of enough rows to fill a vector with lanes, and transposes each
// square of lanes within its 128 bits. On AVX2 the upper halves hold the lower rows.
template <int Depth, int Channels, bool Signed, bool Shuffle>
HWY_INLINE void transpose_square(InRows in, hn::Vec<Bytes> order, OutRows& out) {
  constexpr int side = 16 / Depth;
  const Bytes d;
  const hn::Repartition<hwy::UnsignedFromSize<Depth>, Bytes> lanes;
  hn::Vec<decltype(lanes)> v[2][side];
#pragma GCC unroll 16
  for (int row = 0; row < side; ++row) {
#if LANEFEED_BUILD_AVX2
    const auto bytes = hn::Combine(d, hn::LoadU(Block(), in[side]), hn::LoadU(Block(), in.data));
#else
    const auto bytes = hn::LoadU(d, in.data);
#endif
    v[0][row] = hn::BitCast(lanes, Shuffle ? hn::TableLookupBytes(bytes, order) : bytes);
    advance(in);
  }
  constexpr int rounds = Depth == 4 ? 2 : 3;
#pragma GCC unroll 4
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 8
    for (int i = 0; i < side / 2; ++i) {
      const auto a = v[round & 1][i];
      const auto b = v[round & 1][i + side / 2];
      v[~round & 1][2 * i] = hn::InterleaveLower(lanes, a, b);
      v[~round & 1][2 * i + 1] = hn::InterleaveUpper(lanes, a, b);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < (Channels == 3 ? 12 : 16) / Depth; ++i) {
    hn::StoreU(biased<Signed>(hn::BitCast(d, v[rounds & 1][i])), d, out.data);
    advance(out);
  }
}

template <int Depth, int Channels, bool Signed>
HWY_INLINE void transpose_rows(const TransposeJob& job) {
  static constexpr TapOrder<Depth, Channels> tap_order;
  constexpr int height = static_cast<int>(hn::MaxLanes(Bytes())) / Depth;
  constexpr int step = Channels == 3 ? 12 : 16;
  const auto order = hn::LoadDup128(Bytes(), tap_order.index);
  const InRows in = job.in;
  const OutRows out = {job.out.data, job.out.stride / Channels};
  const int end = job.end * Channels;
  const int last_load = job.row_bytes - 16;
  const int whole = lesser(end, last_load + 1);
  for (int top = 0, rows = job.rows; top < rows; top += height) {
    // The last rows and the last bytes overlap those before, so that nothing is read past them.
    const int y = lesser(top, rows - height);
    OutRows to = {out.data + std::ptrdiff_t{y} * Depth, out.stride};
    int x = job.begin * Channels;
    for (; x < whole; x += step) {
      transpose_square<Depth, Channels, Signed, Channels != 1>({in[y] + x, in.stride}, order, to);
    }
    for (; x < end; x += step) {
      const auto shifted =
          hn::Add(order, hn::Set(Bytes(), static_cast<std::uint8_t>(x - last_load)));
      transpose_square<Depth, Channels, Signed, true>({in[y] + last_load, in.stride}, shifted, to);
    }
  }
}

template <int Depth, bool Signed>
void lines_from_columns(const TransposeJob& job) {
  if (job.channels == 1) return transpose_rows<Depth, 1, Signed>(job);
  if (job.channels == 3) return transpose_rows<Depth, 3, Signed>(job);
  transpose_rows<Depth, 4, Signed>(job);
}

template <int Depth, bool Signed>
void line_from_rows(InRows in, int rows, int row_bytes, std::uint8_t* line) {
  const Bytes d;
  constexpr int width = static_cast<int>(hn::MaxLanes(Bytes()));
  // A row that does not exist has no weight, so any other may stand in.
  const std::uint8_t* row[Depth];
  for (int i = 0; i < Depth; ++i) row[i] = in[lesser(i, rows - 1)];
  if (row_bytes < width) {
    for (int i = 0; i < row_bytes * Depth; ++i)
      line[i] = row[i % Depth][i / Depth] ^ (Signed ? 128 : 0);
    return;
  }
  for (std::ptrdiff_t next = 0, last = row_bytes - width; next < row_bytes; next += width) {
    const std::ptrdiff_t x = next < last ? next : last;
    const auto a = biased<Signed>(hn::LoadU(d, row[0] + x));
    const auto b = biased<Signed>(hn::LoadU(d, row[1] + x));
    if constexpr (Depth == 2) {
      hn::StoreInterleaved2(a, b, d, line + 2 * x);
    } else {
      // Arm's guides time `st4` no faster than these, and on some cores half as fast.
      const auto third = biased<Signed>(hn::LoadU(d, row[2] + x));
      const auto fourth = biased<Signed>(hn::LoadU(d, row[3] + x));
      const hn::Vec<Bytes> even[2] = {hn::InterleaveLower(d, a, third),
                                      hn::InterleaveUpper(d, a, third)};
      const hn::Vec<Bytes> odd[2] = {hn::InterleaveLower(d, b, fourth),
                                     hn::InterleaveUpper(d, b, fourth)};
#pragma GCC unroll 2
      for (std::ptrdiff_t i = 0; i < 2; ++i) {
        hn::StoreU(hn::InterleaveLower(d, even[i], odd[i]), d, line + 4 * x + 32 * i);
        hn::StoreU(hn::InterleaveUpper(d, even[i], odd[i]), d, line + 4 * x + 32 * i + 16);
      }
    }
  }
}

template <int Depth>
void rows_from_line(const std::uint8_t* line, int rows, int row_bytes, OutRows out) {
  const Bytes d;
  constexpr int width = static_cast<int>(hn::MaxLanes(Bytes()));
  if (row_bytes < width) {
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < row_bytes; ++x) out[y][x] = line[x * Depth + y];
    }
    return;
  }
  for (std::ptrdiff_t next = 0, last = row_bytes - width; next < row_bytes; next += width) {
    const std::ptrdiff_t x = next < last ? next : last;
    hn::Vec<Bytes> bytes[Depth];
    if constexpr (Depth == 2) {
      hn::LoadInterleaved2(d, line + 2 * x, bytes[0], bytes[1]);
    } else {
      hn::LoadInterleaved4(d, line + 4 * x, bytes[0], bytes[1], bytes[2], bytes[3]);
    }
#pragma GCC unroll 4
    for (int y = 0; y < Depth; ++y) {
      if (y < rows) hn::StoreU(bytes[y], d, out[y] + x);
    }
  }
}

inline void pick(const PickRun* runs, int count, const std::uint8_t* in, std::uint8_t* out) {
  const Block d;
  for (const PickRun* run = runs; run != runs + count; ++run) {
    hn::StoreU(hn::TableLookupBytesOr0(hn::LoadU(d, in + run->from), hn::LoadU(d, run->shuffle)), d,
               out + run->to);
  }
}
