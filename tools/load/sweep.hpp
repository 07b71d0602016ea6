// lanefeed-load --sweep: measures a host from one thread to all, with and without pinning.
#pragma once

#include "flags.hpp"
#include "run.hpp"

namespace load {

void sweep(const DataSet& data, const Flags& flags);

}  // namespace load
