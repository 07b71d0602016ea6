// The seam between decoders and kernels: an image that arrives in strips, top to bottom.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Strips stay in cache, and a large photo never has to exist whole.
class RowReader {
 public:
  // The next `count` rows, valid until the next call. The caller knows the image's shape, and
  // never reads past its last row.
  virtual ImageView<const std::uint8_t> read(int count) = 0;

  // The rows still to come, if they are in memory already and so worth prefetching.
  virtual ImageView<const std::uint8_t> unread() const { return {}; }

  // The most rows that a kernel asks for at once.
  static constexpr int max_strip = 64;

 protected:
  ~RowReader() = default;
};

// The rows of an image that is already in memory.
class ViewReader final : public RowReader {
 public:
  explicit ViewReader(ImageView<const std::uint8_t> image) : image_(image) {}

  ImageView<const std::uint8_t> read(int count) override {
    next_ += count;
    return rows(next_ - count, count);
  }

  ImageView<const std::uint8_t> unread() const override {
    return next_ < image_.height() ? rows(next_, image_.height() - next_) : RowReader::unread();
  }

 private:
  ImageView<const std::uint8_t> rows(int first, int count) const {
    return {image_.row(first), Size{image_.width(), count}, image_.channels(), image_.row_bytes()};
  }

  ImageView<const std::uint8_t> image_;
  int next_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
