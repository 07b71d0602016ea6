// Views of a batch in the caller's memory, and of one image's slot in it.
#pragma once

#include <cstddef>
#include <type_traits>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/core/dtype.hpp"
#include "lanefeed/core/image_view.hpp"

namespace lanefeed {

/// The distances, in bytes, from one row to the next and (NCHW only) from one plane to the next.
struct Strides {
  std::ptrdiff_t row_bytes = 0;
  std::ptrdiff_t plane_bytes = 0;
};

/// A writable slot for one image, with the element type and layout chosen at run time. Does not
/// own it.
class AnyTensorView {
 public:
  /// Throws ArgumentError for a null pointer, a bad shape, or a stride shorter than a row.
  LANEFEED_ALWAYS_INLINE AnyTensorView(void* data, DType dtype, Layout layout, Size size,
                                       int channels, Strides strides)
      : data_(data),
        dtype_(dtype),
        layout_(layout),
        size_(size),
        channels_(channels),
        strides_(strides) {
    detail::check_shape(size, channels, "the tensor");
    detail::check_pointer(data, "the tensor");
    const auto element = static_cast<std::ptrdiff_t>(element_bytes(dtype));
    const std::ptrdiff_t row = dense_row(dtype, layout, size, channels);
    detail::check_stride(strides.row_bytes, row, element, "the tensor's row stride");
    if (layout == Layout::nchw && channels > 1) {
      detail::check_stride(strides.plane_bytes, row, element, "the tensor's plane stride");
    }
  }

  /// The same, without padding.
  LANEFEED_ALWAYS_INLINE AnyTensorView(void* data, DType dtype, Layout layout, Size size,
                                       int channels)
      : AnyTensorView(data, dtype, layout, size, channels,
                      {dense_row(dtype, layout, size, channels),
                       dense_row(dtype, layout, size, channels) * size.height}) {}

  /// A writable image is an HWC slot. Throws ArgumentError if it is empty.
  template <class T, class = std::enable_if_t<!std::is_const_v<T>>>
  LANEFEED_ALWAYS_INLINE AnyTensorView(const ImageView<T>& image)
      : AnyTensorView(image.data(), dtype_of<T>(), Layout::nhwc, image.size(), image.channels(),
                      {image.row_bytes(), 0}) {}

  LANEFEED_ALWAYS_INLINE void* data() const { return data_; }
  LANEFEED_ALWAYS_INLINE DType dtype() const { return dtype_; }
  LANEFEED_ALWAYS_INLINE Layout layout() const { return layout_; }
  LANEFEED_ALWAYS_INLINE Size size() const { return size_; }
  LANEFEED_ALWAYS_INLINE int channels() const { return channels_; }
  LANEFEED_ALWAYS_INLINE Strides strides() const { return strides_; }

 private:
  LANEFEED_ALWAYS_INLINE static std::ptrdiff_t dense_row(DType dtype, Layout layout, Size size,
                                                         int channels) {
    detail::check_shape(size, channels, "the tensor");
    return static_cast<std::ptrdiff_t>(element_bytes(dtype)) * size.width *
           (layout == Layout::nhwc ? channels : 1);
  }

  void* data_;
  DType dtype_;
  Layout layout_;
  Size size_;
  int channels_;
  Strides strides_;
};

/// An AnyTensorView whose element type and layout are known to the compiler. Its constructors
/// throw as those do.
template <class T, Layout L = Layout::nchw>
class TensorView : public AnyTensorView {
 public:
  LANEFEED_ALWAYS_INLINE TensorView(T* data, Size size, int channels)
      : AnyTensorView(data, dtype_of<T>(), L, size, channels) {}
  LANEFEED_ALWAYS_INLINE TensorView(T* data, Size size, int channels, Strides strides)
      : AnyTensorView(data, dtype_of<T>(), L, size, channels, strides) {}

  LANEFEED_ALWAYS_INLINE T* data() const { return static_cast<T*>(AnyTensorView::data()); }

  /// Unchecked.
  LANEFEED_ALWAYS_INLINE T& operator()(int channel, int y, int x) const {
    constexpr std::ptrdiff_t element = sizeof(T);
    T* row = data() + y * (strides().row_bytes / element);
    return L == Layout::nchw ? row[channel * (strides().plane_bytes / element) + x]
                             : row[x * channels() + channel];
  }
};

/// `count` images of one shape, one after another without padding. Does not own them.
template <class T, Layout L = Layout::nchw>
class BatchView {
 public:
  /// Throws ArgumentError for a null pointer or a bad shape.
  LANEFEED_ALWAYS_INLINE BatchView(T* data, std::size_t count, Size size, int channels)
      : data_(data), count_(count), size_(size), channels_(channels) {
    detail::check_shape(size, channels, "the batch");
    detail::check_pointer(data, "the batch");
  }

  LANEFEED_ALWAYS_INLINE T* data() const { return data_; }
  /// The number of images.
  LANEFEED_ALWAYS_INLINE std::size_t size() const { return count_; }
  LANEFEED_ALWAYS_INLINE Size image_size() const { return size_; }
  LANEFEED_ALWAYS_INLINE int channels() const { return channels_; }
  LANEFEED_ALWAYS_INLINE std::size_t elements_per_image() const {
    return static_cast<std::size_t>(size_.width) * static_cast<std::size_t>(size_.height) *
           static_cast<std::size_t>(channels_);
  }

  /// Throws ArgumentError past the end.
  LANEFEED_ALWAYS_INLINE TensorView<T, L> operator[](std::size_t i) const {
    if (i >= count_) detail::fail<ArgumentError>("image %zu is outside a batch of %zu", i, count_);
    return {data_ + i * elements_per_image(), size_, channels_};
  }

 private:
  T* data_;
  std::size_t count_;
  Size size_;
  int channels_;
};

}  // namespace lanefeed
