// The ways to mirror an image.
#pragma once

namespace lanefeed {

/// `horizontal` swaps left and right; `vertical` swaps top and bottom.
enum class Flip { none, horizontal, vertical, both };

}  // namespace lanefeed
