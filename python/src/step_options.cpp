#include "step_options.hpp"

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "module.hpp"

namespace binding {

void convert(nb::handle value, const char* name, lf::Size& option) {
  option = as_size(value, name);
}

void convert(nb::handle value, const char* name, lf::Range& option) {
  const auto ends = as<std::array<double, 2>>(value, name);
  option = {ends[0], ends[1]};
}

void convert(nb::handle value, const char* name, lf::Fill& option) {
  const auto levels =
      value.is_none() ? std::vector<std::uint8_t>{0} : list_of<std::uint8_t>(value, name);
  if (levels.size() == 1) {
    option = levels[0];
  } else if (levels.size() == 3 || levels.size() == 4) {
    option = {levels[0], levels[1], levels[2], levels.size() == 4 ? levels[3] : std::uint8_t{0}};
  } else {
    refuse(name, value, "1, 3 or 4 levels");
  }
}

void convert(nb::handle value, const char* name, lf::Padding& option) {
  const std::vector<int> sides = list_of<int>(value, name);
  const std::size_t count = sides.size();
  if (count != 1 && count != 2 && count != 4) refuse(name, value, "1, 2 or 4 integers");
  option = {sides[0], sides[1 % count], sides[2 % count], sides[3 % count]};
}

void convert(nb::handle value, const char* /*name*/, lf::PaddingMode& option) {
  option = as_padding_mode(value);
}

void convert(nb::handle value, const char* /*name*/, lf::Filter& option) {
  option = as_filter(value);
}

void convert(nb::handle value, const char* name, lf::Numbers& option) {
  // RandomErasing has a word for having no value.
  const bool is_noise = std::string_view(name) == "value" && nb::isinstance<nb::str>(value) &&
                        place_among(value, name, {"random"}) == 0;
  option = is_noise || value.is_none() ? lf::Numbers() : list_of<double>(value, name);
}

void convert(nb::handle value, const char* name, std::optional<lf::Point>& option) {
  std::array<double, 2> place{};
  if (!value.is_none() && !nb::try_cast(value, place)) refuse(name, value, "(x, y) or None");
  option = value.is_none() ? std::nullopt : std::optional(lf::Point{place[0], place[1]});
}

void convert(nb::handle value, const char* name, std::vector<lf::Step>& option) {
  if (!nb::isinstance<nb::tuple>(value) && !nb::isinstance<nb::list>(value)) {
    refuse(name, value, "a list of lanefeed's steps");
  }
  // The library refuses deep nesting only on the way back, and a list may hold itself.
  thread_local int depth = 0;
  if (depth > 100) throw lf::ArgumentError("the steps nest too deeply, or hold themselves");
  struct Level {
    Level() { ++depth; }
    ~Level() { --depth; }
  } const level;
  for (const nb::handle step : value) option.push_back(as_step(step));
}

void OptionReader::operator()(const char* name, lf::Filter& filter,
                              std::vector<lf::Filter>& choices) const {
  const nb::object value = step_.attr(name);
  choices.clear();
  if (!nb::isinstance<nb::tuple>(value) && !nb::isinstance<nb::list>(value)) {
    filter = as_filter(value);
    return;
  }
  for (const nb::handle choice : value) choices.push_back(as_filter(choice));
  if (choices.empty()) refuse(name, value);
}

}  // namespace binding
