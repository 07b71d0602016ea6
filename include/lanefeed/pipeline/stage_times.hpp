// What a Workspace measures.
#pragma once

#include <chrono>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Where the time of one run went. The parts do not overlap.
struct StageTimes {
  std::chrono::nanoseconds decode{0};   ///< the header and the pixels
  std::chrono::nanoseconds resize{0};   ///< with the draws, and any padding
  std::chrono::nanoseconds lambda{0};   ///< the caller's own steps
  std::chrono::nanoseconds collate{0};  ///< flip, normalize and store
};

LANEFEED_END_NAMESPACE
