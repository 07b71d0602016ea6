// The shape of a JPEG that has one baseline scan, and the checkpoints that lead into it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/huffman_code.hpp"
#include "lanefeed/core/geometry.hpp"
#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

inline constexpr int most_components = 3;
inline constexpr int most_mcu_blocks = 6;

struct Scan {
  Size size;
  // Grey, or Y, Cb and Cr.
  int components = 0;
  // The luma blocks of an MCU: 1x1, 2x1 or 2x2. Each chroma component has one.
  Size sampling;
  // In MCUs, or 0.
  int restart_interval = 0;

  // No two are alike, so components may share one.
  int coding_count = 0;
  CodingSpec codings[most_components];
  // By component. The quantizers are in row order, and at most 32767.
  int coding[3] = {};
  std::int16_t quantizers[3][64] = {};

  int luma_blocks() const { return sampling.width * sampling.height; }
  int mcu_blocks() const { return luma_blocks() + components - 1; }
  int component_of(int block) const { return std::max(block - luma_blocks() + 1, 0); }
  int coding_of(int block) const { return coding[component_of(block)]; }
  int mcus_across() const { return (size.width - 1) / (8 * sampling.width) + 1; }
  int mcus() const { return mcus_across() * ((size.height - 1) / (8 * sampling.height) + 1); }
  // Not 0, and the same for scans whose MCUs have the same codings in the same order.
  int layout() const {
    int digits = 0;
    for (int b = 0; b < mcu_blocks(); ++b) digits = 4 * digits + coding_of(b) + 1;
    return digits;
  }
  int intervals() const { return restart_interval > 0 ? (mcus() - 1) / restart_interval + 1 : 1; }
};

// All that a decoder needs to start at an MCU.
struct Checkpoint {
  // Counted in a Stream.
  std::uint64_t bit = 0;
  // The DC predictors.
  int dc[3] = {};

  static constexpr std::uint64_t bit_limit = std::uint64_t{1} << 31;

  // Samples of 8 bits give DC values of 11.
  bool fits() const { return ((dc[0] + 1024) | (dc[1] + 1024) | (dc[2] + 1024)) >> 11 == 0; }

  std::uint64_t pack() const {
    const auto field = [&](int c) { return static_cast<std::uint64_t>(dc[c]) + 1024; };
    return pack(bit, field(0), field(1), field(2));
  }

  // Each predictor has had 1024 added.
  static std::uint64_t pack(std::uint64_t bit, std::uint64_t y, std::uint64_t cb,
                            std::uint64_t cr) {
    return bit | y << 31 | cb << 42 | cr << 53;
  }

  static Checkpoint unpack(std::uint64_t word) {
    const auto field = [&](int shift) { return static_cast<int>(word >> shift & 2047) - 1024; };
    return {word % bit_limit, {field(31), field(42), field(53)}};
  }
};

// Packed, and evenly spaced in the order of the MCUs.
using Checkpoints = Span<const std::uint64_t>;

inline std::size_t checkpoint_count(const Scan& scan, int spacing) {
  return static_cast<std::size_t>((scan.mcus() - 1) / spacing) + 1;
}

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
