// A strided view of an image in the caller's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/geometry.hpp"

namespace lanefeed {

/// Rows of interleaved pixels (HWC) with 1, 3 or 4 channels. Does not own them. Kernels touch
/// no byte outside the view, not even the padding between its rows.
template <class T>
class ImageView {
 public:
  /// An empty view, which kernels refuse.
  LANEFEED_ALWAYS_INLINE ImageView() = default;

  /// `row_bytes` leads from one row to the next, and is negative for a bottom-up image.
  /// Throws ArgumentError for a null pointer, a bad shape, or rows that overlap.
  LANEFEED_ALWAYS_INLINE ImageView(T* data, Size size, int channels, std::ptrdiff_t row_bytes)
      : data_(data), size_(size), channels_(channels), row_bytes_(row_bytes) {
    detail::check_shape(size, channels, "the image");
    detail::check_pointer(data, "the image");
    detail::check_stride(row_bytes, element * size.width * channels, element,
                         "the image's row stride");
  }

  /// The same, for rows without padding.
  LANEFEED_ALWAYS_INLINE ImageView(T* data, Size size, int channels)
      : ImageView(data, size, channels, element * size.width * channels) {}

  /// A writable view converts to a read-only one.
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  LANEFEED_ALWAYS_INLINE ImageView(const ImageView<U>& other)
      : data_(other.data()),
        size_(other.size()),
        channels_(other.channels()),
        row_bytes_(other.row_bytes()) {}

  LANEFEED_ALWAYS_INLINE T* data() const { return data_; }
  LANEFEED_ALWAYS_INLINE Size size() const { return size_; }
  LANEFEED_ALWAYS_INLINE int width() const { return size_.width; }
  LANEFEED_ALWAYS_INLINE int height() const { return size_.height; }
  LANEFEED_ALWAYS_INLINE int channels() const { return channels_; }
  LANEFEED_ALWAYS_INLINE std::ptrdiff_t row_bytes() const { return row_bytes_; }
  LANEFEED_ALWAYS_INLINE bool empty() const { return data_ == nullptr; }
  /// Unchecked.
  LANEFEED_ALWAYS_INLINE T* row(int y) const { return data_ + y * (row_bytes_ / element); }

 private:
  static constexpr std::ptrdiff_t element = sizeof(T);

  T* data_ = nullptr;
  Size size_ = {0, 0};
  int channels_ = 0;
  std::ptrdiff_t row_bytes_ = 0;
};

}  // namespace lanefeed
