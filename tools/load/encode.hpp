// Writes RGB images, for the synthetic set and the contact sheet.
#pragma once

#include <cstdint>
#include <vector>

#include "lanefeed/core/image_view.hpp"

namespace load {

std::vector<std::uint8_t> encode_jpeg(lanefeed::ImageView<const std::uint8_t> rgb);

// Not compressed, since libpng is optional.
std::vector<std::uint8_t> encode_png(lanefeed::ImageView<const std::uint8_t> rgb);

}  // namespace load
