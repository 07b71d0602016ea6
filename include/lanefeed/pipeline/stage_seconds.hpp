// Where the time of loading goes.
#pragma once

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// Wall-clock time in each stage. The parts do not overlap.
struct StageSeconds {
  double source = 0;   ///< reading the sample, which only a loader does
  double decode = 0;   ///< the header and the pixels
  double resize = 0;   ///< with the draws, and any padding
  double lambda = 0;   ///< the caller's own steps
  double collate = 0;  ///< flip, normalize and store
  double augment = 0;  ///< the steps that change colours, blur, warp or erase

  LANEFEED_ALWAYS_INLINE double total() const {
    return source + decode + resize + lambda + collate + augment;
  }
};

}  // namespace lanefeed
