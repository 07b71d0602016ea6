// Reads a step's options from a Python object, by the names that its `visit_options` gives.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "lanefeed/pipeline/steps.hpp"
#include "values.hpp"

namespace binding {

// One of these for each type of option. They throw an ArgumentError that names the option.
template <class T>
void convert(nb::handle value, const char* name, T& option) {
  if constexpr (std::is_enum_v<T>) {
    option = static_cast<T>(place_among(value, name, option_names(lf::detail::StepTag(), option)));
  } else {
    option = as<T>(value, name);
  }
}
void convert(nb::handle value, const char* name, lf::Size& option);
void convert(nb::handle value, const char* name, lf::Range& option);
void convert(nb::handle value, const char* name, lf::Fill& option);
void convert(nb::handle value, const char* name, lf::Padding& option);
void convert(nb::handle value, const char* name, lf::PaddingMode& option);
void convert(nb::handle value, const char* name, lf::Filter& option);
void convert(nb::handle value, const char* name, lf::Numbers& option);
void convert(nb::handle value, const char* name, std::optional<lf::Point>& option);
void convert(nb::handle value, const char* name, std::vector<lf::Step>& option);

class OptionReader {
 public:
  explicit OptionReader(nb::handle step) : step_(step) {}

  template <class T>
  void operator()(const char* name, T& option) const {
    convert(step_.attr(name), name, option);
  }

  // One filter, or a tuple to draw from.
  void operator()(const char* name, lf::Filter& filter, std::vector<lf::Filter>& choices) const;

 private:
  nb::handle step_;
};

}  // namespace binding
