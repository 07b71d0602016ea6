// The block kernels for SVE, at any vector length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/vector/neon.hpp"

#if LANEFEED_BUILD_SVE

#include <arm_sve.h>

#define LANEFEED_SVE [[gnu::target("+sve")]] inline
#define LANEFEED_SVE_PART [[gnu::always_inline]] LANEFEED_SVE

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg::sve {

// The IDCT keeps one block in each 128 bits of eight vectors, which cannot form an array.

LANEFEED_SVE_PART svint32_t odd_sum(const std::int16_t* weights, svint32_t in1, svint32_t in3,
                                    svint32_t in5, svint32_t in7) {
  const svbool_t all = svptrue_b8();
  const svint32_t two = svmla_x(all, svmul_x(all, in1, weights[0]), in3, weights[1]);
  return svmla_x(all, svmla_x(all, two, in5, weights[2]), in7, weights[3]);
}

template <int Shift>
LANEFEED_SVE_PART svint16_t descale(svint32_t sum) {
  const svbool_t all = svptrue_b8();
  const svint32_t shifted = svasr_x(all, sum, Shift);
  if constexpr (Shift >= 16) return svreinterpret_s16(shifted);
  return svreinterpret_s16(svmin_x(all, svmax_x(all, shifted, -32768), 32767));
}

// SVE cannot widen as it multiplies, so a pass takes the even lanes, and then the odd ones.
template <bool Odd>
LANEFEED_SVE_PART svint32_t widen(svint16_t row) {
  const svint32_t pairs = svreinterpret_s32(row);
  return Odd ? svasr_x(svptrue_b8(), pairs, 16) : svexth_x(svptrue_b8(), pairs);
}

template <int Shift, bool Odd>
LANEFEED_SVE_PART void butterfly(svint32_t even, svint32_t odd, svint16_t& first, svint16_t& last) {
  const svint16_t sum = descale<Shift>(svadd_x(svptrue_b8(), even, odd));
  const svint16_t difference = descale<Shift>(svsub_x(svptrue_b8(), even, odd));
  first = Odd ? svtrn1(first, sum) : sum;
  last = Odd ? svtrn1(last, difference) : difference;
}

template <int Shift, bool Odd>
LANEFEED_SVE_PART void half_pass(svint16x4_t top, svint16x4_t bottom, svint16_t& a, svint16_t& b,
                                 svint16_t& c, svint16_t& d, svint16_t& e, svint16_t& f,
                                 svint16_t& g, svint16_t& h) {
  const svbool_t all = svptrue_b8();
  const svint32_t in0 =
      svadd_x(all, svlsl_x(all, widen<Odd>(svget4(top, 0)), 13), 1 << (Shift - 1));
  const svint32_t in1 = widen<Odd>(svget4(top, 1));
  const svint32_t in2 = widen<Odd>(svget4(top, 2));
  const svint32_t in3 = widen<Odd>(svget4(top, 3));
  const svint32_t in4 = svlsl_x(all, widen<Odd>(svget4(bottom, 0)), 13);
  const svint32_t in5 = widen<Odd>(svget4(bottom, 1));
  const svint32_t in6 = widen<Odd>(svget4(bottom, 2));
  const svint32_t in7 = widen<Odd>(svget4(bottom, 3));
  const svint32_t sum = svadd_x(all, in0, in4);
  const svint32_t difference = svsub_x(all, in0, in4);
  const svint32_t outer = svmla_x(all, svmul_x(all, in2, idct_even[0][0]), in6, idct_even[0][1]);
  const svint32_t inner = svmla_x(all, svmul_x(all, in2, idct_even[1][0]), in6, idct_even[1][1]);
  butterfly<Shift, Odd>(svadd_x(all, sum, outer), odd_sum(idct_odd[0], in1, in3, in5, in7), a, h);
  butterfly<Shift, Odd>(svadd_x(all, difference, inner), odd_sum(idct_odd[1], in1, in3, in5, in7),
                        b, g);
  butterfly<Shift, Odd>(svsub_x(all, difference, inner), odd_sum(idct_odd[2], in1, in3, in5, in7),
                        c, f);
  butterfly<Shift, Odd>(svsub_x(all, sum, outer), odd_sum(idct_odd[3], in1, in3, in5, in7), d, e);
}

// Swaps the odd groups of `Lanes` in `a` with the even ones in `b`.
template <int Lanes>
LANEFEED_SVE_PART void exchange(svint16_t& a, svint16_t& b) {
  const svint16_t old = a;
  if constexpr (Lanes == 1) {
    a = svtrn1(old, b);
    b = svtrn2(old, b);
  } else if constexpr (Lanes == 2) {
    a = svreinterpret_s16(svtrn1(svreinterpret_s32(old), svreinterpret_s32(b)));
    b = svreinterpret_s16(svtrn2(svreinterpret_s32(old), svreinterpret_s32(b)));
  } else {
    a = svreinterpret_s16(svtrn1(svreinterpret_s64(old), svreinterpret_s64(b)));
    b = svreinterpret_s16(svtrn2(svreinterpret_s64(old), svreinterpret_s64(b)));
  }
}

template <int Lanes>
LANEFEED_SVE_PART void exchange(svint16_t& a, svint16_t& b, svint16_t& c, svint16_t& d,
                                svint16_t& e, svint16_t& f, svint16_t& g, svint16_t& h) {
  exchange<Lanes>(a, b);
  exchange<Lanes>(c, d);
  exchange<Lanes>(e, f);
  exchange<Lanes>(g, h);
}

// Down the columns, and then transposed.
template <int Shift>
LANEFEED_SVE_PART void idct_pass(svint16_t& a, svint16_t& b, svint16_t& c, svint16_t& d,
                                 svint16_t& e, svint16_t& f, svint16_t& g, svint16_t& h) {
  const svint16x4_t top = svcreate4(a, b, c, d);
  const svint16x4_t bottom = svcreate4(e, f, g, h);
  half_pass<Shift, false>(top, bottom, a, b, c, d, e, f, g, h);
  half_pass<Shift, true>(top, bottom, a, b, c, d, e, f, g, h);
  exchange<1>(a, b, c, d, e, f, g, h);
  exchange<2>(a, c, b, d, e, g, f, h);
  exchange<4>(a, e, b, f, c, g, d, h);
}

// Row `y` of each block, dequantized.
LANEFEED_SVE_PART svint16_t load_row(const IdctJob& job, int y, svbool_t live, svint64_t offsets) {
  const svbool_t all = svptrue_b8();
  const auto* const row = reinterpret_cast<const std::int64_t*>(job.blocks + 8 * y);
  const svint16_t coefficients = svreinterpret_s16(svld1_gather_offset(live, row, offsets));
  return svmul_x(all, coefficients, svld1rq(all, job.quantizers + 8 * y));
}

LANEFEED_SVE_PART svuint8_t low_bytes_clamped(svint16_t words) {
  return svreinterpret_u8(svmin_x(svptrue_b8(), svmax_x(svptrue_b8(), words, 0), 255));
}

LANEFEED_SVE_PART void store_row(const IdctJob& job, int y, svbool_t live, svint16_t row,
                                 svint16_t& samples) {
  const svbool_t all = svptrue_b8();
  samples = svorr_x(all, samples, svadd_x(all, row, 512));
  const svuint8_t bytes = low_bytes_clamped(svadd_x(all, row, 128));
  svst1_scatter_offset(live, reinterpret_cast<std::uint64_t*>(job.out + y * job.out_stride),
                       svindex_s64(0, job.out_step), svreinterpret_u64(svuzp1(bytes, bytes)));
}

LANEFEED_SVE bool idct(const IdctJob& given) {
  IdctJob job = given;
  const svbool_t all = svptrue_b8();
  const auto at_once = static_cast<int>(svcntd() / 2);
  const std::int64_t block_bytes = 2 * job.block_step;
  const svint64_t offsets = svzip1(svindex_s64(0, block_bytes), svindex_s64(8, block_bytes));
  svint16_t samples = svdup_s16(0);
  for (;;) {
    const int count = job.count < at_once ? job.count : at_once;
    const svbool_t halves = svwhilelt_b64(0, 2 * count);
    svint16_t a = load_row(job, 0, halves, offsets);
    svint16_t b = load_row(job, 1, halves, offsets);
    svint16_t c = load_row(job, 2, halves, offsets);
    svint16_t d = load_row(job, 3, halves, offsets);
    svint16_t e = load_row(job, 4, halves, offsets);
    svint16_t f = load_row(job, 5, halves, offsets);
    svint16_t g = load_row(job, 6, halves, offsets);
    svint16_t h = load_row(job, 7, halves, offsets);
    for (int i = 0; i < count; ++i) std::memset(job.blocks + i * job.block_step, 0, 128);
    idct_pass<idct_first_shift>(a, b, c, d, e, f, g, h);
    idct_pass<idct_second_shift>(a, b, c, d, e, f, g, h);
    const svbool_t blocks = svwhilelt_b64(0, count);
    store_row(job, 0, blocks, a, samples);
    store_row(job, 1, blocks, b, samples);
    store_row(job, 2, blocks, c, samples);
    store_row(job, 3, blocks, d, samples);
    store_row(job, 4, blocks, e, samples);
    store_row(job, 5, blocks, f, samples);
    store_row(job, 6, blocks, g, samples);
    store_row(job, 7, blocks, h, samples);
    job.count -= count;
    if (job.count == 0) break;
    job.blocks += count * job.block_step;
    job.out += count * job.out_step;
  }
  return svorv(all, svasr_x(all, samples, 10)) == 0;
}

LANEFEED_SVE_PART svuint16_t column_sums(const UpsampleJob& job, svbool_t live, int i) {
  return svmla_x(live, svld1ub_u16(live, job.farther + i), svld1ub_u16(live, job.nearer + i), 3);
}

LANEFEED_SVE void upsample(const UpsampleJob& given) {
  const UpsampleJob job = given;  // which no store can change
  const svbool_t all = svptrue_b8();
  for (int i = 0; i < job.count; i += static_cast<int>(svcnth())) {
    const svbool_t live = svwhilelt_b16(i, job.count);
    const svuint16_t own = svmul_x(all, column_sums(job, live, i), 3);
    const svuint16_t left =
        svadd_x(all, svadd_x(all, own, job.left_bias), column_sums(job, live, i - 1));
    const svuint16_t right =
        svadd_x(all, svadd_x(all, own, job.right_bias), column_sums(job, live, i + 1));
    const svuint8_t both =
        svtrn1(svreinterpret_u8(svlsr_x(all, left, 4)), svreinterpret_u8(svlsr_x(all, right, 4)));
    svst1(svwhilelt_b8(2 * i, 2 * job.count), job.out + 2 * i, both);
  }
}

// (256 high + low + 32768) >> 16. A weight split into two bytes keeps the sums in 16 bits.
LANEFEED_SVE_PART svint16_t rounded(svint16_t high, svint16_t low) {
  const svbool_t all = svptrue_b8();
  return svasr_x(all, svadd_x(all, svadd_x(all, high, 128), svasr_x(all, low, 8)), 8);
}

// `cb` and `cr` are centred. Each weight is a whole number and a fraction.
LANEFEED_SVE_PART svuint8x3_t convert(svint16_t y, svint16_t cb, svint16_t cr) {
  const svbool_t all = svptrue_b8();
  // 91881 = 65536 + 103 * 256 - 23, and 116130 = 2 * 65536 - 58 * 256 - 94.
  const svint16_t red = rounded(svmul_x(all, cr, 103), svmul_x(all, cr, -23));
  const svint16_t blue = rounded(svmul_x(all, cb, -58), svmul_x(all, cb, -94));
  // -22554 = -88 * 256 - 26, and -46802 = -65536 + 73 * 256 + 46.
  const svint16_t green = rounded(svmla_x(all, svmul_x(all, cb, -88), cr, 73),
                                  svmla_x(all, svmul_x(all, cb, -26), cr, 46));
  return svcreate3(low_bytes_clamped(svadd_x(all, svadd_x(all, y, cr), red)),
                   low_bytes_clamped(svadd_x(all, svsub_x(all, y, cr), green)),
                   low_bytes_clamped(svadd_x(all, svadd_x(all, y, cb), svadd_x(all, cb, blue))));
}

LANEFEED_SVE void colour(const ColourJob& given) {
  const ColourJob job = given;
  const svbool_t all = svptrue_b8();
  for (int x = 0; x < job.count; x += static_cast<int>(svcntb())) {
    const svbool_t live = svwhilelt_b8(x, job.count);
    const svuint16_t y = svreinterpret_u16(svld1(live, job.y + x));
    const svint16_t cb = svreinterpret_s16(sveor_x(all, svld1(live, job.cb + x), 128));
    const svint16_t cr = svreinterpret_s16(sveor_x(all, svld1(live, job.cr + x), 128));
    const svuint8x3_t even =
        convert(svreinterpret_s16(svextb_x(all, y)), svextb_x(all, cb), svextb_x(all, cr));
    const svuint8x3_t odd =
        convert(svreinterpret_s16(svlsr_x(all, y, 8)), svasr_x(all, cb, 8), svasr_x(all, cr, 8));
    svst3(
        live, job.out + 3 * x,
        svcreate3(svtrn1(svget3(even, 0), svget3(odd, 0)), svtrn1(svget3(even, 1), svget3(odd, 1)),
                  svtrn1(svget3(even, 2), svget3(odd, 2))));
  }
}

LANEFEED_SVE std::uint64_t vector_bytes() { return svcntb(); }

inline BlockKernels kernels() {
  return {portable::row_order.slots, portable::decode, portable::skim, idct, upsample, colour};
}

// Up to 256 bits, NEON's widening multiplies make up for its shorter vectors: in the models of
// Neoverse V1 and V2, its IDCT and colour conversion take about half the cycles.
inline BlockKernels fastest_kernels() {
  if (vector_bytes() > 32) return kernels();
  BlockKernels mixed = neon::kernels();
  if (vector_bytes() > 16) mixed.upsample = upsample;
  return mixed;
}

}  // namespace detail::jpeg::sve
LANEFEED_END_NAMESPACE

#undef LANEFEED_SVE_PART
#undef LANEFEED_SVE

#endif
