// A time, as the reports and warnings write it.
#pragma once

#include <string>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Three digits, in the unit that suits.
inline std::string duration_text(double seconds) {
  if (seconds >= 99.95) return formatted("%.0f s", seconds);
  if (seconds >= 0.9995) return formatted("%.3g s", seconds);
  if (seconds >= 0.9995e-3) return formatted("%.3g ms", seconds * 1e3);
  return formatted("%.3g us", seconds * 1e6);
}

}  // namespace detail
LANEFEED_END_NAMESPACE
