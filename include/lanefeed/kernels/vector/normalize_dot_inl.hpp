// Turns rows of bytes into floats, on NEON with dot products.
//
// One dot product adds a multiple of each of four bytes to the bits of a float, the *seed*. That
// both widens and converts them: the *ramp* that it gives is exactly linear in the byte. The rest
// takes one to four operations, with constants that ramps_dot_inl.hpp finds and checks.

// The constants of one vector. Those that a sum overwrites stay in memory.
struct Ramp {
  const Starts* starts;
  uint8x16_t steps;
  float32x4_t slope;
  float32x4_t mean;
  float32x4_t high;
  float32x4_t low;
};

template <bool Mirror>
HWY_INLINE Ramp load_ramp(const RampConstants& from) {
  // Byte j of lane i is the step if the lane takes the jth byte, and otherwise 0.
  const int32x4_t places = Mirror ? int32x4_t{24, 16, 8, 0} : int32x4_t{0, 8, 16, 24};
  return {&from.starts,          vreinterpretq_u8_u32(vshlq_u32(vld1q_u32(from.step), places)),
          vld1q_f32(from.slope), vld1q_f32(from.mean),
          vld1q_f32(from.high),  vld1q_f32(from.low)};
}

// The floats of one word of `bytes`. In assembly, since compilers copy a sum that is also a factor.
template <Formula How, int Word>
HWY_INLINE float32x4_t evaluate(uint8x16_t bytes, const Ramp& how) {
  float32x4_t ramp;
  float32x4_t scaled;
  __asm__ volatile(
      LANEFEED_ALLOW_DOT
      "ldp %q[ramp], %q[scaled], %[starts]\n\t"
      "udot %[ramp].4s, %[steps].16b, %[bytes].4b[%[word]]\n\t"
      "fmla %[scaled].4s, %[ramp].4s, %[slope].4s\n\t"
      ".if %[divides]\n\t"
      "fsub %[scaled].4s, %[scaled].4s, %[mean].4s\n\t"
      ".if %[needs_low]\n\t"
      "fmul %[ramp].4s, %[scaled].4s, %[low].4s\n\t"
      ".endif\n\t"
      "fmla %[ramp].4s, %[scaled].4s, %[high].4s\n\t"
      ".endif"
      : [ramp] "=&w"(ramp), [scaled] "=&w"(scaled)
      : [starts] "Q"(*how.starts), [bytes] "w"(bytes), [steps] "w"(how.steps),
        [slope] "w"(how.slope), [mean] "w"(how.mean), [high] "w"(how.high), [low] "w"(how.low),
        [word] "i"(Word), [divides] "i"(How != Formula::ramp_linear ? 1 : 0),
        [needs_low] "i"(How == Formula::ramp_reciprocal ? 1 : 0));
  return How == Formula::ramp_linear ? scaled : ramp;
}

// bfloat16 gambles on no ties.
template <DType To>
HWY_INLINE uint8x16_t to_halves(float32x4_t a, float32x4_t b) {
  if constexpr (To == DType::float16)
    return vreinterpretq_u8_f16(vcvt_high_f16_f32(vcvt_f16_f32(a), b));
  const uint32x4_t half = vdupq_n_u32(0x8000);
  return vreinterpretq_u8_u16(
      vaddhn_high_u32(vaddhn_u32(vreinterpretq_u32_f32(a), half), vreinterpretq_u32_f32(b), half));
}

// In assembly, since GCC seldom pairs two stores.
template <int Offset>
HWY_INLINE void store_two(uint8x16_t first, uint8x16_t second, std::uint8_t* out) {
  __asm__("stp %q1, %q2, [%3, %4]"
          : "=m"(*reinterpret_cast<std::uint8_t(*)[32]>(out + Offset))
          : "w"(first), "w"(second), "r"(out), "i"(Offset));
}

// 16 elements, whose four vectors take the constants `a`, `b`, `c` and `a` again.
template <DType To, Formula How, bool Mirror>
HWY_INLINE void convert_bytes(uint8x16_t bytes, const Ramp& a, const Ramp& b, const Ramp& c,
                              std::uint8_t* out) {
  const float32x4_t v[4] = {
      evaluate < How, Mirror ? 3 : 0 > (bytes, a), evaluate < How, Mirror ? 2 : 1 > (bytes, b),
      evaluate < How, Mirror ? 1 : 2 > (bytes, c), evaluate < How, Mirror ? 0 : 3 > (bytes, a)};
  if constexpr (To == DType::float32) {
    store_two<0>(vreinterpretq_u8_f32(v[0]), vreinterpretq_u8_f32(v[1]), out);
    store_two<32>(vreinterpretq_u8_f32(v[2]), vreinterpretq_u8_f32(v[3]), out);
  } else {
    store_two<0>(to_halves<To>(v[0], v[1]), to_halves<To>(v[2], v[3]), out);
  }
}

// What a step of the loop takes: 48 elements in a row, or 16 RGB pixels for three planes.
enum class Walk { elements, pixels };

struct RampJob {
  InRows in;
  int rows;
  int count;  // elements in a row of the output
  const RampConstants* constants[3];
  OutRows out;
  std::ptrdiff_t offsets[3];  // of the three planes
};

template <DType To, Formula How, Walk W, bool Mirror>
void convert_rows(const RampJob& whole) {
  const RampJob job = whole;
  const Ramp a = load_ramp<Mirror>(*job.constants[0]);
  const Ramp b = load_ramp<Mirror>(*job.constants[1]);
  const Ramp c = load_ramp<Mirror>(*job.constants[2]);
  constexpr std::ptrdiff_t element = To == DType::float32 ? 4 : 2;
  constexpr std::ptrdiff_t step = W == Walk::pixels ? 16 : 48;
  const std::ptrdiff_t last = job.count - step;
  for (int y = 0; y < job.rows; ++y) {
    for (std::ptrdiff_t next = 0; next < job.count; next += step) {
      // The last step overlaps the one before.
      const std::ptrdiff_t x = next < last ? next : last;
      const std::uint8_t* in = job.in[y] + (Mirror ? last - x : x) * (48 / step);
      std::uint8_t* out = job.out[y] + x * element;
      if constexpr (W == Walk::pixels) {
        const uint8x16x3_t planes = vld3q_u8(in);
        convert_bytes<To, How, Mirror>(planes.val[0], a, a, a, out + job.offsets[0]);
        convert_bytes<To, How, Mirror>(planes.val[1], b, b, b, out + job.offsets[1]);
        convert_bytes<To, How, Mirror>(planes.val[2], c, c, c, out + job.offsets[2]);
      } else {
        convert_bytes<To, How, Mirror>(vld1q_u8(in + (Mirror ? 32 : 0)), a, b, c, out);
        convert_bytes<To, How, Mirror>(vld1q_u8(in + 16), b, c, a, out + 16 * element);
        convert_bytes<To, How, Mirror>(vld1q_u8(in + (Mirror ? 0 : 32)), c, a, b,
                                       out + 32 * element);
      }
    }
  }
}

template <Walk W, bool Mirror>
HWY_INLINE void convert_as(DType dtype, Formula formula, const RampJob& job) {
  if (formula == Formula::ramp_reused)
    return convert_rows<DType::float32, Formula::ramp_reused, W, Mirror>(job);
  if (formula == Formula::ramp_reciprocal)
    return convert_rows<DType::float32, Formula::ramp_reciprocal, W, Mirror>(job);
  if (dtype == DType::float16)
    return convert_rows<DType::float16, Formula::ramp_linear, W, Mirror>(job);
  convert_rows<DType::bfloat16, Formula::ramp_linear, W, Mirror>(job);
}

inline void convert(const ConvertJob& job) {
  const Conversion& how = *job.conversion;
  if (how.formula < Formula::ramp_linear) return neon::convert(job);
  const RampJob ramps = {job.in,  job.rows, job.count, {how.ramps, how.ramps + 1, how.ramps + 2},
                         job.out, {}};
  if (job.count < 48) {
    // Such rows go through a buffer, in which a mirrored one ends at the end.
    std::uint8_t bytes[48] = {};
    std::uint8_t floats[48 * 4];
    for (int y = 0; y < job.rows; ++y) {
      std::memcpy(bytes + (job.mirror ? 48 - job.count : 0), job.in[y], job.count);
      convert({{bytes, 0}, 1, 48, job.mirror, &how, job.dtype, {floats, 0}});
      std::memcpy(job.out[y], floats, job.count * element_bytes(job.dtype));
    }
    return;
  }
  if (job.mirror) return convert_as<Walk::elements, true>(job.dtype, how.formula, ramps);
  convert_as<Walk::elements, false>(job.dtype, how.formula, ramps);
}

inline bool convert_to_planes(const RearrangeJob& job, const Conversion* planes, DType dtype) {
  if (job.channels != 3 || job.size.width < 16) return false;
  const Formula formula = planes[0].formula;
  if (formula < Formula::ramp_linear || planes[1].formula != formula ||
      planes[2].formula != formula)
    return false;
  const int red = job.swap_red_blue ? 2 : 0;
  const RampJob ramps = {
      job.in,         job.size.height,
      job.size.width, {planes[red].ramps, planes[1].ramps, planes[2 - red].ramps},
      job.out,        {red * job.plane_bytes, job.plane_bytes, (2 - red) * job.plane_bytes}};
  if (job.mirror) {
    convert_as<Walk::pixels, true>(dtype, formula, ramps);
  } else {
    convert_as<Walk::pixels, false>(dtype, formula, ramps);
  }
  return true;
}
