// The library's values, from and to Python objects. All of it needs the GIL, and throws an
// ArgumentError that names the option.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "interpreter.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/resize.hpp"
#include "lanefeed/pipeline/step_options.hpp"

namespace binding {

[[noreturn]] void refuse(const char* name, nb::handle value, const std::string& wanted = {});

// What to give for a T, or nothing if there is no short way to say it.
template <class T>
constexpr const char* wanted_for() {
  if (std::is_same_v<T, bool>) return "True or False";
  if (std::is_same_v<T, std::uint8_t>) return "an integer from 0 to 255";
  if (std::is_unsigned_v<T>) return "an integer from 0 to 2**64 - 1";
  if (std::is_integral_v<T>) return sizeof(T) < 8 ? "a 32-bit integer" : "a 64-bit integer";
  if (std::is_same_v<T, std::optional<int>>) return "a 32-bit integer or None";
  if (std::is_same_v<T, std::optional<double>>) return "a number or None";
  if (std::is_floating_point_v<T>) return "a number";
  if (std::is_same_v<T, std::array<double, 2>>) return "(low, high)";
  return std::is_same_v<T, std::string> ? "a string" : "";
}

template <class T>
T as(nb::handle value, const char* name) {
  T result{};
  if (!nb::try_cast(value, result)) refuse(name, value, wanted_for<T>());
  return result;
}

// One number stands for a list of one.
template <class T>
std::vector<T> list_of(nb::handle value, const char* name) {
  std::vector<T> list;
  return nb::try_cast(value, list) ? list : std::vector<T>{as<T>(value, name)};
}

// Sets `member` from the attribute `name`.
template <class T>
void read(nb::handle object, const char* name, T& member) {
  member = as<T>(object.attr(name), name);
}

// The place of the string `value` among `choices`.
int place_among(nb::handle value, const char* name, lf::Span<const char* const> choices);
inline int place_among(nb::handle value, const char* name,
                       std::initializer_list<const char*> choices) {
  return place_among(value, name, lf::Span<const char* const>(choices.begin(), choices.size()));
}

// `choices` are in the order of the enumerators.
template <class Enum>
Enum pick(nb::handle value, const char* name, std::initializer_list<const char*> choices) {
  return static_cast<Enum>(place_among(value, name, choices));
}

lf::Filter as_filter(nb::handle value);
lf::Flip as_flip(nb::handle value);
lf::PaddingMode as_padding_mode(nb::handle value);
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
std::string as_path(nb::handle value, const char* name = "a path");

nb::str to_python(lf::Filter filter);
nb::str to_python(lf::Flip flip);
nb::str to_python(lf::PaddingMode mode);
nb::tuple to_python(lf::Size size);
nb::tuple to_python(lf::Rect rect);
// For text that may hold file names: as os.fsdecode, and fit for printing.
nb::str name_to_python(const std::string& name);
nb::str text_to_python(const std::string& text);

}  // namespace binding
