// The steps of a pipeline, with torchvision's names, argument order and defaults.
//
// Each is a plain description: give options to its constructor, or set them by name afterwards.
// They are checked when the step joins a Pipeline. Mind that a Size is (width, height), where
// torchvision writes (height, width).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/rng.hpp"
#include "lanefeed/kernels/fill.hpp"
#include "lanefeed/kernels/normalize.hpp"
#include "lanefeed/kernels/resize.hpp"

namespace lanefeed {

/// The numbers from `low` to `high`.
struct Range {
  double low = 0;
  double high = 0;
};

/// What lies beyond an image's edge. For the row `a b c`, two pixels to its left are:
enum class PaddingMode {
  constant,   ///< the fill
  edge,       ///< `a a`
  reflect,    ///< `c b`
  symmetric,  ///< `b a`
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// The pixels added on each side. None may be negative.
struct Padding {
  Padding(int all = 0) : Padding(all, all) {}
  Padding(int horizontal, int vertical) : Padding(horizontal, vertical, horizontal, vertical) {}
  Padding(int on_left, int on_top, int on_right, int on_bottom)
      : left(on_left), top(on_top), right(on_right), bottom(on_bottom) {}

  int left;
  int top;
  int right;
  int bottom;
};

/// Resizes to a size, or so that the shorter side has a length. The longer side is then
/// truncated, and if it is above `max_size` the image shrinks further to meet that.
struct Resize {
  explicit Resize(int shorter, Filter filter = Filter::bilinear,
                  std::optional<int> longest = std::nullopt)
      : shorter_side(shorter), interpolation(filter), max_size(longest) {}
  explicit Resize(Size exact, Filter filter = Filter::bilinear)
      : size(exact), interpolation(filter) {}

  /// Set `size` alone; or `shorter_side`, `max_size` or both. `max_size` alone is the length of
  /// the longer side.
  std::optional<Size> size;
  std::optional<int> shorter_side;
  Filter interpolation;
  std::optional<int> max_size;
};

/// Keeps the middle. An image that is too small is padded: with zeros, unless the last two options
/// say otherwise, as in timm's CenterCropOrPad.
struct CenterCrop {
  explicit CenterCrop(int side) : size{side, side} {}
  explicit CenterCrop(Size exact) : size(exact) {}

  Size size;
  Fill fill;
  PaddingMode padding_mode = PaddingMode::constant;
};

/// Pads, then keeps a part at a random place. An image that is still too small is an
/// ArgumentError, unless `pad_if_needed` adds what it lacks to both sides.
struct RandomCrop {
  explicit RandomCrop(int side, Padding border = {}, bool pad_small = false, Fill colour = {},
                      PaddingMode mode = PaddingMode::constant)
      : RandomCrop(Size{side, side}, border, pad_small, colour, mode) {}
  /// Makes `RandomCrop({width, height})` a size, and not a side and its padding.
  explicit RandomCrop(const int (&sides)[2]) : RandomCrop(Size{sides[0], sides[1]}) {}
  explicit RandomCrop(Size exact, Padding border = {}, bool pad_small = false, Fill colour = {},
                      PaddingMode mode = PaddingMode::constant)
      : size(exact), padding(border), pad_if_needed(pad_small), fill(colour), padding_mode(mode) {}

  Size size;
  Padding padding;
  bool pad_if_needed;
  Fill fill;
  PaddingMode padding_mode;
};

/// Crops a random share of the area (`scale`) with a random width over height (`ratio`), and
/// resizes that. After ten draws that do not fit, it takes the middle.
struct RandomResizedCrop {
  explicit RandomResizedCrop(int side, Range area = {0.08, 1}, Range aspect = {3. / 4, 4. / 3},
                             Filter filter = Filter::bilinear)
      : RandomResizedCrop(Size{side, side}, area, aspect, filter) {}
  explicit RandomResizedCrop(Size exact, Range area = {0.08, 1}, Range aspect = {3. / 4, 4. / 3},
                             Filter filter = Filter::bilinear)
      : size(exact), scale(area), ratio(aspect), interpolation(filter) {}

  Size size;
  Range scale;
  Range ratio;
  Filter interpolation;
  /// If there are any, each sample draws one of these instead, as with timm's "random".
  std::vector<Filter> interpolation_choices;
};

/// timm's. Scales the image so that it covers `size` (`longest` is 0) or fits in it (1), or between
/// the two. With their probabilities, it then varies the scale and the aspect ratio.
struct ResizeKeepRatio {
  explicit ResizeKeepRatio(int side, double fit = 0, Filter filter = Filter::bilinear)
      : ResizeKeepRatio(Size{side, side}, fit, filter) {}
  /// Makes `ResizeKeepRatio({width, height})` a size.
  explicit ResizeKeepRatio(const int (&sides)[2]) : ResizeKeepRatio(Size{sides[0], sides[1]}) {}
  explicit ResizeKeepRatio(Size target, double fit = 0, Filter filter = Filter::bilinear)
      : size(target), longest(fit), interpolation(filter) {}

  Size size;
  double longest;
  Filter interpolation;
  std::vector<Filter> interpolation_choices;  ///< as in RandomResizedCrop
  double random_scale_prob = 0;
  Range random_scale_range = {0.85, 1.05};
  /// Whether the range is of the share of the area that stays in view, rather than of the sides.
  bool random_scale_area = false;
  double random_aspect_prob = 0;
  Range random_aspect_range = {0.9, 1.11};
};

/// timm's. Takes `border_size` pixels off each side. An image that has none left is an
/// ArgumentError.
struct TrimBorder {
  explicit TrimBorder(int pixels) : border_size(pixels) {}

  int border_size;
};

/// Swaps left and right, with probability `p`.
struct RandomHorizontalFlip {
  explicit RandomHorizontalFlip(double probability = 0.5) : p(probability) {}

  double p;
};

/// Swaps top and bottom, with probability `p`.
struct RandomVerticalFlip {
  explicit RandomVerticalFlip(double probability = 0.5) : p(probability) {}

  double p;
};

/// A step of the caller's own, on the whole uint8 image as the steps before it left it. Its
/// functions are called from many threads at once, should draw only from the Rng that they are
/// given, and may throw. `name` stands for them in errors and in the pipeline's fingerprint.
class Lambda {
 public:
  using InPlace = std::function<void(ImageView<std::uint8_t> image, Rng rng)>;
  using Transform = std::function<void(ImageView<const std::uint8_t> input,
                                       ImageView<std::uint8_t> output, Rng rng)>;
  using OutputSize = std::function<Size(Size input, Rng rng)>;

  /// Changes a copy of the image.
  Lambda(std::string name, InPlace change) : name_(std::move(name)), change_(std::move(change)) {}

  /// Writes every pixel of a new image of `size`, with the channels of the input.
  Lambda(std::string name, Size size, Transform transform)
      : name_(std::move(name)), size_(size), transform_(std::move(transform)) {}

  /// The same, with a size that varies. Both functions get the same Rng, and so the same draws.
  Lambda(std::string name, OutputSize size, Transform transform)
      : name_(std::move(name)), output_size_(std::move(size)), transform_(std::move(transform)) {}

 private:
  friend class Step;

  std::string name_;
  InPlace change_;
  std::optional<Size> size_;
  OutputSize output_size_;
  Transform transform_;
};

LANEFEED_END_NAMESPACE
