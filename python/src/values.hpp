// Reads the library's values out of Python objects. All of it needs the GIL, and throws an
// ArgumentError that names the option.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <initializer_list>
#include <string>

#include "interpreter.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/resize.hpp"

namespace binding {

[[noreturn]] void refuse(const char* name, nb::handle value, const std::string& wanted = {});

template <class T>
T as(nb::handle value, const char* name) {
  T result{};
  if (!nb::try_cast(value, result)) refuse(name, value);
  return result;
}

// Sets `member` from the attribute `name`.
template <class T>
void read(nb::handle object, const char* name, T& member) {
  member = as<T>(object.attr(name), name);
}

// The place of the string `value` among `choices`.
int place_among(nb::handle value, const char* name, std::initializer_list<const char*> choices);

// `choices` are in the order of the enumerators.
template <class Enum>
Enum pick(nb::handle value, const char* name, std::initializer_list<const char*> choices) {
  return static_cast<Enum>(place_among(value, name, choices));
}

lf::Filter as_filter(nb::handle value);
lf::Flip as_flip(nb::handle value);
lf::Layout as_layout(nb::handle value);
lf::ChannelOrder as_channel_order(nb::handle value);
lf::Pillow as_pillow(nb::handle value);
lf::Normalize as_normalize(nb::handle step);

// From one side, or from (height, width).
lf::Size as_size(nb::handle value, const char* name);
// From (top, left, height, width).
lf::Rect as_rect(nb::handle value, const char* name);
// From (left, top, right, bottom).
lf::Box as_box(nb::handle value);
// From str, bytes or os.PathLike.
std::string as_path(nb::handle value);

nb::tuple to_python(lf::Size size);
nb::tuple to_python(lf::Rect rect);
// For text that may hold file names: as os.fsdecode, and fit for printing.
nb::str name_to_python(const std::string& name);
nb::str text_to_python(const std::string& text);

}  // namespace binding
