// The order of an epoch's samples, and their division among ranks.
#pragma once

#include <cstddef>
#include <vector>

#include "lanefeed/core/config.hpp"

namespace lanefeed {

/// Rank r takes positions r, r + world_size, ... of the epoch's order. When those do not divide:
enum class Sharding {
  pad,    ///< the order wraps round until they do, as in DistributedSampler; the extras are marked
  drop,   ///< the last few are left out
  exact,  ///< each is taken once, so some ranks get one sample more, and perhaps one batch more
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// The caller's own order for one epoch. It may repeat samples or leave some out.
struct Order {
  std::vector<std::size_t> indices;
  /// Whether `indices` is this rank's part already, as a DistributedSampler gives it. If not, every
  /// rank gives the same order, and the loader divides it.
  bool sharded = false;
};

LANEFEED_END_NAMESPACE
