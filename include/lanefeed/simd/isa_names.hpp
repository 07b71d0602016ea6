// The instruction sets that the kernels are written for.
#pragma once

namespace lanefeed {

/// Each gives the same bytes.
enum class Isa {
  portable,  ///< plain C++
  avx2,      ///< with FMA, BMI2 and F16C; AVX-512 hosts run it too
  neon,      ///< any aarch64 CPU
  neon_dot,  ///< NEON with dot products: Graviton2, Kunpeng 920
  sve,       ///< any vector length: Graviton3, A64FX
  sve2,      ///< any vector length: Graviton4, Grace
};

}  // namespace lanefeed
