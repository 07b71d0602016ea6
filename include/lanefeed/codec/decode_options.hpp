// What to decode an image to, and what to refuse.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "lanefeed/codec/seek_index.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/span.hpp"

namespace lanefeed {

/// What to decode to. The values of `gray` and `rgb` are their numbers of channels.
enum class Color {
  gray = 1,  ///< Pillow's `convert("L")` of `rgb`
  rgb = 3,   ///< Pillow's `convert("RGB")`
  /// For masks, in one channel: the indices of a palette PNG or the levels of a grey one, unscaled
  /// at any bit depth. An id over 255 among the pixels decoded is a DataError, as is any other
  /// file. Its value is no number of channels.
  index = -1,
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

namespace detail {
inline int channels_of(Color color) { return color == Color::rgb ? 3 : 1; }
}  // namespace detail

/// A decoder of the caller's own, for the formats and features that the library lacks. Many
/// threads call it at once. It reports a damaged file by throwing DataError.
class CustomDecoder {
 public:
  virtual ~CustomDecoder() = default;

  /// The size of the image, or nothing if `bytes` is not for this decoder.
  virtual std::optional<Size> read_size(Bytes bytes) const = 0;

  /// Fills `rgb`, which has that size and three channels.
  virtual void decode(Bytes bytes, ImageView<std::uint8_t> rgb) const = 0;
};

/// For a Decoder, or for a pipeline's encoded images.
struct DecodeOptions {
  Color color = Color::rgb;
  /// Turn the image upright by its EXIF tag, as Pillow's `ImageOps.exif_transpose` does.
  bool exif_orientation = false;
  /// Decode what there is of a JPEG or PNG that is cut short, instead of refusing it. It also lets
  /// a JPEG have a bad marker in or after its pixel data.
  bool accept_truncated = false;
  /// Lets a pipeline decode a large JPEG at 1/2, 1/4 or 1/8 of its size, but never below the size
  /// that its resize needs. It is not exact, and it was measured as slower than the exact decode:
  /// a scaled image gets neither Lanefeed's own decoder nor a seek index.
  bool scaled_jpeg = false;

  // An image past one of these limits is refused with a DataError, before the memory or time is
  // spent.

  /// Width times height. The default is where Pillow refuses.
  std::uint64_t max_pixels = 178'956'970;
  /// The size of the encoded image.
  std::uint64_t max_file_bytes = std::uint64_t{1} << 29;
  /// The scans of a progressive JPEG, each a pass over the whole image. Encoders write about 10.
  int max_scans = 100;

  /// Asked in order, about each image that the built-in decoders do not support.
  std::vector<std::shared_ptr<const CustomDecoder>> custom_decoders;
  /// With an index, a window of a baseline JPEG that was seen before costs only its own blocks.
  /// The bytes are the same.
  std::shared_ptr<SeekIndex> index;
  /// Have libjpeg-turbo decode every JPEG, and use no index. By default Lanefeed's own decoder
  /// takes the baseline JPEGs on which it is faster. The bytes and the errors are the same.
  bool libjpeg_only = false;
};

LANEFEED_END_NAMESPACE
