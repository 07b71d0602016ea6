// lanefeed-load --check: decodes every sample, and reports the bad ones, the formats and the sizes.
#pragma once

#include "flags.hpp"
#include "lanefeed/data/catalog.hpp"

namespace load {

// Returns the exit status, which is 1 if any sample is bad.
int check(const lanefeed::Catalog& catalog, const Flags& flags);

}  // namespace load
