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
    refusal_.reset();
    for (const std::shared_ptr<const CustomDecoder>& decoder : options.custom_decoders) {
      if (!decoder) fail<ArgumentError>("custom_decoders holds a null pointer");
      if (const std::optional<Size> size = decoder->read_size(bytes)) {
        return take(bytes, decoder, *size);
      }
    }
    return std::nullopt;
  }

  // If the arbiter refuses the image too, now or when it decodes, the error has the words of both.
  StoredImage appeal(Bytes bytes, const std::shared_ptr<const CustomDecoder>& arbiter,
                     const DataError& refusal) {
    refusal_ = refusal;
    std::optional<Size> size;
    with_refusal([&] { size = arbiter->read_size(bytes); });
    if (!size) fail<DataError>("%s", refusal.what());
    return take(bytes, arbiter, *size);
  }

  void drop_decoder() noexcept { decoder_.reset(); }

 private:
  StoredImage take(Bytes bytes, const std::shared_ptr<const CustomDecoder>& decoder, Size size) {
    decoder_ = decoder;
    bytes_ = bytes;
    open_image(size);
    StoredImage image;
    image.width = static_cast<std::uint32_t>(std::max(size.width, 0));
    image.height = static_cast<std::uint32_t>(std::max(size.height, 0));
    // Pillow, for one, makes four copies of three or four bytes a pixel.
    image.library_bytes = std::uint64_t{16} * image.width * image.height;
    return image;
  }

  void decode(ImageView<std::uint8_t> image) override {
    with_refusal([&] { decoder_->decode(bytes_, image); });
  }

  template <class Call>
  void with_refusal(const Call& call) const {
    try {
      call();
    } catch (const DataError& error) {
      if (!refusal_) throw;
      fail<DataError>("%s; %s", refusal_->what(), error.what());
    }
  }

  std::shared_ptr<const CustomDecoder> decoder_;
  Bytes bytes_;
  std::optional<DataError> refusal_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
