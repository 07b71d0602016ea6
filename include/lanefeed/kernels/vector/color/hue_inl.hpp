// Pillow's round trip through 8-bit HSV, in the whole numbers of detail/color/portable.hpp. The
// work is on bytes where they suffice, then on 16 bits, and only two divisions are in floats.

// Rounded down. A quotient of 16-bit numbers is never so near the next whole one as to round to it.
HWY_INLINE ShortVec quotient(ShortVec dividend, ShortVec divisor) {
  const auto mask = hn::Set(Ints(), 0xffff);
  const IntVec a = hn::BitCast(Ints(), dividend), b = hn::BitCast(Ints(), divisor);
  const IntVec upper_a =
      hn::BitCast(Ints(), hn::ShiftRight<16>(hn::BitCast(hn::RebindToUnsigned<Ints>(), a)));
  const IntVec lower = truncated(
      hn::Div(hn::ConvertTo(Reals(), hn::And(a, mask)), hn::ConvertTo(Reals(), hn::And(b, mask))));
  const IntVec upper = truncated(
      hn::Div(hn::ConvertTo(Reals(), upper_a), hn::ConvertTo(Reals(), hn::ShiftRight<16>(b))));
  return hn::BitCast(Shorts(), hn::Or(lower, hn::ShiftLeft<16>(upper)));
}

// (x + extra) / 255, rounded down, for a sum up to 65278.
HWY_INLINE ShortVec over_255(ShortVec x, int extra) {
  const ShortVec more = hn::Add(x, shorts_of(extra + 1));
  return hn::ShiftRight<8>(hn::Add(more, hn::ShiftRight<8>(more)));
}

// The hue past its start, from 42 to 127, plus 128 if the division left nothing over.
HWY_INLINE ShortVec hue_past_start(ShortVec ahead, ShortVec behind, ShortVec chroma) {
  const ShortVec twice = hn::Add(chroma, chroma);
  const ShortVec scaled = hn::Mul(hn::Add(hn::Sub(ahead, behind), twice), shorts_of(85));
  const ShortVec hue = quotient(scaled, twice);
  return hn::Or(hue, hn::IfThenElseZero(hn::Eq(hn::Mul(hue, twice), scaled), shorts_of(128)));
}

// Any hue will do for grey.
HWY_INLINE ByteVec hue_of(ByteVec red, ByteVec green, ByteVec blue, ByteVec value, ByteVec least) {
  const auto is_red = hn::Eq(red, value), is_green = hn::Eq(green, value);
  const ByteVec ahead = hn::IfThenElse(is_red, green, hn::IfThenElse(is_green, blue, red));
  const ByteVec behind = hn::IfThenElse(is_red, blue, hn::IfThenElse(is_green, red, green));
  const ByteVec chroma = hn::Max(hn::Sub(value, least), bytes_of(1));
  const ByteVec past = woven(hue_past_start(evens(ahead), evens(behind), evens(chroma)),
                             hue_past_start(odds(ahead), odds(behind), odds(chroma)));
  // Hues wrap at 255 and bytes at 256, so the reds that pass the end start one later.
  const ByteVec red_start = hn::Sub(bytes_of(170), hn::VecFromMask(Bytes(), hn::Eq(blue, least)));
  const ByteVec start =
      hn::IfThenElse(is_red, red_start, hn::IfThenZeroElse(is_green, bytes_of(85)));
  const ByteVec hue = hn::Add(start, hn::And(past, bytes_of(127)));

  alignas(16) static constexpr std::uint8_t bits[16] = {1, 2, 4, 8, 16, 32, 64, 128,
                                                        1, 2, 4, 8, 16, 32, 64, 128};
  const auto& slips = portable::color::hues_that_slip;
  const ByteVec column = hn::And(hue, bytes_of(15));
  const ByteVec marks =
      hn::IfThenElse(hn::TestBit(hue, bytes_of(128)),
                     hn::TableLookupBytes(hn::LoadDup128(Bytes(), slips[1]), column),
                     hn::TableLookupBytes(hn::LoadDup128(Bytes(), slips[0]), column));
  const ByteVec bit = hn::TableLookupBytes(hn::LoadDup128(Bytes(), bits), hn::ShiftRight<4>(hue));
  const auto slipped = hn::And(hn::TestBit(marks, bit), hn::TestBit(past, bytes_of(128)));
  return hn::Add(hue, hn::VecFromMask(Bytes(), slipped));
}

// How far the lowest and the middle channel lie below the highest. `depth * share` takes 24 bits,
// so `depth` is split into a multiple of 255 and a rest.
HWY_INLINE void find_drops(ShortVec value, ShortVec chroma, ShortVec share, ShortVec& lowest,
                           ShortVec& middle) {
  const ShortVec saturation =
      quotient(hn::Sub(hn::ShiftLeft<8>(chroma), chroma), hn::Max(value, shorts_of(1)));
  const ShortVec depth = hn::Mul(value, saturation);
  const ShortVec multiple = over_255(depth, 0);
  const ShortVec rest = hn::And(hn::Add(depth, multiple), shorts_of(255));
  lowest = hn::Add(multiple, hn::ShiftRight<7>(rest));
  middle = over_255(hn::Add(hn::Mul(multiple, share), over_255(hn::Mul(rest, share), 127)), 127);
}

inline void shift_hue(const ColorRun& given) {
  const ColorRun run = given;
  for (std::ptrdiff_t i = 0; i < 3 * run.pixels; i += 3 * lanes()) {
    ByteVec red, green, blue;
    load_rgb(run.in + i, red, green, blue);
    const ByteVec value = hn::Max(hn::Max(red, green), blue);
    const ByteVec least = hn::Min(hn::Min(red, green), blue);
    const ByteVec hue = hn::Add(hue_of(red, green, blue, value, least), bytes_of(run.hue_shift));

    // In each third of the turn, one channel rises to `value`, and then another falls from it.
    const auto past_one = hn::Gt(hue, bytes_of(84)), past_two = hn::Gt(hue, bytes_of(169));
    const ByteVec within = hn::Sub(hn::Sub(hue, hn::IfThenElseZero(past_one, bytes_of(85))),
                                   hn::IfThenElseZero(past_two, bytes_of(85)));
    const auto falls = hn::Gt(within, bytes_of(42));
    const ByteVec thrice = hn::Add(hn::Add(within, within), within);
    const ByteVec turn = hn::Add(thrice, thrice);
    // The distance of `6 * within` from 255.
    const ByteVec share = hn::IfThenElse(falls, hn::Add(turn, bytes_of(1)), hn::Not(turn));

    const ByteVec chroma = hn::Sub(value, least);
    ShortVec lowest_even, middle_even, lowest_odd, middle_odd;
    find_drops(evens(value), evens(chroma), evens(share), lowest_even, middle_even);
    find_drops(odds(value), odds(chroma), odds(share), lowest_odd, middle_odd);
    const ByteVec lowest = hn::Sub(value, woven(lowest_even, lowest_odd));
    const ByteVec drop = woven(middle_even, middle_odd);
    const ByteVec falling = hn::Sub(value, hn::IfThenElseZero(falls, drop));
    const ByteVec rising = hn::Sub(value, hn::IfThenZeroElse(falls, drop));
    hn::StoreInterleaved3(
        hn::IfThenElse(past_two, rising, hn::IfThenElse(past_one, lowest, falling)),
        hn::IfThenElse(past_two, lowest, hn::IfThenElse(past_one, falling, rising)),
        hn::IfThenElse(past_two, falling, hn::IfThenElse(past_one, rising, lowest)), Bytes(),
        run.out + i);
  }
}
