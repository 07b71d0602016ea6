// The library's views of NumPy arrays and DLPack tensors, and arrays of the library's memory.
#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "interpreter.hpp"
#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"

namespace binding {

// lanefeed._arrays has checked these, with better messages than a failed cast would give.
using ByteArray = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ImageArray = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;

inline lf::Bytes bytes_of(const ByteArray& array) { return {array.data(), array.size()}; }

// An HWC image with any strides. None of it needs the GIL.
class Pixels {
 public:
  // Throws ArgumentError for a shape that the kernels do not take.
  explicit Pixels(const ImageArray& array);

  lf::Size size() const { return size_; }
  int channels() const { return channels_; }

  // `rect` where it lies, if each of its rows is packed, or else gathered into `scratch`.
  lf::ImageView<const std::uint8_t> view(lf::Rect rect, lf::Image& scratch) const;
  lf::ImageView<const std::uint8_t> view(lf::Image& scratch) const {
    return view({0, 0, size_.width, size_.height}, scratch);
  }
  bool packed() const { return packed_; }

  // Throws ArgumentError unless `destination` has the image's shape.
  void copy_to(lf::ImageView<std::uint8_t> destination) const;

 private:
  void gather(lf::Rect rect, lf::ImageView<std::uint8_t> destination) const;

  const std::uint8_t* data_;
  lf::Size size_;
  int channels_;
  std::ptrdiff_t row_;
  std::ptrdiff_t column_;
  std::ptrdiff_t channel_;
  bool packed_;
};

// Part of an image in strips, so that one whose rows are not packed is never copied whole.
class StripReader final : public lf::detail::RowReader {
 public:
  StripReader(const Pixels& pixels, lf::Rect window) : pixels_(pixels), left_(window) {}

  lf::ImageView<const std::uint8_t> read(int count) override;
  lf::ImageView<const std::uint8_t> unread() const override;

 private:
  const Pixels& pixels_;
  lf::Rect left_;
  mutable lf::Image strip_;
};

// A writable array or tensor of the caller's. Making or destroying one needs the GIL.
class Output {
 public:
  explicit Output(nb::handle array);

  // These throw ArgumentError for dimensions, a type or strides that the kernels cannot write.
  // With `image`, the first dimension counts the images of a batch.
  lf::AnyTensorView slot(lf::Layout layout) const;
  lf::AnyTensorView slot(lf::Layout layout, std::size_t image) const;
  lf::ImageView<std::uint8_t> image() const;

  // Throws ArgumentError if it may share memory with `input`.
  void check_apart_from(const ImageArray& input) const;
  bool is_same_view_as(const ImageArray& input) const;

 private:
  lf::AnyTensorView slot_at(lf::Layout layout, std::size_t first, std::ptrdiff_t offset) const;

  nb::ndarray<> array_;
};

// A NumPy array of `view`, which keeps `owner` alive.
nb::object to_array(lf::ImageView<std::uint8_t> view, nb::handle owner);
nb::object to_array(lf::Image image);

// A Python object that owns `value`.
template <class T>
nb::capsule own(T value) {
  auto held = std::make_unique<T>(std::move(value));
  nb::capsule owner(held.get(), [](void* pointer) noexcept { delete static_cast<T*>(pointer); });
  static_cast<void>(held.release());
  return owner;
}

// This thread's scratch of type T. A call that is nested in another, through a Python callback,
// gets its own. Scratch that has grown for one huge image is not kept.
template <class T, std::size_t (*bytes_held)(const T&)>
class Scratch {
 public:
  Scratch() : held_(kept() ? std::move(kept()) : std::make_unique<T>()) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (bytes_held(*held_) <= std::size_t{16} << 20) kept() = std::move(held_);
  }

  T& operator*() const { return *held_; }

 private:
  static std::unique_ptr<T>& kept() {
    thread_local std::unique_ptr<T> scratch;
    return scratch;
  }

  std::unique_ptr<T> held_;
};

}  // namespace binding
