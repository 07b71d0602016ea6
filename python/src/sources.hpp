// What Python holds of any source.
#pragma once

#include <memory>

#include "interpreter.hpp"
#include "lanefeed/data/source.hpp"

namespace binding {

struct SourceHandle {
  std::shared_ptr<const lf::Source> source;
};

}  // namespace binding
