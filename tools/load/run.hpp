// The main job of lanefeed-load: load the epochs, and say how it went.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "flags.hpp"
#include "lanefeed/data/source.hpp"

namespace load {

struct DataSet {
  std::shared_ptr<const lanefeed::Source> source;
  std::string name;
  bool synthetic = false;
  std::size_t classes = 0;
  std::size_t left_out = 0;
};

void run(const DataSet& data, const Flags& flags);

}  // namespace load
