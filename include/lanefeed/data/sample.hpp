// Where a source puts one sample.
#pragma once

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/span.hpp"

LANEFEED_BEGIN_NAMESPACE

/// One image, as encoded bytes or as pixels, in memory that is reused from sample to sample. Use
/// one for each thread. A source calls one of the four `allocate_` and `borrow_` functions.
class Sample {
 public:
  /// Empty, and with no limit on a file's size.
  Sample() = default;
  /// `allocate_bytes` then refuses more than `max_file_bytes`.
  explicit Sample(std::uint64_t max_file_bytes) : max_file_bytes_(max_file_bytes) {}

  /// Room for an encoded image, for the source to fill. Throws DataError past the limit.
  Span<std::uint8_t> allocate_bytes(std::uint64_t count) {
    if (count > max_file_bytes_) {
      detail::fail<DataError>("the file has %" PRIu64 " bytes, over the limit of %" PRIu64
                              " (max_file_bytes)",
                              count, max_file_bytes_);
    }
    clear();
    const Span<std::uint8_t> room(memory_.reserve(count), count);
    bytes_ = room;
    return room;
  }

  /// Room for pixels, for the source to fill. Throws ArgumentError for a bad shape.
  ImageView<std::uint8_t> allocate_pixels(Size size, int channels) {
    detail::check_shape(size, channels, "the sample");
    clear();
    const std::size_t count = static_cast<std::size_t>(size.width) * size.height * channels;
    const ImageView<std::uint8_t> room(memory_.reserve(count), size, channels);
    pixels_ = room;
    return room;
  }

  /// Without a copy. The memory must stay valid and unchanged while the source lives.
  void borrow_bytes(Bytes bytes) {
    clear();
    bytes_ = bytes;
  }
  void borrow_pixels(ImageView<const std::uint8_t> pixels) {
    clear();
    pixels_ = pixels;
  }

  bool has_pixels() const { return !pixels_.empty(); }
  /// Whichever the sample does not hold is empty.
  Bytes bytes() const { return bytes_; }
  ImageView<const std::uint8_t> pixels() const { return pixels_; }

  /// Forgets the image, and keeps the memory.
  void clear() {
    bytes_ = {};
    pixels_ = {};
  }
  /// The memory held, which never shrinks. Assign a new Sample to give it back.
  std::size_t capacity_bytes() const { return memory_.bytes(); }

 private:
  detail::Buffer<std::uint8_t> memory_;
  Bytes bytes_;
  ImageView<const std::uint8_t> pixels_;
  std::uint64_t max_file_bytes_ = std::numeric_limits<std::ptrdiff_t>::max() / 2;
};

LANEFEED_END_NAMESPACE
