// CenterCrop, RandomCrop and TrimBorder.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/pipeline/detail/operation.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline const char* padding_mode_name(PaddingMode mode) {
  return enumerator_name(mode, {"constant", "edge", "reflect", "symmetric"}, "PaddingMode");
}

inline void set_border(Operation& operation, PaddingMode mode, Fill fill) {
  operation.border.mode = mode;
  operation.options.add("padding_mode", padding_mode_name(mode));
  if (mode != PaddingMode::constant) return;
  operation.border.fill = fill;
  const std::uint8_t* levels = fill.levels;
  operation.options.add("fill",
                        {1.0 * levels[0], 1.0 * levels[1], 1.0 * levels[2], 1.0 * levels[3]});
}

class CenterCropOperation final : public Operation {
 public:
  explicit CenterCropOperation(const CenterCrop& step)
      : Operation(StepKind::center_crop, "CenterCrop"), size_(step.size) {
    check_size(size_, name);
    add_size(options, size_);
    const std::uint8_t* levels = step.fill.levels;
    if (step.padding_mode != PaddingMode::constant || *std::max_element(levels, levels + 4) > 0) {
      set_border(*this, step.padding_mode, step.fill);
    }
  }

  Draw draw(Size input, Rng /*rng*/) const override {
    const Rect crop = {offset(input.width - size_.width), offset(input.height - size_.height),
                       size_.width, size_.height};
    return {input, crop, size_, Flip::none};
  }

  std::optional<Size> output_size(std::optional<Size> /*input*/) const override { return size_; }

 private:
  // Half of what is to spare, with a half rounded to even. Of padding, the odd pixel goes last.
  static int offset(int spare) {
    const int half = spare / 2;
    return spare > 0 && spare % 2 == 1 ? half + half % 2 : half;
  }

  Size size_;
};

class RandomCropOperation final : public Operation {
 public:
  explicit RandomCropOperation(const RandomCrop& step)
      : Operation(StepKind::random_crop, "RandomCrop"), step_(step) {
    const Padding& padding = step.padding;
    const auto [least, most] =
        std::minmax({padding.left, padding.top, padding.right, padding.bottom});
    if (least < 0 || most > max_side) {
      fail<ArgumentError>("RandomCrop has padding (%d, %d, %d, %d): each must be from 0 to %d",
                          padding.left, padding.top, padding.right, padding.bottom, max_side);
    }
    check_size(step.size, name);
    padding_mode_name(step.padding_mode);  // checked even where it is not used
    add_size(options, step.size);
    if (most > 0) {
      options.add("padding", {1.0 * padding.left, 1.0 * padding.top, 1.0 * padding.right,
                              1.0 * padding.bottom});
    }
    if (step.pad_if_needed) options.add("pad_if_needed", "true");
    if (most == 0 && !step.pad_if_needed) return;

    border.first = padding;
    set_border(*this, step.padding_mode, step.fill);
  }

  Draw draw(Size input, Rng rng) const override {
    const Padding& padding = step_.padding;
    const Size size = step_.size;
    const Size padded = {padding.left + input.width + padding.right,
                         padding.top + input.height + padding.bottom};
    if (!step_.pad_if_needed && (padded.width < size.width || padded.height < size.height)) {
      fail<ArgumentError>(
          "RandomCrop of %dx%d is outside its %dx%d image (%dx%d with padding): resize first, or "
          "set pad_if_needed",
          size.width, size.height, input.width, input.height, padded.width, padded.height);
    }
    const int y = offset(padded.height - size.height, rng) - padding.top;
    const int x = offset(padded.width - size.width, rng) - padding.left;
    return {input, {x, y, size.width, size.height}, size, Flip::none};
  }

  std::optional<Size> output_size(std::optional<Size> /*input*/) const override {
    return step_.size;
  }

 private:
  // What is lacking is added to both sides, which leaves as much to spare.
  static int offset(int spare, Rng& rng) {
    return std::min(spare, 0) + static_cast<int>(rng.below((spare < 0 ? -spare : spare) + 1));
  }

  RandomCrop step_;
};

class TrimBorderOperation final : public Operation {
 public:
  explicit TrimBorderOperation(const TrimBorder& step)
      : Operation(StepKind::trim_border, "TrimBorder"), pixels_(step.border_size) {
    if (pixels_ < 0 || pixels_ > max_side) {
      fail<ArgumentError>("TrimBorder has border_size %d: it must be from 0 to %d", pixels_,
                          max_side);
    }
    options.add("border_size", {1.0 * pixels_});
  }

  Draw draw(Size input, Rng /*rng*/) const override {
    const Size size = {input.width - 2 * pixels_, input.height - 2 * pixels_};
    if (size.width < 1 || size.height < 1) {
      fail<ArgumentError>("TrimBorder(%d) leaves nothing of a %dx%d image", pixels_, input.width,
                          input.height);
    }
    return {input, {pixels_, pixels_, size.width, size.height}, size, Flip::none};
  }

  std::optional<Size> output_size(std::optional<Size> input) const override {
    if (!input) return std::nullopt;
    return draw(*input, Rng(0)).output;
  }

 private:
  int pixels_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
