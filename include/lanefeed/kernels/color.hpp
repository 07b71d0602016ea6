// Changes of colour and tone, with the bytes of Pillow, and of torchvision on Pillow's images.
//
// Every function here takes images with 1 or 3 channels, allocates nothing, and is thread-safe.
// The destination has the shape of the source. It may be the very same view, but must not overlap
// it otherwise. Any other shape, and a number that is NaN or infinite, throws ArgumentError.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE

/// What each level of each channel becomes. A grey image uses `levels[0]`.
struct Table {
  std::uint8_t levels[3][256];
};

/// How many pixels have each level in each channel. The counts past `channels` are zero.
struct Histogram {
  std::uint64_t counts[3][256];
  int channels;
};

/// Pillow's `Image.histogram`.
Histogram histogram(ImageView<const std::uint8_t> source);

/// Pillow's `Image.point`.
void apply_table(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                 const Table& table);

/// Pillow's `ImageOps.invert`.
void invert(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination);

/// Pillow's `ImageOps.posterize`: keeps the highest `bits` of each byte, from 0 to 8.
void posterize(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination, int bits);

/// Pillow's `ImageOps.solarize`: inverts the levels from `threshold` up.
void solarize(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
              double threshold);

/// Pillow's `ImageOps.autocontrast`: stretches each channel to reach from 0 to 255.
void autocontrast(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination);

/// Pillow's `ImageOps.equalize`: flattens the histogram of each channel.
void equalize(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination);

/// Pillow's `convert("L")`. Whichever the source has, the destination may have one channel, or
/// three, which come out equal.
void to_grayscale(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination);

/// Pillow's `Image.blend`: `first + alpha * (second - first)` in float32, truncated and clamped.
/// `alpha` may be outside 0 to 1, and the destination may be either image. Blends have the bytes of
/// Pillow's x86-64 wheel: its aarch64 wheel rounds once less, and for some alphas differs by a
/// level.
void blend(ImageView<const std::uint8_t> first, ImageView<const std::uint8_t> second,
           ImageView<std::uint8_t> destination, double alpha);

/// Pillow's `ImageEnhance.Brightness`: a blend from black, at a factor of 0, to the source, at 1.
void adjust_brightness(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                       double factor);

/// Pillow's `ImageEnhance.Contrast`: a blend from the source's mean grey to the source.
void adjust_contrast(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                     double factor);

/// Pillow's `ImageEnhance.Color`: a blend from the source in grey to the source.
void adjust_saturation(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                       double factor);

/// torchvision's `adjust_hue`: turns the hue by `hue_factor` of a circle, from -0.5 to 0.5. It goes
/// through Pillow's 8-bit HSV, so even a factor of 0 changes some colours. Grey is copied.
void adjust_hue(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                double hue_factor);

namespace detail {

// Adds `shift` to Pillow's 8-bit hue, modulo 256.
void shift_hue(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
               std::uint8_t shift);

}  // namespace detail

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/color.hpp"
#endif
