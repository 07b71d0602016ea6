#include "values.hpp"

#include <array>
#include <vector>

#include "lanefeed/kernels/detail/resize_rows.hpp"

namespace binding {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

const std::initializer_list<const char*> filter_names = {"nearest", "box",     "bilinear",
                                                         "hamming", "bicubic", "lanczos"};
const std::initializer_list<const char*> flip_names = {"none", "horizontal", "vertical", "both"};
const std::initializer_list<const char*> padding_names = {"constant", "edge", "reflect",
                                                          "symmetric"};

}  // namespace

void refuse(const char* name, nb::handle value, const std::string& wanted) {
  throw lf::ArgumentError(std::string(name) + " cannot be " + nb::repr(value).c_str() +
                          (wanted.empty() ? "" : ": give " + wanted));
}

int place_among(nb::handle value, const char* name, lf::Span<const char* const> choices) {
  std::string text;
  const bool is_text = nb::try_cast(value, text);
  int place = 0;
  for (const char* choice : choices) {
    if (is_text && text == choice) return place;
    ++place;
  }
  std::string wanted;
  for (const char* choice : choices) {
    wanted.append(wanted.empty() ? "one of '" : ", '").append(choice).append("'");
  }
  refuse(name, value, wanted);
}

lf::Filter as_filter(nb::handle value) {
  return pick<lf::Filter>(value, "interpolation", filter_names);
}

lf::Flip as_flip(nb::handle value) { return pick<lf::Flip>(value, "flip", flip_names); }

lf::PaddingMode as_padding_mode(nb::handle value) {
  return pick<lf::PaddingMode>(value, "padding_mode", padding_names);
}

lf::Layout as_layout(nb::handle value) {
  return pick<lf::Layout>(value, "layout", {"nchw", "nhwc"});
}

lf::ChannelOrder as_channel_order(nb::handle value) {
  return pick<lf::ChannelOrder>(value, "channel_order", {"rgb", "bgr"});
}

lf::Pillow as_pillow(nb::handle value) {
  int version = 0;
  if (!nb::try_cast(value, version) ||
      (version != 12 && version != 13 && version != static_cast<int>(lf::detail::pillow_12_1))) {
    refuse("pillow", value, "12 or 13");
  }
  return static_cast<lf::Pillow>(version);
}

lf::Normalize as_normalize(nb::handle step) {
  const auto mean = list_of<float>(step.attr("mean"), "mean");
  const auto deviation = list_of<float>(step.attr("std"), "std");
  return {mean, deviation,
          pick<lf::Scaling>(step.attr("scaling"), "scaling", {"divide", "multiply", "none"})};
}

lf::Size as_size(nb::handle value, const char* name) {
  std::array<int, 2> sides{};
  if (nb::try_cast(value, sides)) return {sides[1], sides[0]};
  if (!nb::try_cast(value, sides[0])) refuse(name, value, "an integer or (height, width)");
  return {sides[0], sides[0]};
}

lf::Rect as_rect(nb::handle value, const char* name) {
  std::array<int, 4> parts{};
  if (!nb::try_cast(value, parts)) refuse(name, value, "(top, left, height, width)");
  return {parts[1], parts[0], parts[3], parts[2]};
}

lf::Box as_box(nb::handle value) {
  std::array<float, 4> edges{};
  if (!nb::try_cast(value, edges)) refuse("box", value, "(left, top, right, bottom)");
  return {edges[0], edges[1], edges[2], edges[3]};
}

std::string as_path(nb::handle value, const char* name) {
  if (!nb::isinstance<nb::str>(value) && !nb::isinstance<nb::bytes>(value) &&
      !nb::hasattr(value, "__fspath__")) {
    refuse(name, value, "a string or an os.PathLike");
  }
  nb::object path = checked(PyOS_FSPath(value.ptr()));
  if (nb::isinstance<nb::str>(path)) path = checked(PyUnicode_EncodeFSDefault(path.ptr()));
  const auto bytes = nb::borrow<nb::bytes>(path);
  return {bytes.c_str(), bytes.size()};
}

nb::str to_python(lf::Filter filter) {
  return nb::str(filter_names.begin()[static_cast<int>(filter)]);
}

nb::str to_python(lf::Flip flip) { return nb::str(flip_names.begin()[static_cast<int>(flip)]); }

nb::str to_python(lf::PaddingMode mode) {
  return nb::str(padding_names.begin()[static_cast<int>(mode)]);
}

nb::tuple to_python(lf::Size size) { return nb::make_tuple(size.height, size.width); }

nb::tuple to_python(lf::Rect rect) {
  return nb::make_tuple(rect.y, rect.x, rect.height, rect.width);
}

nb::str name_to_python(const std::string& name) {
  const auto size = static_cast<Py_ssize_t>(name.size());
  return nb::borrow<nb::str>(checked(PyUnicode_DecodeFSDefaultAndSize(name.data(), size)));
}

nb::str text_to_python(const std::string& text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  return nb::borrow<nb::str>(checked(PyUnicode_DecodeUTF8(text.data(), size, "backslashreplace")));
}

}  // namespace binding
