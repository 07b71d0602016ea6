// The first frame of a WebP, through libwebp, with alpha dropped.
//
// libwebp's own cropping changes the chroma at a window's edges, so the whole frame is decoded.
#pragma once

#include <webp/decode.h>
#include <webp/demux.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "lanefeed/codec/detail/bytes.hpp"
#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/core/detail/fail.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class WebpDecoder final : public WholeImageDecoder {
 public:
  using WholeImageDecoder::WholeImageDecoder;

  // `bytes` starts with a RIFF header.
  StoredImage open(Bytes bytes) {
    if (little_endian(&bytes[4], 4) > bytes.size() - 8) fail<DataError>("the WebP is cut short");
    const WebPData data{bytes.data(), bytes.size()};
    const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> file(WebPDemux(&data),
                                                                    WebPDemuxDelete);
    WebPIterator frame;
    if (!file || WebPDemuxGetFrame(file.get(), 1, &frame) == 0) {
      fail<DataError>("the WebP is damaged: its chunks cannot be read");
    }
    frame_bytes_ = Bytes(frame.fragment.bytes, frame.fragment.size);
    frame_ = {frame.x_offset, frame.y_offset, frame.width, frame.height};
    WebPDemuxReleaseIterator(&frame);

    StoredImage image;
    image.width = WebPDemuxGetI(file.get(), WEBP_FF_CANVAS_WIDTH);
    image.height = WebPDemuxGetI(file.get(), WEBP_FF_CANVAS_HEIGHT);
    image.metadata = {find_chunk(file.get(), "EXIF"), find_chunk(file.get(), "XMP ")};
    // A lossless frame, and the alpha of a lossy one, are held whole, in four bytes a pixel and
    // more.
    if (!has_tag(frame_bytes_, 0, "VP8 ")) {
      image.library_bytes = std::uint64_t{6} * image.width * image.height;
    }
    open_image({static_cast<int>(image.width), static_cast<int>(image.height)});
    return image;
  }

 private:
  static Bytes find_chunk(const WebPDemuxer* file, const char* name) {
    WebPChunkIterator chunk;
    if (WebPDemuxGetChunk(file, name, 1, &chunk) == 0) return {};
    const Bytes bytes(chunk.chunk.bytes, chunk.chunk.size);
    WebPDemuxReleaseChunkIterator(&chunk);
    return bytes;
  }

  // An animation's frame may cover only part of the canvas, and the rest is black. The demuxer
  // has checked that it lies inside.
  void decode(ImageView<std::uint8_t> canvas) override {
    const auto stride = static_cast<std::size_t>(canvas.row_bytes());
    const std::size_t bytes = stride * canvas.height();
    if (frame_.size() != canvas.size()) std::memset(canvas.data(), 0, bytes);
    const std::size_t offset = stride * frame_.y + std::size_t{3} * frame_.x;
    if (WebPDecodeRGBInto(frame_bytes_.data(), frame_bytes_.size(), canvas.data() + offset,
                          bytes - offset, static_cast<int>(stride)) == nullptr) {
      fail<DataError>("the WebP is damaged: its pixels cannot be decoded");
    }
  }

  Bytes frame_bytes_;
  Rect frame_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
