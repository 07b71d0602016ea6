// lanefeed-load --check: prints what lanefeed::check_source finds.
#pragma once

#include "flags.hpp"
#include "lanefeed/data/catalog.hpp"

namespace load {

// Returns the exit status, which is 1 if any sample is bad.
int check(const lanefeed::Catalog& catalog, const Flags& flags);

}  // namespace load
