// The resampling filters.
#pragma once

namespace lanefeed {

/// Pillow's, by its names. All but `nearest` are antialiased.
enum class Filter { nearest, box, bilinear, hamming, bicubic, lanczos };

}  // namespace lanefeed
