// NumPy arrays of the library's memory.
#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "interpreter.hpp"
#include "lanefeed/core/image.hpp"

namespace binding {

// A Python object that owns `value`.
template <class T>
nb::capsule own(T value) {
  auto held = std::make_unique<T>(std::move(value));
  nb::capsule owner(held.get(), [](void* pointer) noexcept { delete static_cast<T*>(pointer); });
  static_cast<void>(held.release());
  return owner;
}

// An HWC array that owns `image`.
inline nb::object to_array(lf::Image image) {
  const auto length = [](int value) { return static_cast<std::size_t>(value); };
  const lf::ImageView<std::uint8_t> view = image.view();
  return nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(
      view.data(), {length(view.height()), length(view.width()), length(view.channels())},
      own(std::move(image)), {view.row_bytes(), view.channels(), 1}));
}

}  // namespace binding
