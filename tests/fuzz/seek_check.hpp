// With a seek index, cold or warm, and with none, any file gives what libjpeg-turbo gives: the same
// error, or the same pixels and the same word on their damage.
#pragma once

#include <string>

#include "fuzz.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "support/bytes.hpp"
#include "support/seeking.hpp"

namespace fuzz {

namespace lf = lanefeed;

struct Result {
  lf::Image pixels;
  std::string error;
  std::string damage;
};

inline Result decode_window(lf::Decoder& decoder, lf::Bytes bytes, lf::DecodeOptions options,
                            lf::Rng rng) {
  options.accept_truncated = rng.below(4) == 0;
  options.max_pixels = 1 << 16;
  options.max_scans = 4;
  Result result;
  try {
    const lf::Size size = decoder.open(bytes, options).size;
    const lf::Rect window = rng.below(2) == 0 ? lf::Rect{0, 0, size.width, size.height}
                                              : support::random_window(size, rng);
    result.pixels.reshape(window.size(), 3);
    decoder.decode(window, result.pixels);
    result.damage = lf::detail::damage(decoder);
  } catch (const lf::DataError& error) {
    result.error = error.what();
  }
  return result;
}

// False if both fail.
inline bool decodes_as_libjpeg(lf::Decoder& decoder, lf::Bytes bytes,
                               const lf::DecodeOptions& options, lf::Rng rng) {
  const Result expected = decode_window(decoder, bytes, support::libjpeg_alone(), rng);
  const Result result = decode_window(decoder, bytes, options, rng);
  require(result.error == expected.error, "our decoder does not change what fails");
  if (!result.error.empty()) return false;
  require(support::same_pixels(result.pixels, expected.pixels), "the pixels are libjpeg's");
  require(result.damage == expected.damage, "our decoder hides no damage");
  return true;
}

// On the active instruction set. `seed` picks the windows.
inline void check_against_libjpeg(lf::Bytes bytes, std::uint32_t seed) {
  // An old decoder shows what one image leaves for the next. A new one has no room to spare.
  static lf::Decoder old_decoder;
  lf::Decoder new_decoder;
  lf::Decoder& decoder = seed % 2 == 0 ? old_decoder : new_decoder;

  const lf::DecodeOptions indexed = support::with_index();
  for (int pass = 0; pass < 2; ++pass) {
    if (!decodes_as_libjpeg(decoder, bytes, indexed, lf::Rng(seed, pass))) return;
    if (indexed.index->stats().images == 0) return;
  }
  // With no index, Lanefeed's decoder takes only larger files, and skims only down to the window.
  support::ByteVector padded(bytes.begin(), bytes.end());
  padded.resize(bytes.size() + 64'000);
  decodes_as_libjpeg(decoder, padded, {}, lf::Rng(seed, 2));
}

}  // namespace fuzz
