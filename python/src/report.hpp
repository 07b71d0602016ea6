// A Report as the dictionaries that lanefeed/_report.py makes its dataclasses of.
#pragma once

#include "interpreter.hpp"
#include "lanefeed/loader/report.hpp"

namespace binding {

nb::dict to_python(const lf::Report& report);
nb::dict to_python(const lf::SeekIndexStats& stats);

}  // namespace binding
