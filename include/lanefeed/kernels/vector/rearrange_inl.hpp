// Flips and reorders an image's bytes. Included once for each target.
// `narrower::rearrange` takes the images that are narrower than a vector.

using Pixels = hn::ScalableTag<std::uint8_t>;

template <bool Mirror>
HWY_INLINE hn::Vec<Pixels> mirrored(hn::Vec<Pixels> bytes) {
  if constexpr (!Mirror) return bytes;
#if HWY_TARGET == HWY_SVE
  return hn::Reverse(Pixels(), bytes);
#else
  // Highway 1.0 does not reverse bytes on the other targets.
  alignas(16) static constexpr std::uint8_t backwards[16] = {15, 14, 13, 12, 11, 10, 9, 8,
                                                             7,  6,  5,  4,  3,  2,  1, 0};
  bytes = hn::TableLookupBytes(bytes, hn::LoadDup128(Pixels(), backwards));
#if HWY_TARGET == HWY_AVX2
  bytes = hn::ConcatLowerUpper(Pixels(), bytes, bytes);
#endif
  return bytes;
#endif
}

enum class Order { planar, interleaved, swapped };

// One vector's worth of pixels.
template <int In, int Out, bool Mirror, Order How>
HWY_INLINE void move_pixels(const std::uint8_t* in, std::uint8_t* red, std::uint8_t* green,
                            std::uint8_t* blue, std::uint8_t* alpha, std::ptrdiff_t x) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (In == Out && In > 1 && How != Order::planar)
    return shuffle_pixels<In, Mirror, How == Order::swapped>(in, red + In * x);
#endif
  const Pixels d;
  hn::Vec<Pixels> r, g, b, a;
  if constexpr (In == 1) {
    r = g = b = a = mirrored<Mirror>(hn::LoadU(d, in));
#if HWY_TARGET == HWY_AVX2
  } else if constexpr (In == 3) {
    split_rgb<Mirror>(in, r.raw, g.raw, b.raw);
#endif
  } else {
    if constexpr (In == 3) {
      hn::LoadInterleaved3(d, in, r, g, b);
    } else {
      hn::LoadInterleaved4(d, in, r, g, b, a);
      a = mirrored<Mirror>(a);
    }
    r = mirrored<Mirror>(r);
    g = mirrored<Mirror>(g);
    b = mirrored<Mirror>(b);
  }
  if constexpr (How == Order::planar) {
    hn::StoreU(r, d, red + x);
    if constexpr (Out > 1) hn::StoreU(g, d, green + x);
    if constexpr (Out > 1) hn::StoreU(b, d, blue + x);
    if constexpr (Out > 3) hn::StoreU(a, d, alpha + x);
  } else if constexpr (Out == 3) {
    hn::StoreInterleaved3(How == Order::swapped ? b : r, g, How == Order::swapped ? r : b, d,
                          red + 3 * x);
  } else {
    hn::StoreInterleaved4(How == Order::swapped ? b : r, g, How == Order::swapped ? r : b, a, d,
                          red + 4 * x);
  }
}

template <int In, int Out, bool Mirror, Order How>
HWY_INLINE void move_rows(const RearrangeJob job) {
  const auto step = static_cast<std::ptrdiff_t>(hn::Lanes(Pixels()));
  const std::ptrdiff_t last = job.size.width - step;
  const std::ptrdiff_t plane = How == Order::planar && Out > 1 ? job.plane_bytes : 0;
  for (int y = 0; y < job.size.height; ++y) {
    const std::uint8_t* in = job.in[y];
    std::uint8_t* red = job.out[y] + (job.swap_red_blue ? 2 * plane : 0);
    std::uint8_t* green = job.out[y] + plane;
    std::uint8_t* blue = job.out[y] + (job.swap_red_blue ? 0 : 2 * plane);
    std::uint8_t* alpha = Out > 3 ? job.out[y] + 3 * plane : nullptr;
    for (std::ptrdiff_t x = 0; x < last; x += step) {
      move_pixels<In, Out, Mirror, How>(in + (Mirror ? last - x : x) * In, red, green, blue, alpha,
                                        x);
    }
    // The last step overlaps the one before.
    move_pixels<In, Out, Mirror, How>(in + (Mirror ? 0 : last) * In, red, green, blue, alpha, last);
  }
}

template <int In, int Out, Order How>
void move_image(const RearrangeJob& job) {
  if (job.mirror) return move_rows<In, Out, true, How>(job);
  move_rows<In, Out, false, How>(job);
}

template <int In, int Out = In>
HWY_INLINE void move_colour(const RearrangeJob& job) {
  if (job.planar) return move_image<In, Out, Order::planar>(job);

  if (job.swap_red_blue) return move_image<In, Out, Order::swapped>(job);
  if constexpr (In != Out) return move_image<In, Out, Order::interleaved>(job);
  move_rows<In, Out, true, Order::interleaved>(job);
}

inline void rearrange(const RearrangeJob& job) {
  if (!job.mirror && !job.swap_red_blue && !job.planar && job.channels == job.out_channels) {
    const auto bytes = std::ptrdiff_t{job.size.width} * job.channels;
    const int joined = job.in.stride == bytes && job.out.stride == bytes ? job.size.height : 1;
    for (int y = 0; y < job.size.height; y += joined)
      std::memcpy(job.out[y], job.in[y], bytes * joined);
    return;
  }
  if (job.size.width < static_cast<int>(hn::Lanes(Pixels()))) return narrower::rearrange(job);
  if (job.channels == 3) return move_colour<3>(job);
  if (job.channels == 4 && job.out_channels == 3) return move_colour<4, 3>(job);
  if (job.channels == 4) return move_colour<4>(job);
  if (job.out_channels == 1) return move_rows<1, 1, true, Order::planar>(job);
  if (job.planar) return move_image<1, 3, Order::planar>(job);
  move_image<1, 3, Order::interleaved>(job);
}
