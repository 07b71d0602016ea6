#pragma once

#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/checks.hpp"
#include "lanefeed/kernels/color.hpp"
#include "lanefeed/kernels/detail/color/blends.hpp"
#include "lanefeed/kernels/detail/color/dispatch.hpp"
#include "lanefeed/kernels/detail/color/runs.hpp"
#include "lanefeed/kernels/detail/color/statistics.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_color_image(ImageView<const std::uint8_t> image, const char* kernel) {
  if (image.empty()) fail<ArgumentError>("%s was given an empty image", kernel);
  if (image.channels() != 1 && image.channels() != 3)
    fail<ArgumentError>("%s takes images with 1 or 3 channels, not %d", kernel, image.channels());
}

inline void check_color_images(ImageView<const std::uint8_t> source,
                               ImageView<const std::uint8_t> destination, const char* kernel,
                               bool channels_may_differ = false) {
  check_color_image(source, kernel);
  check_color_image(destination, kernel);
  const bool same_channels = source.channels() == destination.channels();
  if (source.size() != destination.size() || !(same_channels || channels_may_differ)) {
    fail<ArgumentError>("%s cannot turn %dx%d with %d channels into %dx%d with %d", kernel,
                        source.width(), source.height(), source.channels(), destination.width(),
                        destination.height(), destination.channels());
  }
  const bool same_rows = source.row_bytes() == destination.row_bytes() || source.height() == 1;
  if (source.data() == destination.data() && !(same_channels && same_rows))
    fail<ArgumentError>("%s works in place only if both views are the very same", kernel);
}

inline void check_color_number(double number, const char* what) {
  if (!is_finite(number)) fail<ArgumentError>("%s is %g: it must be finite", what, number);
}

inline void change_bits(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> destination,
                        BitChange bits) {
  const ColorLoops loops = active_color_loops();
  ColorRun run = {};
  run.bits = bits;
  run_color_loop(loops.change_bits, loops.step, run, source, destination);
}

LANEFEED_INLINE void shift_hue(ImageView<const std::uint8_t> source,
                               ImageView<std::uint8_t> destination, std::uint8_t shift) {
  check_color_images(source, destination, "adjust_hue");
  if (source.channels() == 1) return copy_runs(source, destination);
  const ColorLoops loops = active_color_loops();
  ColorRun run = {};
  run.hue_shift = shift;
  run_color_loop(loops.shift_hue, loops.step, run, source, destination);
}

}  // namespace detail

LANEFEED_INLINE Histogram histogram(ImageView<const std::uint8_t> source) {
  detail::check_color_image(source, "histogram");
  Histogram result = {{}, source.channels()};
  detail::count_levels(source, result.counts);
  return result;
}

LANEFEED_INLINE void apply_table(ImageView<const std::uint8_t> source,
                                 ImageView<std::uint8_t> destination, const Table& table) {
  detail::check_color_images(source, destination, "apply_table");
  const bool shared =
      source.channels() == 1 || (std::memcmp(table.levels[0], table.levels[1], 256) == 0 &&
                                 std::memcmp(table.levels[0], table.levels[2], 256) == 0);
  std::uint8_t identity[256];
  detail::make_identity_table(identity);
  if (shared && std::memcmp(table.levels[0], identity, 256) == 0)
    return detail::copy_runs(source, destination);
  const detail::ColorLoops loops = detail::active_color_loops();
  detail::ColorRun run = {};
  run.tables = table.levels;
  run.table_count = shared ? 1 : 3;
  detail::run_color_loop(loops.look_up, loops.step, run, source, destination);
}

LANEFEED_INLINE void invert(ImageView<const std::uint8_t> source,
                            ImageView<std::uint8_t> destination) {
  detail::check_color_images(source, destination, "invert");
  detail::change_bits(source, destination, {0, 255, 255});
}

LANEFEED_INLINE void posterize(ImageView<const std::uint8_t> source,
                               ImageView<std::uint8_t> destination, int bits) {
  detail::check_color_images(source, destination, "posterize");
  if (bits < 0 || bits > 8)
    detail::fail<ArgumentError>("posterize cannot keep %d bits: it keeps from 0 to 8", bits);
  detail::change_bits(source, destination, {0, 0, static_cast<std::uint8_t>(0xff00 >> bits)});
}

LANEFEED_INLINE void solarize(ImageView<const std::uint8_t> source,
                              ImageView<std::uint8_t> destination, double threshold) {
  detail::check_color_images(source, destination, "solarize");
  detail::check_color_number(threshold, "the threshold of solarize");
  if (threshold > 255) return detail::copy_runs(source, destination);
  int from = threshold > 0 ? static_cast<int>(threshold) : 0;
  if (from < threshold) ++from;
  detail::change_bits(source, destination, {static_cast<std::uint8_t>(from), 255, 255});
}

LANEFEED_INLINE void autocontrast(ImageView<const std::uint8_t> source,
                                  ImageView<std::uint8_t> destination) {
  detail::check_color_images(source, destination, "autocontrast");
  const detail::LevelRanges ranges = detail::level_ranges(detail::active_color_loops(), source);
  Table table = {};
  for (int c = 0; c < source.channels(); ++c)
    detail::make_stretching_table(ranges.low[c], ranges.high[c], table.levels[c]);
  apply_table(source, destination, table);
}

LANEFEED_INLINE void equalize(ImageView<const std::uint8_t> source,
                              ImageView<std::uint8_t> destination) {
  detail::check_color_images(source, destination, "equalize");
  const Histogram levels = histogram(source);
  Table table = {};
  for (int c = 0; c < source.channels(); ++c)
    detail::make_equalizing_table(levels.counts[c], table.levels[c]);
  apply_table(source, destination, table);
}

LANEFEED_INLINE void to_grayscale(ImageView<const std::uint8_t> source,
                                  ImageView<std::uint8_t> destination) {
  detail::check_color_images(source, destination, "to_grayscale", true);
  if (source.channels() == 1 && destination.channels() == 1)
    return detail::copy_runs(source, destination);
  const detail::ColorLoops loops = detail::active_color_loops();
  detail::run_color_loop(loops.to_grey, loops.step, {}, source, destination);
}

LANEFEED_INLINE void blend(ImageView<const std::uint8_t> first,
                           ImageView<const std::uint8_t> second,
                           ImageView<std::uint8_t> destination, double alpha) {
  detail::check_color_images(first, destination, "blend");
  detail::check_color_images(second, destination, "blend");
  detail::check_color_number(alpha, "the alpha of blend");
  detail::blend_from_image(detail::active_color_loops(), first, second, destination, alpha);
}

LANEFEED_INLINE void adjust_brightness(ImageView<const std::uint8_t> source,
                                       ImageView<std::uint8_t> destination, double factor) {
  detail::check_color_images(source, destination, "adjust_brightness");
  detail::check_color_number(factor, "the factor of adjust_brightness");
  detail::blend_from_level(detail::active_color_loops(), 0, source, destination, factor);
}

LANEFEED_INLINE void adjust_contrast(ImageView<const std::uint8_t> source,
                                     ImageView<std::uint8_t> destination, double factor) {
  detail::check_color_images(source, destination, "adjust_contrast");
  detail::check_color_number(factor, "the factor of adjust_contrast");
  const detail::ColorLoops loops = detail::active_color_loops();
  detail::blend_from_level(loops, detail::mean_grey(loops, source), source, destination, factor);
}

LANEFEED_INLINE void adjust_saturation(ImageView<const std::uint8_t> source,
                                       ImageView<std::uint8_t> destination, double factor) {
  detail::check_color_images(source, destination, "adjust_saturation");
  detail::check_color_number(factor, "the factor of adjust_saturation");
  if (source.channels() == 1) return detail::copy_runs(source, destination);
  detail::blend_from_grey(detail::active_color_loops(), source, destination, factor);
}

LANEFEED_INLINE void adjust_hue(ImageView<const std::uint8_t> source,
                                ImageView<std::uint8_t> destination, double hue_factor) {
  detail::check_color_number(hue_factor, "the factor of adjust_hue");
  if (hue_factor < -0.5 || hue_factor > 0.5) {
    detail::fail<ArgumentError>("the factor of adjust_hue is %g: it must be from -0.5 to 0.5",
                                hue_factor);
  }
  // As in torchvision, it is truncated towards zero, and a negative one wraps at 256.
  detail::shift_hue(source, destination,
                    static_cast<std::uint8_t>(static_cast<int>(hue_factor * 255)));
}

LANEFEED_END_NAMESPACE
