// An image that owns its pixels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lanefeed/core/detail/buffer.hpp"
#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/tensor_view.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Interleaved uint8 pixels in rows without padding. Movable, not copyable. Threads may share it
/// while none reshapes it.
class Image {
 public:
  /// Empty, as it is after a move.
  Image() = default;
  /// The pixels start uninitialized. Throws ArgumentError for a bad shape.
  Image(Size size, int channels) { reshape(size, channels); }

  /// Takes a new shape, in the same memory if that is enough. The pixels become undefined, and
  /// earlier views invalid. Throws ArgumentError for a bad shape.
  void reshape(Size size, int channels) {
    detail::check_shape(size, channels, "the image");
    pixels_.reserve(static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height) *
                    static_cast<std::size_t>(channels));
    size_ = size;
    channels_ = channels;
  }

  bool empty() const { return pixels_.data() == nullptr; }
  Size size() const { return empty() ? Size{0, 0} : size_; }
  int width() const { return size().width; }
  int height() const { return size().height; }
  int channels() const { return empty() ? 0 : channels_; }
  std::uint8_t* data() { return pixels_.data(); }
  const std::uint8_t* data() const { return pixels_.data(); }
  /// Unchecked.
  std::uint8_t* row(int y) { return view().row(y); }
  const std::uint8_t* row(int y) const { return view().row(y); }
  /// The memory held, which `reshape` never shrinks.
  std::size_t capacity_bytes() const { return pixels_.bytes(); }

  /// Valid until the image is reshaped or destroyed. It converts to either, and to an HWC slot.
  ImageView<std::uint8_t> view() { return view_as<std::uint8_t>(); }
  ImageView<const std::uint8_t> view() const { return view_as<const std::uint8_t>(); }
  operator ImageView<std::uint8_t>() & { return view(); }
  operator ImageView<const std::uint8_t>() const& { return view(); }
  operator AnyTensorView() & { return view(); }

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
