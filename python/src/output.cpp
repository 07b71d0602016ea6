#include "output.hpp"

#include <algorithm>

namespace binding {
namespace {

using lf::detail::fail;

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

}  // namespace binding
