// The block kernels for AVX2.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/block_kernels.hpp"
#include "lanefeed/simd/detail/targets.hpp"

#if LANEFEED_BUILD_AVX2

#include <immintrin.h>

#define LANEFEED_AVX2 [[gnu::target("avx2,bmi,bmi2")]] inline

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg::avx2 {

// BMI2 shifts by any register, which the Huffman loops do all the time.
LANEFEED_AVX2 void decode(CoefficientLanes& lanes, const std::uint8_t* stream) {
  lanes.run(stream);
}
LANEFEED_AVX2 void skim(SkimLanes& lanes) { lanes.run(); }

// `vpmaddwd` takes its inputs in pairs: 0 with 4, 2 with 6, 1 with 3, and 5 with 7. The Huffman
// stage stores a block as four vectors, one for each pair of rows. Their columns come in the same
// order, so that packing the first pass's results makes the pairs of the second.
struct PairedOrder {
  std::uint8_t slots[64] = {};

  constexpr PairedOrder() {
    constexpr int order[8] = {0, 4, 2, 6, 1, 3, 5, 7};
    for (int y = 0; y < 8; ++y) {
      for (int x = 0; x < 8; ++x) {
        slots[8 * order[y] + order[x]] = static_cast<std::uint8_t>(y / 2 * 16 + 2 * x + y % 2);
      }
    }
  }
};
inline constexpr PairedOrder paired_order;

LANEFEED_AVX2 __m256i load(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

LANEFEED_AVX2 void store(void* to, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}

LANEFEED_AVX2 __m256i dot(__m256i pairs, int first, int second) {
  return _mm256_madd_epi16(pairs, _mm256_set1_epi32(second * 65536 + (first & 65535)));
}

// out[i] holds outputs 2i and 2i + 1 in 16 bits: four lanes of each, in each half.
template <int Shift, int Offset>
[[gnu::always_inline]] LANEFEED_AVX2 void idct_pass(const __m256i* in, __m256i* out) {
  const __m256i bias = _mm256_set1_epi32((2 * Offset + 1) << (Shift - 1));
  const __m256i sum = _mm256_add_epi32(dot(in[0], 8192, 8192), bias);
  const __m256i difference = _mm256_add_epi32(dot(in[0], 8192, -8192), bias);
  const __m256i outer = dot(in[1], idct_even[0][0], idct_even[0][1]);
  const __m256i inner = dot(in[1], idct_even[1][0], idct_even[1][1]);
  const __m256i even[4] = {_mm256_add_epi32(sum, outer), _mm256_add_epi32(difference, inner),
                           _mm256_sub_epi32(difference, inner), _mm256_sub_epi32(sum, outer)};
  __m256i wide[8];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    const __m256i odd = _mm256_add_epi32(dot(in[2], idct_odd[i][0], idct_odd[i][1]),
                                         dot(in[3], idct_odd[i][2], idct_odd[i][3]));
    wide[i] = _mm256_srai_epi32(_mm256_add_epi32(even[i], odd), Shift);
    wide[7 - i] = _mm256_srai_epi32(_mm256_sub_epi32(even[i], odd), Shift);
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) out[i] = _mm256_packs_epi32(wide[2 * i], wide[2 * i + 1]);
}

template <int Pattern>
LANEFEED_AVX2 __m256i pick_pairs(__m256i a, __m256i b) {
  return _mm256_castps_si256(
      _mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), Pattern));
}

LANEFEED_AVX2 void store_two_rows(std::uint8_t* out, std::ptrdiff_t stride, __m128i rows) {
  _mm_storel_epi64(reinterpret_cast<__m128i*>(out), rows);
  _mm_storeh_pi(reinterpret_cast<__m64*>(out + stride), _mm_castsi128_ps(rows));
}

LANEFEED_AVX2 bool idct(const IdctJob& given) {
  const IdctJob job = given;  // which no store can change
  const __m256i by_rows = _mm256_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15,  //
                                           0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  const __m256i all_but_dc = _mm256_setr_epi64x(~0xFFFFLL, -1, -1, -1);
  int flat_samples = 0;
  __m256i samples = _mm256_setzero_si256();
  // A loop for each pass, since both together are too long a chain for the core to overlap.
  __m256i between[CoefficientLanes::chunk_blocks][4];
  std::uint8_t* destinations[CoefficientLanes::chunk_blocks];
  int waiting = 0;
  for (int b = 0; b < job.count; ++b) {
    std::int16_t* const block = job.blocks + b * job.block_step;
    __m256i in[4] = {load(block), load(block + 16), load(block + 32), load(block + 48)};
    const __m256i ac = _mm256_or_si256(_mm256_or_si256(_mm256_and_si256(in[0], all_but_dc), in[1]),
                                       _mm256_or_si256(in[2], in[3]));
    if (_mm256_testz_si256(ac, ac) != 0) {
      flat_samples |= fill_flat_block(job, block, job.out + b * job.out_step);
      continue;
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      in[i] = _mm256_mullo_epi16(in[i], load(job.quantizers + 16 * i));
      store(block + 16 * i, _mm256_setzero_si256());
    }
    __m256i out[4];
    idct_pass<idct_first_shift, 0>(in, out);

    // By pairs of columns, out[0] is   r0:04 r0:26 r1:04 r1:26 | r0:13 r0:57 r1:13 r1:57
    // and `top_a` becomes              r0:04 r1:04 r2:04 r3:04 | r0:13 r1:13 r2:13 r3:13
    const __m256i top_a = pick_pairs<0x88>(out[0], out[1]);
    const __m256i top_b = pick_pairs<0xDD>(out[0], out[1]);
    const __m256i bottom_a = pick_pairs<0x88>(out[2], out[3]);
    const __m256i bottom_b = pick_pairs<0xDD>(out[2], out[3]);
    destinations[waiting] = job.out + b * job.out_step;
    __m256i* const next = between[waiting++];
    next[0] = _mm256_inserti128_si256(top_a, _mm256_castsi256_si128(bottom_a), 1);
    next[1] = _mm256_inserti128_si256(top_b, _mm256_castsi256_si128(bottom_b), 1);
    next[2] = _mm256_permute2x128_si256(top_a, bottom_a, 0x31);
    next[3] = _mm256_permute2x128_si256(top_b, bottom_b, 0x31);
  }
  for (int b = 0; b < waiting; ++b) {
    __m256i out[4];
    // Regular samples come out from 0 to 1023.
    idct_pass<idct_second_shift, 512>(between[b], out);
#pragma GCC unroll 4
    for (__m256i& columns : out) {
      samples = _mm256_or_si256(samples, columns);
      columns = _mm256_sub_epi16(columns, _mm256_set1_epi16(512 - 128));
    }

    // Each half holds 4x4 bytes, column by column: rows 0 to 3 | rows 4 to 7.
    const __m256i left = _mm256_shuffle_epi8(_mm256_packus_epi16(out[0], out[1]), by_rows);
    const __m256i right = _mm256_shuffle_epi8(_mm256_packus_epi16(out[2], out[3]), by_rows);
    const __m256i rows_0145 = _mm256_unpacklo_epi32(left, right);
    const __m256i rows_2367 = _mm256_unpackhi_epi32(left, right);
    std::uint8_t* const to = destinations[b];
    const std::ptrdiff_t stride = job.out_stride;
    store_two_rows(to, stride, _mm256_castsi256_si128(rows_0145));
    store_two_rows(to + 2 * stride, stride, _mm256_castsi256_si128(rows_2367));
    store_two_rows(to + 4 * stride, stride, _mm256_extracti128_si256(rows_0145, 1));
    store_two_rows(to + 6 * stride, stride, _mm256_extracti128_si256(rows_2367, 1));
  }
  return flat_samples >> 10 == 0 && _mm256_testz_si256(samples, _mm256_set1_epi16(-1024)) != 0;
}

LANEFEED_AVX2 __m256i triple(__m256i words) {
  return _mm256_mullo_epi16(words, _mm256_set1_epi16(3));
}

LANEFEED_AVX2 __m256i widen(const std::uint8_t* bytes) {
  return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
}

LANEFEED_AVX2 __m256i column_sums(const UpsampleJob& job, int i) {
  return _mm256_add_epi16(triple(widen(job.nearer + i)), widen(job.farther + i));
}

LANEFEED_AVX2 void upsample(const UpsampleJob& given) {
  const UpsampleJob job = given;
  const __m256i left_bias = _mm256_set1_epi16(static_cast<std::int16_t>(job.left_bias));
  const __m256i right_bias = _mm256_set1_epi16(static_cast<std::int16_t>(job.right_bias));
  for (int i = 0; i < job.count; i += 16) {
    const __m256i own = triple(column_sums(job, i));
    const __m256i left =
        _mm256_add_epi16(_mm256_add_epi16(own, left_bias), column_sums(job, i - 1));
    const __m256i right =
        _mm256_add_epi16(_mm256_add_epi16(own, right_bias), column_sums(job, i + 1));
    store(job.out + 2 * i, _mm256_or_si256(_mm256_srli_epi16(left, 4),
                                           _mm256_slli_epi16(_mm256_srli_epi16(right, 4), 8)));
  }
}

LANEFEED_AVX2 __m256i weigh_bytes(__m256i pairs, int first, int second) {
  const auto weights = static_cast<std::int16_t>(second * 256 + (first & 255));
  return _mm256_maddubs_epi16(pairs, _mm256_set1_epi16(weights));
}

// 16 pixels in 16 bits. `chroma` has Cb in each low byte, and Cr in each high one.
[[gnu::always_inline]] LANEFEED_AVX2 void convert(__m256i y, __m256i chroma, __m256i* rgb) {
  const __m256i centre = _mm256_set1_epi16(128);
  const __m256i cb = _mm256_sub_epi16(_mm256_and_si256(chroma, _mm256_set1_epi16(255)), centre);
  const __m256i cr = _mm256_sub_epi16(_mm256_srli_epi16(chroma, 8), centre);
  // Each weight is a whole number and a fraction. Red's and blue's fractions round alike in 15
  // bits.
  rgb[0] =
      _mm256_add_epi16(_mm256_add_epi16(y, cr), _mm256_mulhrs_epi16(cr, _mm256_set1_epi16(13173)));
  rgb[2] =
      _mm256_add_epi16(_mm256_add_epi16(y, cb), _mm256_mulhrs_epi16(cb, _mm256_set1_epi16(25297)));
  // Green's are -22554 = -88 * 256 - 26, and 18734 = 73 * 256 + 46. The constant rounds, and makes
  // up for the bytes not being centred.
  const __m256i fraction = _mm256_add_epi16(
      _mm256_add_epi16(weigh_bytes(chroma, -88, 73), _mm256_set1_epi16(128 + 128 * 15 - 10)),
      _mm256_srai_epi16(weigh_bytes(chroma, -26, 46), 8));
  rgb[1] = _mm256_add_epi16(_mm256_sub_epi16(y, cr), _mm256_srai_epi16(fraction, 8));
}

// Among 48 bytes of RGB, the 16 of one channel all differ in their place modulo 16. So one shuffle
// puts a channel in place for all three vectors, and blends do the rest.
struct Interleave {
  std::uint8_t shuffles[3][32] = {};
  // thirds[i] picks the places that are i modulo 3.
  std::uint8_t thirds[3][32] = {};

  constexpr Interleave() {
    for (int half = 0; half < 32; half += 16) {
      for (int i = 0; i < 48; ++i)
        shuffles[i % 3][half + i % 16] = static_cast<std::uint8_t>(i / 3);
      for (int i = 0; i < 16; ++i) thirds[i % 3][half + i] = 255;
    }
  }
};
inline constexpr Interleave interleave;

LANEFEED_AVX2 void colour(const ColourJob& given) {
  const ColourJob job = given;
  const __m256i zero = _mm256_setzero_si256();
  for (int x = 0; x < job.count; x += 32) {
    const __m256i y = load(job.y + x);
    const __m256i cb = load(job.cb + x);
    const __m256i cr = load(job.cr + x);
    __m256i low[3];
    __m256i high[3];
    convert(_mm256_unpacklo_epi8(y, zero), _mm256_unpacklo_epi8(cb, cr), low);
    convert(_mm256_unpackhi_epi8(y, zero), _mm256_unpackhi_epi8(cb, cr), high);
    __m256i placed[3];
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      placed[c] =
          _mm256_shuffle_epi8(_mm256_packus_epi16(low[c], high[c]), load(interleave.shuffles[c]));
    }
    __m256i mixed[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      const __m256i two =
          _mm256_blendv_epi8(placed[i], placed[(i + 1) % 3], load(interleave.thirds[1]));
      mixed[i] = _mm256_blendv_epi8(two, placed[(i + 2) % 3], load(interleave.thirds[2]));
    }
    std::uint8_t* const out = job.out + 3 * x;
    store(out, _mm256_inserti128_si256(mixed[0], _mm256_castsi256_si128(mixed[1]), 1));
    store(out + 32, _mm256_blend_epi32(mixed[2], mixed[0], 0xF0));
    store(out + 64, _mm256_permute2x128_si256(mixed[1], mixed[2], 0x31));
  }
}

inline BlockKernels kernels() { return {paired_order.slots, decode, skim, idct, upsample, colour}; }

}  // namespace detail::jpeg::avx2
LANEFEED_END_NAMESPACE

#undef LANEFEED_AVX2

#endif
