// Stores uint8 images into a batch, in its layout and element type.
#pragma once

#include <cstdint>

#include "lanefeed/core/image_view.hpp"
#include "lanefeed/core/span.hpp"
#include "lanefeed/core/tensor_view.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/kernels/normalize.hpp"

namespace lanefeed {

/// The order of the output's channels. `bgr` swaps the first and the third; a fourth stays last.
enum class ChannelOrder { rgb, bgr };

/// What `collate` folds into its one pass.
struct CollateOptions {
  Flip flip = Flip::none;
  ChannelOrder order = ChannelOrder::rgb;
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// Stores `image` into `slot`, which has its size and does not overlap it. The channels are the
/// same too, or else a grey image fills all three of the slot's. Floats are scaled to [0, 1], as
/// by ToTensor; the 16-bit types hold the float32 result, rounded to nearest even.
/// Throws ArgumentError if the shapes differ. Thread-safe.
void collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
             CollateOptions options = {});

/// The same, normalized. Also throws if `slot` is uint8, or has other channels than `normalize`.
void collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
             const Normalize& normalize, CollateOptions options = {});

namespace detail {

inline void check_batch_count(std::size_t images, std::size_t slots) {
  if (images != slots)
    fail<ArgumentError>("cannot collate %zu images into a batch of %zu", images, slots);
}

}  // namespace detail

/// Stores each image into its slot of `batch`. Also throws if there are more or fewer than slots.
template <class T, Layout L>
void collate(Span<const ImageView<const std::uint8_t>> images, BatchView<T, L> batch,
             CollateOptions options = {}) {
  detail::check_batch_count(images.size(), batch.count());
  for (std::size_t i = 0; i < images.size(); ++i) collate(images[i], batch[i], options);
}

template <class T, Layout L>
void collate(Span<const ImageView<const std::uint8_t>> images, BatchView<T, L> batch,
             const Normalize& normalize, CollateOptions options = {}) {
  detail::check_batch_count(images.size(), batch.count());
  for (std::size_t i = 0; i < images.size(); ++i) collate(images[i], batch[i], normalize, options);
}

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/kernels/impl/collate.hpp"
#endif
