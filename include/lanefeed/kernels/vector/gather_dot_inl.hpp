// The horizontal pass for at most eight taps, none of them negative, on NEON with dot products.
//
// The taps of four neighbouring output bytes then lie close together in the row. A shuffle makes
// lanes of them, each with its own weights, so the strip is never turned on its side. `Sets` is
// how many such gathers a vector takes.

template <int Sets>
struct GatheredTaps {
  template <int Digit>
  HWY_INLINE void add(uint32x4_t& sum) const {
#pragma GCC unroll 2
    for (int set = 0; set < Sets; ++set) dot(sum, taps[set], digits[set][Digit]);
  }

  uint8x16_t taps[Sets];
  uint8x16_t digits[Sets][3];
};

// Four rows from `top` on. One that does not exist repeats the last.
template <class Byte>
struct FourRows {
  HWY_INLINE FourRows(Rows<Byte> rows, int top, int count)
      : row{rows[top], rows[lesser(top + 1, count - 1)], rows[lesser(top + 2, count - 1)],
            rows[lesser(top + 3, count - 1)]} {
    // Opaque, or GCC adds the rows' offsets again for each vector.
    __asm__("" : "+r"(row[0]), "+r"(row[1]), "+r"(row[2]), "+r"(row[3]));
  }

  Byte* row[4];
};

// One vector's gathers, in registers.
template <int Sets>
struct VectorPlan {
  HWY_INLINE explicit VectorPlan(Gathers& next) {
#pragma GCC unroll 2
    for (int set = 0; set < Sets; ++set, ++next.each) {
      from[set] = *next.from++;
      order[set] = vld1q_u8(next.each->order);
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) digits[set][i] = vld1q_u8(next.each->digits[i]);
    }
  }

  // Bytes 1 and 3 of the first have rows 0 and 2. Those of the second have rows 1 and 3.
  HWY_INLINE Pairs run(const FourRows<const std::uint8_t>& in) const {
    constexpr int rows[4] = {2, 0, 3, 1};
    GatheredTaps<Sets> taps[4];
#pragma GCC unroll 8
    for (int k = 0; k < 4 * Sets; ++k) {
      const int set = k / 4;
      taps[k % 4].taps[set] = vqtbl1q_u8(vld1q_u8(in.row[rows[k % 4]] + from[set]), order[set]);
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) taps[k % 4].digits[set][i] = digits[set][i];
    }
    return paired_results(taps);
  }

  std::ptrdiff_t from[Sets];
  uint8x16_t order[Sets];
  uint8x16_t digits[Sets][3];
};

// Two lines at a time share the loads of the plan.
template <int Sets>
void gather_lines(const GatherJob job) {
  const std::ptrdiff_t line_bytes = std::ptrdiff_t{4} * round_up(job.out_bytes, 4);
  for (int top = 0; top < job.rows; top += 8) {
    const FourRows<const std::uint8_t> upper(job.in, top, job.rows);
    const FourRows<const std::uint8_t> lower(job.in, lesser(top + 4, job.rows - 1), job.rows);
    Gathers next = job.gathers;
    std::uint8_t* line = job.out[top / 4];
    for (const std::uint8_t* end = line + line_bytes; line != end; line += 16) {
      const VectorPlan<Sets> plan(next);
      const Pairs above = plan.run(upper);
      vst1q_u8(line, vtrn2q_u8(above.first, above.second));
      const Pairs below = plan.run(lower);
      vst1q_u8(line + job.out.stride, vtrn2q_u8(below.first, below.second));
    }
  }
}

template <int Sets>
void gather_rows(const GatherJob job) {
  const std::ptrdiff_t most = job.out_bytes & -16;
  for (int top = 0; top < job.rows; top += 4) {
    const FourRows<const std::uint8_t> in(job.in, top, job.rows);
    const FourRows<std::uint8_t> out(job.out, top, job.rows);
    Gathers next = job.gathers;
    for (std::ptrdiff_t x = 0; x < job.out_bytes; x += 16) {
      uint8x16_t even[2];
      uint8x16_t odd[2];
#pragma GCC unroll 2
      for (int i = 0; i < 2; ++i) {
        const Pairs left = VectorPlan<Sets>(next).run(in);
        const Pairs right = VectorPlan<Sets>(next).run(in);
        even[i] = vuzp2q_u8(left.first, right.first);
        odd[i] = vuzp2q_u8(left.second, right.second);
      }
      const uint8x16_t rows[4] = {vuzp1q_u8(even[0], even[1]), vuzp1q_u8(odd[0], odd[1]),
                                  vuzp2q_u8(even[0], even[1]), vuzp2q_u8(odd[0], odd[1])};
      if (HWY_LIKELY(x < most)) {
#pragma GCC unroll 4
        for (int y = 0; y < 4; ++y) vst1q_u8(out.row[y] + x, rows[y]);
        continue;
      }
      std::uint8_t rest[4][16];
#pragma GCC unroll 4
      for (int y = 0; y < 4; ++y) vst1q_u8(rest[y], rows[y]);
#pragma GCC unroll 4
      for (int y = 0; y < 4; ++y) std::memcpy(out.row[y] + x, rest[y], job.out_bytes & 15);
      break;
    }
  }
}

inline void gather_to_lines(const GatherJob& job) {
  if (job.gathers.sets == 1) return gather_lines<1>(job);
  gather_lines<2>(job);
}

inline void gather_to_rows(const GatherJob& job) {
  if (job.gathers.sets == 1) return gather_rows<1>(job);
  gather_rows<2>(job);
}
