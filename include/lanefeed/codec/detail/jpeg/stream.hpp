// A scan's coded data without its stuffed zeros and restart markers, so that any bit of it can be
// read with one load.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/codec/detail/jpeg/scan.hpp"
#include "lanefeed/codec/detail/jpeg/stuffing.hpp"
#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

// The eight bytes that hold `bit` and at least 56 after it, the first on top.
LANEFEED_ALWAYS_INLINE std::uint64_t bytes_at(const std::uint8_t* stream, std::uint64_t bit) {
  std::uint64_t word = 0;
  std::memcpy(&word, stream + bit / 8, sizeof word);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  word = __builtin_bswap64(word);
#endif
  return word;
}

LANEFEED_ALWAYS_INLINE std::uint64_t bits_at(const std::uint8_t* stream, std::uint64_t bit) {
  return bytes_at(stream, bit) << bit % 8;
}

class Stream {
 public:
  // Decoders check their place only now and then, and may read this far past the end.
  static constexpr std::size_t overrun_bytes = 17408;

  // `coded` runs from the scan's first byte to the file's last, and the header's zero is before it.
  // False unless it has exactly the restart markers that it should, and then the end marker.
  bool assign(const Scan& scan, Bytes coded) {
    // A block takes two bits at least, which bounds the memory that a header can call for.
    const std::size_t blocks = static_cast<std::size_t>(scan.mcus()) * scan.mcu_blocks();
    if (coded.size() >= Checkpoint::bit_limit / 8 || coded.size() < blocks / 4) return false;
    std::uint8_t* const begin = bytes_.reserve(coded.size() + overrun_bytes);
    const int intervals = scan.intervals();
    std::uint32_t* const starts = starts_.reserve(static_cast<std::size_t>(intervals) + 1);
    starts[0] = 0;

    std::uint8_t* out = begin;
    const std::uint8_t* in = coded.data();
    for (int interval = 0; interval < intervals;) {
      copy_unstuffed(in, coded.end(), out);
      const auto* found =
          static_cast<const std::uint8_t*>(std::memchr(in - 1, 0xFF, coded.end() - in));
      if (found == nullptr) return false;
      std::memcpy(out, in, found + 1 - in);
      out += found + 1 - in;
      in = found + 2;
      if (found[1] == 0) continue;
      if (found[1] != (interval + 1 < intervals ? 0xD0 + interval % 8 : 0xD9)) return false;
      starts[++interval] = static_cast<std::uint32_t>(--out - begin) * 8;
    }
    bits_ = starts[intervals];
    std::memset(out, 0, overrun_bytes);
    return true;
  }

  const std::uint8_t* data() const { return bytes_.data(); }
  std::uint64_t bits() const { return bits_; }
  // The first bit of a restart interval. One past the last gives `bits()`.
  std::uint64_t start(int interval) const { return starts_.data()[interval]; }

  std::size_t scratch_bytes() const { return bytes_.bytes() + starts_.bytes(); }

 private:
  Buffer<std::uint8_t> bytes_;
  Buffer<std::uint32_t> starts_;
  std::uint64_t bits_ = 0;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
