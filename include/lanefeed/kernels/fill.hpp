// The colour of what lies outside an image.
#pragma once

#include <cstdint>

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE

/// The colour of constant padding, and of the corners that a warp leaves empty: one level for all
/// channels, or one for each, in the order of the image's channels.
struct Fill {
  Fill(std::uint8_t all = 0) : levels{all, all, all, all} {}
  Fill(std::uint8_t red, std::uint8_t green, std::uint8_t blue, std::uint8_t fourth = 0)
      : levels{red, green, blue, fourth} {}

  std::uint8_t levels[4];
};

LANEFEED_END_NAMESPACE
