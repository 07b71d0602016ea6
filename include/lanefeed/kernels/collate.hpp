// Stores uint8 images into a batch, in its layout and element type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/kernels/normalize.hpp"

namespace lanefeed {

/// The order of the output's channels, for RGB pixels. `bgr` swaps the first and the third, so it
/// also turns BGR pixels into RGB. A fourth channel stays last, or is dropped.
enum class ChannelOrder { rgb, bgr };

/// What `collate` folds into its one pass.
struct CollateOptions {
  Flip flip = Flip::none;
  ChannelOrder channel_order = ChannelOrder::rgb;
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// Stores `image` into `slot`, which has its size and does not overlap it. The channels are the
/// same too, or else the slot has three: a grey image fills them all, and a fourth channel is
/// dropped. Floats are scaled to [0, 1], as by ToTensor; the 16-bit types hold the float32 result,
/// rounded to nearest even. Throws ArgumentError if the shapes differ. Thread-safe.
void collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
             CollateOptions options = {});

/// The same, normalized. Also throws if `slot` is uint8, or has other channels than `normalize`.
void collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
             const Normalize& normalize, CollateOptions options = {});

/// Stores each of `images`, a container of views or of Images, into its slot of `batch`. Also
/// throws if there are more or fewer than slots.
template <class Images, class T, Layout L, class = decltype(std::begin(std::declval<Images&>()))>
void collate(const Images& images, BatchView<T, L> batch, CollateOptions options = {}) {
  detail::check_batch_count(std::size(images), batch.size());
  std::size_t i = 0;
  for (const auto& image : images) collate(image, batch[i++], options);
}

/// The same, normalized.
template <class Images, class T, Layout L, class = decltype(std::begin(std::declval<Images&>()))>
void collate(const Images& images, BatchView<T, L> batch, const Normalize& normalize,
             CollateOptions options = {}) {
  detail::check_batch_count(std::size(images), batch.size());
  std::size_t i = 0;
  for (const auto& image : images) collate(image, batch[i++], normalize, options);
}

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/collate.hpp"
#endif
