// The choices that concern masks and boxes.
#pragma once

namespace lanefeed {

/// Whose nearest neighbours a mask gets in a resize or a warp.
enum class Nearest {
  /// torchvision's for a `tv_tensors.Mask`. A resize takes the pixel under each output pixel's top
  /// left corner, which shifts the mask by about half a pixel of the output.
  torch,
  /// Pillow's, as torchvision gives a mask that is a PIL image. It takes the one under the centre.
  pillow,
};

/// What a Lambda does with the mask of its image.
enum class OnMask {
  refuse,  ///< nothing is known of it, so a mask or `Plan::map_boxes` is an ArgumentError
  skip,    ///< it moves no pixel, so masks and boxes stay as they are
  apply,   ///< it is called on the mask too, in one channel and with the same Rng
};

/// Whether boxes are cut to the image after each crop, pad and warp, as torchvision cuts them.
enum class Clamping { each_step, none };

}  // namespace lanefeed
