// Runs a decoder of the caller's own as one of the formats.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/codec/detail/format_decoder.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class CustomFormat final : public WholeImageDecoder {
 public:
  using WholeImageDecoder::WholeImageDecoder;

  // Nothing if none of the caller's decoders takes the image.
  std::optional<StoredImage> open(Bytes bytes, const DecodeOptions& options) {
    for (const std::shared_ptr<const CustomDecoder>& decoder : options.custom_decoders) {
      if (!decoder) fail<ArgumentError>("custom_decoders holds a null pointer");
      if (const std::optional<Size> size = decoder->read_size(bytes)) {
        decoder_ = decoder;
        bytes_ = bytes;
        open_image(*size);
        StoredImage image;
        image.width = static_cast<std::uint32_t>(std::max(size->width, 0));
        image.height = static_cast<std::uint32_t>(std::max(size->height, 0));
        return image;
      }
    }
    return std::nullopt;
  }

  void drop_decoder() noexcept { decoder_.reset(); }

 private:
  void decode(ImageView<std::uint8_t> image) override { decoder_->decode(bytes_, image); }

  std::shared_ptr<const CustomDecoder> decoder_;
  Bytes bytes_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
