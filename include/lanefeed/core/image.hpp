// An image that owns its pixels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Interleaved uint8 pixels in rows without padding. Movable, not copyable.
class Image {
 public:
  Image() = default;
  /// The pixels start uninitialized. Throws ArgumentError for a bad shape.
  Image(Size size, int channels) { reshape(size, channels); }

  /// Takes a new shape, in the same memory if that is enough. The pixels become undefined.
  void reshape(Size size, int channels) {
    detail::check_shape(size, channels, "the image");
    pixels_.reserve(static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height) *
                    static_cast<std::size_t>(channels));
    size_ = size;
    channels_ = channels;
  }

  bool empty() const { return pixels_.data() == nullptr; }
  Size size() const { return empty() ? Size{0, 0} : size_; }
  int channels() const { return empty() ? 0 : channels_; }
  /// The memory held, which `reshape` never shrinks.
  std::size_t capacity_bytes() const { return pixels_.bytes(); }

  ImageView<std::uint8_t> view() { return view_as<std::uint8_t>(); }
  ImageView<const std::uint8_t> view() const { return view_as<const std::uint8_t>(); }
  operator ImageView<std::uint8_t>() & { return view(); }
  operator ImageView<const std::uint8_t>() const& { return view(); }

 private:
  template <class T>
  ImageView<T> view_as() const {
    return empty() ? ImageView<T>() : ImageView<T>(pixels_.data(), size_, channels_);
  }

  detail::Buffer<std::uint8_t> pixels_;
  Size size_ = {0, 0};
  int channels_ = 0;
};

LANEFEED_END_NAMESPACE
