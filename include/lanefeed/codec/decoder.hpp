// Encoded bytes to pixels: JPEG, PNG and WebP, told apart by content, with Pillow's results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/codec/image_info.hpp"
#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE

class Decoder;

namespace detail {

class DecoderState;
struct DecoderAccess;

// These two need an open image, and throw as Decoder::decode does.

// `window` of the image, in strips. The reader lives until the decoder's next call, and need not
// be read to its end.
RowReader& read_window(Decoder& decoder, Rect window);

// Divides the image's sides by the largest of 1, 2, 4 and 8 that leaves at least `least`, and
// returns that divisor. It is 1 unless the image is a JPEG, opened with `scaled_jpeg`. Pixel x
// then stands for pixels [x * divisor, (x + 1) * divisor), windows count in the new pixels, and
// `info().size` is the new size, rounded up. Call it at most once for each `open`.
int scale_down(Decoder& decoder, Size least);

// After a decode: damage to a JPEG's coded data that was worked around, as Pillow does, or "".
const char* damage(const Decoder& decoder);

// Looks the open image up in its options' index, which adds it if need be. False if it is for
// libjpeg, or if a decode has found since that it is.
bool consult_index(Decoder& decoder);

// The memory that the decoder keeps between images, and a way to give it back, which closes the
// image.
std::size_t scratch_bytes(const Decoder& decoder);
void release_scratch(Decoder& decoder);

}  // namespace detail

/// Decodes one image after another in the same scratch memory, so use one for each thread. It
/// stays usable after any error, and prints nothing.
class Decoder {
 public:
  Decoder();
  Decoder(Decoder&& other) noexcept;
  Decoder& operator=(Decoder&& other) noexcept;
  ~Decoder();

  /// Reads the header. `bytes` must stay valid and unchanged until the last `decode` of it.
  /// Throws DataError if the image is empty, cut short, damaged, unsupported or past a limit.
  ImageInfo open(Bytes bytes, const DecodeOptions& options = {});

  /// What `open` returned. Throws ArgumentError if no image is open.
  ImageInfo info() const;

  /// Decodes the open image, or only `window` of it, which has the same bytes as that part of the
  /// whole. Any number of calls may follow one `open`. Throws DataError for a damaged image, and
  /// ArgumentError if none is open, the window is outside it, or `destination` has another shape.
  void decode(ImageView<std::uint8_t> destination);
  void decode(Rect window, ImageView<std::uint8_t> destination);

 private:
  friend struct detail::DecoderAccess;
  std::unique_ptr<detail::DecoderState> state_;
};

/// Decodes a whole image. Thread-safe. Throws DataError as Decoder does.
Image decode(Bytes bytes, const DecodeOptions& options = {});

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/codec/impl/decoder.hpp"
#endif
