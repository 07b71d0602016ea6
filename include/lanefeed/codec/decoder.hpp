// Encoded bytes to pixels: JPEG, PNG and WebP, told apart by content, with Pillow's results.
#pragma once

#include <cstdint>
#include <memory>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/codec/image_info.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
class DecoderState;
struct DecoderAccess;
}  // namespace detail

/// Decodes one image after another in the same scratch memory, so use one for each thread. It
/// stays usable after any error, and prints nothing.
class Decoder {
 public:
  /// Allocates nothing, so its memory is local to the thread that first uses it.
  Decoder();
  Decoder(Decoder&& other) noexcept;
  Decoder& operator=(Decoder&& other) noexcept;
  ~Decoder();

  /// Reads the header. `bytes` must stay valid and unchanged until the last `decode` of it.
  /// The decoder shares the index and custom decoder in `options` until its next `open`.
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
