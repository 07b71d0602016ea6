// Lines from the columns of a colour image, on NEON. Four pixels of a row make whole lanes, so with
// the lanes ordered by row and then by channel there is nothing to transpose.

// Four rows' RGB lanes fill three vectors, each of which draws on two neighbouring rows:
//   r g b R | G B r g | b R G B
struct RgbLanes {
  constexpr RgbLanes() {
    for (int i = 0; i < 48; ++i) {
      const int lane = i / 4;
      index[i] = static_cast<std::uint8_t>((lane / 3 - i / 16) * 16 + i % 4 * 3 + lane % 3);
    }
  }
  alignas(16) std::uint8_t index[48] = {};
};

template <int Channels, bool Signed>
HWY_INLINE void gather_lanes(const std::uint8_t* const (&rows)[4], std::ptrdiff_t x,
                             const uint8x16_t (&order)[3], std::uint8_t* line) {
  uint8x16_t lanes[4];
  if constexpr (Channels == 3) {
    // In assembly, since overlapping pairs of registers cost a compiler four copies.
    __asm__(
        "ldr q16, [%[a], %[x]]\n\t"
        "ldr q17, [%[b], %[x]]\n\t"
        "ldr q18, [%[c], %[x]]\n\t"
        "ldr q19, [%[d], %[x]]\n\t"
        "tbl %[first].16b, {v16.16b, v17.16b}, %[order0].16b\n\t"
        "tbl %[second].16b, {v17.16b, v18.16b}, %[order1].16b\n\t"
        "tbl %[third].16b, {v18.16b, v19.16b}, %[order2].16b"
        : [first] "=&w"(lanes[0]), [second] "=&w"(lanes[1]), [third] "=&w"(lanes[2])
        : [a] "r"(rows[0]), [b] "r"(rows[1]), [c] "r"(rows[2]), [d] "r"(rows[3]), [x] "r"(x),
          [order0] "w"(order[0]), [order1] "w"(order[1]), [order2] "w"(order[2])
        : "v16", "v17", "v18", "v19", "memory");
    // GCC 14 and 15 (in -mearly-ra) put an input into a clobbered register, unless it lives on.
    __asm__("" : "+w"(lanes[0]) : "w"(order[0]), "w"(order[1]), "w"(order[2]));
  }
#pragma GCC unroll 4
  for (int i = 0; i < Channels; ++i) {
    if constexpr (Channels == 4) lanes[i] = vqtbl1q_u8(vld1q_u8(rows[i] + x), order[0]);
    vst1q_u8(line + 16 * i, Signed ? veorq_u8(lanes[i], vdupq_n_u8(128)) : lanes[i]);
  }
}

template <int Channels, bool Signed>
HWY_INLINE void gather_rows(const TransposeJob job) {
  static constexpr RgbLanes rgb;
  static constexpr TapOrder<4, 4> rgba;
  const uint8x16_t order[3] = {vld1q_u8(Channels == 3 ? rgb.index : rgba.index),
                               vld1q_u8(rgb.index + 16), vld1q_u8(rgb.index + 32)};
  constexpr std::ptrdiff_t step = 4 * Channels;
  const std::ptrdiff_t end = job.end * Channels;
  const std::ptrdiff_t last_load = job.row_bytes - 16;
  const std::ptrdiff_t whole = end <= last_load ? end : last_load + 1;
  for (int top = 0; top < job.rows; top += 4) {
    // The last rows and the last bytes overlap those before, so that nothing is read past them.
    const int y = lesser(top, job.rows - 4);
    const std::uint8_t* const rows[4] = {job.in[y], job.in[y + 1], job.in[y + 2], job.in[y + 3]};
    std::uint8_t* line = job.out.data + y * step;
    std::ptrdiff_t x = job.begin * Channels;
    for (; x < whole; x += step, line += job.out.stride)
      gather_lanes<Channels, Signed>(rows, x, order, line);
    for (; x < end; x += step, line += job.out.stride) {
      const uint8x16_t shift = vdupq_n_u8(static_cast<std::uint8_t>(x - last_load));
      gather_lanes<Channels, Signed>(
          rows, last_load,
          {vaddq_u8(order[0], shift), vaddq_u8(order[1], shift), vaddq_u8(order[2], shift)}, line);
    }
  }
}

template <bool Signed>
void lines_from_pixels(const TransposeJob& job) {
  if (job.channels == 1) return transpose_rows<4, 1, Signed>(job);
  if (job.channels == 3) return gather_rows<3, Signed>(job);
  gather_rows<4, Signed>(job);
}
