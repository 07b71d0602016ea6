// work.cpp is built twice, with different CPU flags. Views and errors cross between the files.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"

// Resizes `in` to `out`, then stores it normalized into `floats`. Returns the instruction set.
using Work = const char*(lanefeed::ImageView<const std::uint8_t> in,
                         lanefeed::ImageView<std::uint8_t> out, float* floats);
Work plain_work, tuned_work;
