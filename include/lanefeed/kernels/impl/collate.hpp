#pragma once

#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/impl/dispatch.hpp"
#include "lanefeed/kernels/impl/flip.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// For rows in which `period` channels, from `first` on, take turns.
inline Conversion make_conversion(const Kernels& kernels, const Normalize& normalize, int first,
                                  int period, DType dtype) {
  Conversion conversion = {};
  conversion.channels = period;
  conversion.divisor = normalize.scaling() == Scaling::divide ? 255 : 1;
  conversion.factor = normalize.scaling() == Scaling::multiply ? static_cast<float>(1.0 / 255) : 1;
  for (int c = 0; c < period; ++c) {
    conversion.mean[c] = normalize.mean(first + c);
    conversion.deviation[c] = normalize.std(first + c);
  }
  kernels.choose_formula(conversion, dtype);
  for (int i = period, c = 0; i < Conversion::length; ++i, c = c + 1 < period ? c + 1 : 0) {
    conversion.mean[i] = conversion.mean[c];
    conversion.deviation[i] = conversion.deviation[c];
    conversion.offset[i] = conversion.offset[c];
    conversion.high[i] = conversion.high[c];
    conversion.low[i] = conversion.low[c];
  }
  return conversion;
}

inline RearrangeJob plan_collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
                                 CollateOptions options) {
  check_size(image.size(), "the image to collate");
  if (image.size() != slot.size() ||
      (image.channels() != slot.channels() && slot.channels() != 3)) {
    fail<ArgumentError>(
        "cannot collate an image of %dx%d with %d channels into a slot of %dx%d with %d",
        image.width(), image.height(), image.channels(), slot.size().width, slot.size().height,
        slot.channels());
  }
  return {flipped_rows(image, options.flip),
          image.size(),
          image.channels(),
          slot.channels(),
          mirrors_columns(options.flip),
          options.channel_order == ChannelOrder::bgr && image.channels() > 1,
          slot.layout() == Layout::nchw && slot.channels() > 1,
          {static_cast<std::uint8_t*>(slot.data()), slot.strides().row_bytes},
          slot.strides().plane_bytes};
}

// Rearranges a tile that fits the L1 cache, then converts it, so memory sees a single pass.
inline void collate_floats(const RearrangeJob& whole, DType dtype, const Normalize& normalize) {
  const Kernels kernels = active_kernels();
  const int planes = whole.planar ? whole.out_channels : 1;
  const int period = whole.planar ? 1 : whole.out_channels;
  Conversion conversions[4];
  for (int p = 0; p < planes; ++p)
    conversions[p] = make_conversion(kernels, normalize, p, period, dtype);
  if (whole.out_channels == 1 ||
      (!whole.planar && !whole.mirror && !whole.swap_red_blue && whole.channels == period)) {
    return kernels.convert({whole.in, whole.size.height, whole.size.width * period, whole.mirror,
                            conversions, dtype, whole.out});
  }
  if (whole.planar && kernels.convert_to_planes != nullptr &&
      kernels.convert_to_planes(whole, conversions, dtype))
    return;

  alignas(64) std::uint8_t bytes[8192];
  const int tile_pixels = static_cast<int>(sizeof bytes) / whole.out_channels & -64;
  const int tile_width = divide_up(whole.size.width, divide_up(whole.size.width, tile_pixels));
  const int tile_height = tile_pixels / tile_width;
  const auto element = static_cast<std::ptrdiff_t>(element_bytes(dtype));
  RearrangeJob tile = whole;
  tile.plane_bytes = tile_pixels;
  for (int y = 0; y < whole.size.height; y += tile_height) {
    for (int x = 0; x < whole.size.width; x += tile_width) {
      tile.size = {lesser(tile_width, whole.size.width - x),
                   lesser(tile_height, whole.size.height - y)};
      const std::ptrdiff_t column = whole.mirror ? whole.size.width - x - tile.size.width : x;
      const int count = tile.size.width * period;
      tile.in.data = whole.in[y] + column * whole.channels;
      tile.out = {bytes, count};
      kernels.rearrange(tile);
      // Without padding between its rows, a tile converts as one long row.
      const int joined = whole.out.stride == count * element ? tile.size.height : 1;
      for (int p = 0; p < planes; ++p) {
        const OutRows out = {whole.out[y] + p * whole.plane_bytes + element * x * period,
                             whole.out.stride};
        kernels.convert({{bytes + p * tile.plane_bytes, count},
                         tile.size.height / joined,
                         count * joined,
                         false,
                         &conversions[p],
                         dtype,
                         out});
      }
    }
  }
}

}  // namespace detail

LANEFEED_INLINE void collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
                             CollateOptions options) {
  if (slot.dtype() != DType::uint8) return collate(image, slot, Normalize(), options);
  detail::active_kernels().rearrange(detail::plan_collate(image, slot, options));
}

LANEFEED_INLINE void collate(ImageView<const std::uint8_t> image, const AnyTensorView& slot,
                             const Normalize& normalize, CollateOptions options) {
  if (slot.dtype() == DType::uint8) {
    detail::fail<ArgumentError>("Normalize makes floats, but the output is uint8");
  }
  if (normalize.channels() != 1 && normalize.channels() != slot.channels()) {
    detail::fail<ArgumentError>("Normalize has values for %d channels, but the output has %d",
                                normalize.channels(), slot.channels());
  }
  detail::collate_floats(detail::plan_collate(image, slot, options), slot.dtype(), normalize);
}

LANEFEED_END_NAMESPACE
