// Why a sample is in its batch.
#pragma once

#include <cstdint>

namespace lanefeed {

/// An evaluation should count only the regular ones.
enum class SampleKind : std::uint8_t {
  regular,     ///< the epoch's order names it here
  padding,     ///< a repeat that makes the ranks equal in size
  substitute,  ///< it stands in for a bad sample
};

}  // namespace lanefeed
