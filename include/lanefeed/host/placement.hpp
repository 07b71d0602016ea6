// Shows where a loader's workers would run, and why.
#pragma once

#include <string>

#include "lanefeed/host/placement_options.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Text that shows the host's nodes, CPUs and quota, where `threads` workers would run (0 for the
/// default number), and any warnings. With `root`, reads a copy of some host's /sys and /proc from
/// that folder. Throws ArgumentError for impossible options, and DataError for a `root` that has
/// no CPUs. Thread-safe.
std::string describe_placement(const PlacementOptions& options = {}, int threads = 0,
                               const std::string& root = {});

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/host/impl/placement.hpp"
#endif
