// The matrices of warps. As in Pillow, they lead from a place in the output to one in the input.
#pragma once

namespace lanefeed {

/// The output's place (x, y) shows the input's (a x + b y + c, d x + e y + f). A pixel's centre is
/// half a pixel from its corner. The default changes nothing.
struct Affine {
  double a = 1, b = 0, c = 0, d = 0, e = 1, f = 0;
};

/// The same, with both coordinates divided by g x + h y + 1.
struct Perspective {
  double a = 1, b = 0, c = 0, d = 0, e = 1, f = 0, g = 0, h = 0;
};

}  // namespace lanefeed
