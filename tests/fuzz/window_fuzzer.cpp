// Decoding a window: however damaged the file, it equals that part of the whole decode.
#include "fuzz.hpp"
#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "support/bytes.hpp"

namespace lf = lanefeed;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Shared by all inputs, so that anything left over from one shows in the next.
  static lf::Decoder decoder;
  const lf::Bytes bytes(data, size);
  lf::Rng rng(support::crc32(bytes));
  lf::DecodeOptions options;
  options.color = rng.below(4) == 0 ? lf::Color::gray : lf::Color::rgb;
  options.exif_orientation = rng.below(2) == 0;
  options.accept_truncated = rng.below(4) != 0;
  options.scaled_jpeg = rng.below(4) == 0;
  if (size > 0 && data[0] == 0x89 && rng.below(3) == 0) options.color = lf::Color::index;
  options.max_pixels = 1 << 14;
  options.max_scans = 24;

  lf::Image whole;
  try {
    const lf::Size full = decoder.open(bytes, options).size;
    lf::detail::scale_down(decoder, {full.width >> rng.below(4), 1});
    whole.reshape(decoder.info().size, decoder.info().channels);
    decoder.decode(whole);
  } catch (const lf::DataError&) {
    return 0;
  }

  const lf::Rect window = support::random_window(whole.size(), rng);
  lf::Image part(window.size(), whole.channels());
  decoder.decode(window, part);
  fuzz::require(support::same_pixels(part, support::part_of(whole, window)),
                "a window equals that part of the whole");
  return 0;
}
