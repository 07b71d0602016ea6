// What Decoder needs from the decoder of one format.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/codec/detail/exif.hpp"
#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/error.hpp"
#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// The image may be sound, so a custom decoder gets its turn.
class UnsupportedImage : public DataError {
 public:
  using DataError::DataError;
};

// What each format's `open` returns. It spends no memory or time that depends on the size, which
// Decoder checks against the limits afterwards.
struct StoredImage {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  Metadata metadata;
  // The file has no end marker where it should, and the decoder can give what there is.
  bool lacks_end = false;
  // At most what the format's library allocates for it.
  std::uint64_t library_bytes = 0;
};

// Gives pixels as they are stored: not turned, and grey, RGB or inverted CMYK by their channels.
// Formats work one at a time, so they share one buffer for their rows.
class FormatDecoder {
 public:
  explicit FormatDecoder(Buffer<std::uint8_t>& scratch) : scratch_(scratch) {}
  FormatDecoder(const FormatDecoder&) = delete;
  FormatDecoder& operator=(const FormatDecoder&) = delete;

  // For an image that lacks its end, and is within the limits. Throws DataError unless all of its
  // pixels are there, so that no window can load where another fails.
  virtual void check_whole() {}
  // Makes the open image give its ids, in one channel. False if the format cannot.
  virtual bool switch_to_ids() { return false; }
  // `window` is inside the image.
  virtual void start(Rect window) = 0;
  // The window's next rows, at most RowReader::max_strip. They are valid until the next call.
  virtual ImageView<const std::uint8_t> read(int count) = 0;
  // Frees what the format's library holds for the window. The rows last read stay valid.
  virtual void finish() noexcept {}

 protected:
  ~FormatDecoder() = default;

  [[noreturn]] static void fail_as_cut_short(const char* format) {
    fail<DataError>("the %s is cut short: it has no end marker (accept_truncated loads it)",
                    format);
  }

  std::uint8_t* scratch(std::size_t bytes) { return scratch_.reserve(bytes); }
  Buffer<std::uint8_t>& scratch_buffer() { return scratch_; }

 private:
  Buffer<std::uint8_t>& scratch_;
};

// For a format that can only decode the whole image, to RGB.
class WholeImageDecoder : public FormatDecoder {
 public:
  using FormatDecoder::FormatDecoder;

  void start(Rect window) final {
    if (image_.empty()) {
      const std::size_t bytes = std::size_t{3} * size_.width * size_.height;
      const ImageView<std::uint8_t> image(scratch(bytes), size_, 3);
      decode(image);
      image_ = image;
    }
    window_ = window;
  }

  ImageView<const std::uint8_t> read(int count) final {
    window_.y += count;
    return {image_.row(window_.y - count) + std::ptrdiff_t{3} * window_.x,
            Size{window_.width, count}, 3, image_.row_bytes()};
  }

 protected:
  ~WholeImageDecoder() = default;

  void open_image(Size size) {
    size_ = size;
    image_ = {};
  }

 private:
  virtual void decode(ImageView<std::uint8_t> image) = 0;

  Size size_;
  ImageView<std::uint8_t> image_;
  Rect window_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
