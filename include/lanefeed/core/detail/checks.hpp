// Argument checks that several layers share. `what` names the thing in the message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "lanefeed/core/detail/fail.hpp"
#include "lanefeed/core/geometry.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// On the bits, since a caller's -ffast-math folds comparisons with NaN.
inline bool is_finite(double value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return (bits >> 52 & 0x7ff) != 0x7ff;
}

inline void check_size(Size size, const char* what) {
  if (size.width < 1 || size.height < 1 || size.width > max_side || size.height > max_side) {
    fail<ArgumentError>("%s has size %dx%d: each side must be from 1 to %d", what, size.width,
                        size.height, max_side);
  }
}

inline void check_shape(Size size, int channels, const char* what) {
  check_size(size, what);
  if (channels != 1 && channels != 3 && channels != 4) {
    fail<ArgumentError>("%s has %d channels: it must have 1, 3 or 4", what, channels);
  }
}

inline void check_inside(Rect rect, Size image, const char* what) {
  check_size(rect.size(), what);
  if (rect.x < 0 || rect.y < 0 || rect.x > image.width - rect.width ||
      rect.y > image.height - rect.height) {
    fail<ArgumentError>("%s of %dx%d at (%d, %d) is outside its %dx%d image", what, rect.width,
                        rect.height, rect.x, rect.y, image.width, image.height);
  }
}

inline void check_batch_count(std::size_t images, std::size_t slots) {
  if (images != slots) {
    fail<ArgumentError>("cannot collate %zu images into a batch of %zu", images, slots);
  }
}

inline void check_pointer(const void* data, const char* what) {
  if (data == nullptr) fail<ArgumentError>("%s has a null pointer", what);
}

// A stride may be negative, but must step over `content` bytes and keep elements aligned.
inline void check_stride(std::ptrdiff_t stride, std::ptrdiff_t content, std::ptrdiff_t element,
                         const char* what) {
  if (stride < content && stride > -content) {
    fail<ArgumentError>("%s is %td bytes: it must be at least %td", what, stride, content);
  }
  if (stride % element != 0) {
    fail<ArgumentError>("%s is %td bytes: it must be a multiple of %td", what, stride, element);
  }
}

// The system would take the path to end there, and open another file.
inline void check_no_nul(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    fail<ArgumentError>("the path that starts with \"%s\" holds a zero byte", path.c_str());
  }
}

}  // namespace detail
LANEFEED_END_NAMESPACE
