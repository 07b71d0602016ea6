// Built twice: with the optional formats, and without them but with `main`. One file opens an
// image, and the other decodes it.
#include <cstddef>
#include <cstdio>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_state.hpp"
#include "support/jpeg.hpp"

namespace lf = lanefeed;

std::size_t state_bytes_with_formats();
void open_with_formats(lf::Decoder& decoder, lf::Bytes bytes);

#ifdef LANEFEED_WITH_PNG

std::size_t state_bytes_with_formats() { return sizeof(lf::detail::DecoderState); }
void open_with_formats(lf::Decoder& decoder, lf::Bytes bytes) { decoder.open(bytes); }

#else

int main() {
  const support::ByteVector jpeg = support::make_jpeg({40, 30});
  lf::Decoder decoder;
  open_with_formats(decoder, jpeg);
  lf::Image image({40, 30}, 3);
  decoder.decode(image);
  const bool same = sizeof(lf::detail::DecoderState) == state_bytes_with_formats() &&
                    support::same_pixels(image, support::decode_with_libjpeg(jpeg));
  std::puts(same ? "same" : "different");
}

#endif
