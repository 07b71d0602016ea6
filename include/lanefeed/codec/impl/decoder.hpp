#pragma once

#include <memory>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/codec/detail/decoder_state.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The state is made by the first `open`, on the thread that will use it.
struct DecoderAccess {
  static DecoderState* find(const Decoder& decoder) { return decoder.state_.get(); }

  static DecoderState& opened(const Decoder& decoder) {
    if (!decoder.state_) fail<ArgumentError>("the decoder has no image open");
    return *decoder.state_;
  }
};

LANEFEED_INLINE RowReader& read_window(Decoder& decoder, Rect window) {
  return DecoderAccess::opened(decoder).read_window(window);
}

LANEFEED_INLINE int scale_down(Decoder& decoder, Size least) {
  return DecoderAccess::opened(decoder).scale_down(least);
}

LANEFEED_INLINE const char* damage(const Decoder& decoder) {
  return DecoderAccess::opened(decoder).damage();
}

LANEFEED_INLINE bool uses_own_decoder(const Decoder& decoder) {
  return DecoderAccess::opened(decoder).uses_own_decoder();
}

LANEFEED_INLINE bool consult_index(Decoder& decoder) {
  return DecoderAccess::opened(decoder).consult_index();
}

LANEFEED_INLINE void close_image(Decoder& decoder) noexcept {
  if (DecoderState* state = DecoderAccess::find(decoder)) state->close();
}

LANEFEED_INLINE std::size_t scratch_bytes(const Decoder& decoder) {
  const DecoderState* state = DecoderAccess::find(decoder);
  return state != nullptr ? state->scratch_bytes() : 0;
}

LANEFEED_INLINE void release_scratch(Decoder& decoder) {
  if (DecoderState* state = DecoderAccess::find(decoder)) state->release_scratch();
}

}  // namespace detail

LANEFEED_INLINE Decoder::Decoder() = default;
LANEFEED_INLINE Decoder::Decoder(Decoder&& other) noexcept = default;
LANEFEED_INLINE Decoder& Decoder::operator=(Decoder&& other) noexcept = default;
LANEFEED_INLINE Decoder::~Decoder() = default;

LANEFEED_INLINE ImageInfo Decoder::open(Bytes bytes, const DecodeOptions& options) {
  if (!state_) state_ = std::make_unique<detail::DecoderState>();
  return state_->open(bytes, options);
}

LANEFEED_INLINE ImageInfo Decoder::info() const {
  return detail::DecoderAccess::opened(*this).info();
}

LANEFEED_INLINE void Decoder::decode(ImageView<std::uint8_t> destination) {
  const Size size = info().size;
  decode(Rect{0, 0, size.width, size.height}, destination);
}

LANEFEED_INLINE void Decoder::decode(Rect window, ImageView<std::uint8_t> destination) {
  detail::DecoderAccess::opened(*this).decode(window, destination);
}

LANEFEED_INLINE Image decode(Bytes bytes, const DecodeOptions& options) {
  Decoder decoder;
  const ImageInfo info = decoder.open(bytes, options);
  Image image(info.size, info.channels);
  decoder.decode(image);
  return image;
}

LANEFEED_END_NAMESPACE
