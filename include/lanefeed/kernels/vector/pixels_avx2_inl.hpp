// What rearrange_inl.hpp does with interleaved loads and stores on Arm. AVX2 has none.

// Where a shuffle finds each byte, the same in both halves.
struct ByteOrder {
  alignas(16) std::uint8_t index[16] = {};
};

constexpr ByteOrder every_third(int first) {
  ByteOrder order;
  for (int i = first; i < 16; i += 3) order.index[i] = 255;
  return order;
}

constexpr ByteOrder channel_order(int channel, bool mirror) {
  ByteOrder order;
  for (int i = 0; i < 16; ++i)
    order.index[mirror ? 15 - i : i] = static_cast<std::uint8_t>((3 * i + channel) % 16);
  return order;
}

HWY_INLINE __m256i both_halves(const ByteOrder& order) {
  return _mm256_broadcastsi128_si256(_mm_load_si128(reinterpret_cast<const __m128i*>(order.index)));
}

// In three blocks of 16 bytes, no two bytes of a channel are at the same place. So two blends
// gather a channel, and one shuffle puts it in order:
//   r0 g0 b0 r1 ..   g5 b5 r6 g6 ..   b10 r11 g11 b11 ..   ->   r0 r11 r6 r1 ..   ->   r0 r1 r2 ..
template <int Channel, bool Mirror>
HWY_INLINE __m256i gather_channel(__m256i a, __m256i b, __m256i c) {
  static constexpr ByteOrder from_b = every_third((Channel + 2) % 3);
  static constexpr ByteOrder from_c = every_third((Channel + 1) % 3);
  static constexpr ByteOrder order = channel_order(Channel, Mirror);
  return _mm256_shuffle_epi8(
      _mm256_blendv_epi8(_mm256_blendv_epi8(a, b, both_halves(from_b)), c, both_halves(from_c)),
      both_halves(order));
}

// Of 32 pixels.
template <bool Mirror>
HWY_INLINE void split_rgb(const std::uint8_t* in, __m256i& r, __m256i& g, __m256i& b) {
  const auto* low = reinterpret_cast<const __m128i*>(in + (Mirror ? 48 : 0));
  const auto* high = reinterpret_cast<const __m128i*>(in + (Mirror ? 0 : 48));
  const __m256i first = _mm256_loadu2_m128i(high, low);
  const __m256i second = _mm256_loadu2_m128i(high + 1, low + 1);
  const __m256i third = _mm256_loadu2_m128i(high + 2, low + 2);
  r = gather_channel<0, Mirror>(first, second, third);
  g = gather_channel<1, Mirror>(first, second, third);
  b = gather_channel<2, Mirror>(first, second, third);
}

HWY_INLINE __m256i load_bytes(const std::uint8_t* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}

// All ones where the `Vector`th 32 bytes of RGB pixels have the given channel.
template <int Vector, int Channel>
HWY_INLINE __m256i places_of() {
  static constexpr ByteOrder low = every_third((Channel + Vector) % 3);
  static constexpr ByteOrder high = every_third((Channel + Vector + 2) % 3);
  return _mm256_blend_epi32(both_halves(low), both_halves(high), 0xf0);
}

// The `Vector`th 32 bytes of 32 RGB pixels, as BGR: red's place takes the byte two on, and blue's
// the byte two back. At the ends those come by a shift, so that nothing outside is read.
template <int Vector>
HWY_INLINE __m256i swapped_rgb(const std::uint8_t* pixels) {
  const std::uint8_t* at = pixels + std::ptrdiff_t{32} * Vector;
  const __m256i here = load_bytes(at);
  const __m256i on = Vector < 2 ? load_bytes(at + 2)
                                : _mm256_alignr_epi8(_mm256_permute4x64_epi64(here, 0xee), here, 2);
  const __m256i back = Vector > 0
                           ? load_bytes(at - 2)
                           : _mm256_alignr_epi8(here, _mm256_permute4x64_epi64(here, 0x44), 14);
  return _mm256_blendv_epi8(_mm256_blendv_epi8(here, on, places_of<Vector, 0>()), back,
                            places_of<Vector, 2>());
}

template <int Channels, bool Mirror, bool Swap>
constexpr ByteOrder pixel_order() {
  ByteOrder order;
  for (int i = 0; i < 16; ++i) {
    const int c = i % 4;
    const int rgba = (Mirror ? 12 - i + c : i - c) + (Swap && c < 3 ? 2 - c : c);
    order.index[i] = static_cast<std::uint8_t>(Channels == 4 ? rgba : 15 - i);
  }
  return order;
}

// 32 interleaved pixels, a vector at a time. Reversing RGB bytes both mirrors and swaps them.
template <int Channels, bool Mirror, bool Swap, int Vector = 0>
HWY_INLINE void shuffle_pixels(const std::uint8_t* in, std::uint8_t* out) {
  static constexpr ByteOrder order = pixel_order<Channels, Mirror, Swap>();
  constexpr int from = Mirror ? Channels - 1 - Vector : Vector;
  __m256i bytes = Channels == 3 && Mirror != Swap ? swapped_rgb<from>(in)
                                                  : load_bytes(in + std::ptrdiff_t{32} * from);
  if constexpr (Mirror || Channels == 4) bytes = _mm256_shuffle_epi8(bytes, both_halves(order));
  if constexpr (Mirror) bytes = _mm256_permute4x64_epi64(bytes, 0x4e);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(out) + Vector, bytes);
  if constexpr (Vector + 1 < Channels) shuffle_pixels<Channels, Mirror, Swap, Vector + 1>(in, out);
}
