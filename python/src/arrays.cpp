#include "arrays.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "values.hpp"

namespace binding {
namespace {

using lf::detail::fail;

// A length past int's range stays too long, for the library's checks to refuse.
int side(std::size_t length) {
  return static_cast<int>(std::min<std::size_t>(length, lf::max_side + 1));
}

// The stride of a dimension of length 1 means nothing, and libraries set it as they like.
template <class Array>
std::ptrdiff_t stride_or(const Array& array, std::size_t dimension, std::ptrdiff_t dense) {
  return array.shape(dimension) == 1 ? dense : array.stride(dimension);
}

struct Extent {
  std::intptr_t low;
  std::intptr_t high;
};

template <class Array>
Extent extent_of(const Array& array) {
  const auto start = reinterpret_cast<std::intptr_t>(array.data());
  const auto element = static_cast<std::intptr_t>(array.itemsize());
  Extent extent{start, start + element};
  for (std::size_t i = 0; i < array.ndim(); ++i) {
    const std::intptr_t reach =
        array.stride(i) * element * (static_cast<std::intptr_t>(array.shape(i)) - 1);
    (reach < 0 ? extent.low : extent.high) += reach;
  }
  return extent;
}

lf::DType dtype_of(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  const auto is = [&](Code code, int bits) {
    return type.code == static_cast<std::uint8_t>(code) && type.bits == bits && type.lanes == 1;
  };
  if (is(Code::UInt, 8)) return lf::DType::uint8;
  if (is(Code::Float, 32)) return lf::DType::float32;
  if (is(Code::Float, 16)) return lf::DType::float16;
  // NumPy has no bfloat16, so uint16 holds its bits.
  if (is(Code::Bfloat, 16) || is(Code::UInt, 16)) return lf::DType::bfloat16;
  fail<lf::ArgumentError>("out must hold uint8, float32, float16 or bfloat16");
}

}  // namespace

Pixels::Pixels(const ImageArray& array)
    : data_(array.data()),
      size_{side(array.shape(1)), side(array.shape(0))},
      channels_(side(array.shape(2))),
      row_(stride_or(array, 0, std::ptrdiff_t{size_.width} * channels_)),
      column_(stride_or(array, 1, channels_)),
      channel_(stride_or(array, 2, 1)),
      packed_(channel_ == 1 && column_ == channels_ && std::abs(row_) >= column_ * size_.width) {
  lf::detail::check_shape(size_, channels_, "the image");
}

lf::ImageView<const std::uint8_t> Pixels::view(lf::Rect rect, lf::Image& scratch) const {
  lf::detail::check_inside(rect, size_, "the window");
  if (packed_) return {data_ + rect.y * row_ + rect.x * column_, rect.size(), channels_, row_};
  scratch.reshape(rect.size(), channels_);
  gather(rect, scratch);
  return scratch;
}

void Pixels::copy_to(lf::ImageView<std::uint8_t> destination) const {
  if (destination.size() != size_ || destination.channels() != channels_) {
    fail<lf::ArgumentError>("got an image of shape (%d, %d, %d) where (%d, %d, %d) is needed",
                            size_.height, size_.width, channels_, destination.height(),
                            destination.width(), destination.channels());
  }
  gather({0, 0, size_.width, size_.height}, destination);
}

void Pixels::gather(lf::Rect rect, lf::ImageView<std::uint8_t> destination) const {
  // Locals, since a store of a byte might change a member for all that the compiler knows.
  const std::ptrdiff_t channels = channels_;
  const std::ptrdiff_t column = column_;
  for (int y = 0; y < rect.height; ++y) {
    const std::uint8_t* from = data_ + (rect.y + y) * row_ + rect.x * column;
    std::uint8_t* to = destination.row(y);
    if (packed_) {
      std::memcpy(to, from, rect.width * channels);
      continue;
    }
    for (std::ptrdiff_t c = 0; c < channels; ++c) {
      const std::uint8_t* plane = from + c * channel_;
      for (int x = 0; x < rect.width; ++x) to[x * channels + c] = plane[x * column];
    }
  }
}

lf::ImageView<const std::uint8_t> StripReader::read(int count) {
  const lf::Rect strip = {left_.x, left_.y, left_.width, count};
  left_.y += count;
  left_.height -= count;
  return pixels_.view(strip, strip_);
}

lf::ImageView<const std::uint8_t> StripReader::unread() const {
  return pixels_.packed() && left_.height > 0 ? pixels_.view(left_, strip_) : RowReader::unread();
}

Output::Output(nb::handle array) {
  if (!nb::try_cast(array, array_, /*convert=*/false) || !array_.is_valid()) {
    fail<lf::ArgumentError>("out must be a writable NumPy array or DLPack tensor");
  }
  if (array_.device_type() != nb::device::cpu::value &&
      array_.device_type() != nb::device::cuda_host::value) {
    fail<lf::ArgumentError>("out must be in the CPU's memory");
  }
  if (reinterpret_cast<std::uintptr_t>(array_.data()) %
          std::max<std::size_t>(array_.itemsize(), 1) !=
      0) {
    fail<lf::ArgumentError>("out is not aligned for its type");
  }
}

lf::AnyTensorView Output::slot(lf::Layout layout) const { return slot_at(layout, 0, 0); }

lf::AnyTensorView Output::slot(lf::Layout layout, std::size_t image) const {
  if (array_.ndim() != 4 || image >= array_.shape(0)) {
    fail<lf::ArgumentError>("out must have 4 dimensions, the first with a place for each image");
  }
  return slot_at(layout, 1, static_cast<std::ptrdiff_t>(image) * array_.stride(0));
}

lf::AnyTensorView Output::slot_at(lf::Layout layout, std::size_t first,
                                  std::ptrdiff_t offset) const {
  if (array_.ndim() != first + 3) {
    fail<lf::ArgumentError>("out has %zu dimensions, but an image has 3", array_.ndim());
  }
  const bool planar = layout == lf::Layout::nchw;
  const std::size_t c = first + (planar ? 0 : 2);
  const std::size_t y = first + (planar ? 1 : 0);
  const lf::Size size = {side(array_.shape(y + 1)), side(array_.shape(y))};
  const int channels = side(array_.shape(c));
  const lf::DType dtype = dtype_of(array_.dtype());

  // The memory's order need not be the dimensions': torch's channels_last is NCHW over NHWC.
  const bool interleaved =
      stride_or(array_, c, 1) == 1 && stride_or(array_, y + 1, channels) == channels;
  if (!interleaved && stride_or(array_, y + 1, 1) != 1) {
    fail<lf::ArgumentError>("out must have no gaps within a row");
  }
  const std::ptrdiff_t row = std::ptrdiff_t{size.width} * (interleaved ? channels : 1);
  const auto element = static_cast<std::ptrdiff_t>(lf::element_bytes(dtype));
  return {static_cast<char*>(array_.data()) + offset * element,
          dtype,
          interleaved ? lf::Layout::nhwc : lf::Layout::nchw,
          size,
          channels,
          {stride_or(array_, y, row) * element, array_.stride(c) * element}};
}

lf::ImageView<std::uint8_t> Output::image() const {
  const lf::AnyTensorView view = slot(lf::Layout::nhwc);
  if (view.dtype() != lf::DType::uint8 || view.layout() != lf::Layout::nhwc) {
    fail<lf::ArgumentError>("out must hold uint8, with each pixel's channels side by side");
  }
  return {static_cast<std::uint8_t*>(view.data()), view.size(), view.channels(),
          view.strides().row_bytes};
}

void Output::check_apart_from(const ImageArray& input) const {
  const Extent in = extent_of(input);
  const Extent out = extent_of(array_);
  if (in.low < out.high && out.low < in.high) {
    fail<lf::ArgumentError>("out lies within the same stretch of memory as the image");
  }
}

bool Output::is_same_view_as(const ImageArray& input) const {
  if (array_.data() != input.data() || array_.ndim() != 3) return false;
  for (std::size_t i = 0; i < 3; ++i) {
    if (array_.shape(i) != input.shape(i) || stride_or(array_, i, 0) != stride_or(input, i, 0)) {
      return false;
    }
  }
  return true;
}

nb::object to_array(lf::ImageView<std::uint8_t> view, nb::handle owner) {
  const auto length = [](int value) { return static_cast<std::size_t>(value); };
  return nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(
      view.data(), {length(view.height()), length(view.width()), length(view.channels())}, owner,
      {view.row_bytes(), view.channels(), 1}));
}

nb::object to_array(lf::Image image) {
  const lf::ImageView<std::uint8_t> view = image.view();
  return to_array(view, own(std::move(image)));
}

}  // namespace binding
