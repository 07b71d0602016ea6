// The data set for a run without DATA.
#pragma once

#include "lanefeed/data/source.hpp"

namespace load {

inline constexpr int sample_set_classes = 8;

// JPEGs in memory, of ImageNet's usual sizes: a shape on a noisy gradient. Always the same ones.
lanefeed::FunctionSource make_sample_set();

}  // namespace load
