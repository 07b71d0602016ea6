// A window's rows of grey or RGB, from the MCUs under it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "lanefeed/codec/detail/jpeg/mcu_rows.hpp"
#include "lanefeed/core/image_view.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

class PixelRows {
 public:
  explicit PixelRows(Buffer<std::uint8_t>& strip) : strip_(strip) {}

  static Rect mcus_under(const Scan& scan, Rect window) {
    // Interpolated chroma reaches one pixel further.
    const auto span = [](int first, int count, int side, int sampling) {
      const int begin = std::max(first - (sampling - 1), 0) / (8 * sampling);
      const int last = std::min(first + count - 1 + (sampling - 1), side - 1) / (8 * sampling);
      return std::pair(begin, last + 1 - begin);
    };
    const auto [x, across] = span(window.x, window.width, scan.size.width, scan.sampling.width);
    const auto [y, down] = span(window.y, window.height, scan.size.height, scan.sampling.height);
    return {x, y, across, down};
  }

  void start(const Coded& coded, const BlockKernels& kernels, Rect window) {
    kernels_ = kernels;
    scan_ = coded.scan;
    rest_ = window;
    last_ready_ = -1;
    const Rect area = mcus_under(*scan_, window);
    mcus_.start(coded, kernels, area);
    origin_ = 8 * scan_->sampling.width * area.x;
    upsampled_stride_ = window.width + 4 * row_granule;
    upsampled_.reserve(2 * upsampled_stride_);
  }

  // The rows that have not been read.
  Rect rest() const { return rest_; }

  // An empty view if the stream or a block is irregular.
  ImageView<const std::uint8_t> read(int count) {
    const int channels = scan_->components;
    const std::ptrdiff_t stride = ((rest_.width + row_granule) * channels + 63) / 64 * 64 | 64;
    std::uint8_t* const strip = strip_.reserve(stride * count);
    for (int y = 0; y < count; ++y) {
      if (!make_row(rest_.y + y, strip + y * stride)) return {};
    }
    rest_.y += count;
    rest_.height -= count;
    return {strip, Size{rest_.width, count}, channels, stride};
  }

  std::size_t scratch_bytes() const { return mcus_.scratch_bytes() + upsampled_.bytes(); }

 private:
  bool make_row(int y, std::uint8_t* out) {
    const bool tall = scan_->sampling.height == 2;
    const int nearer = tall ? y / 2 : y;
    const int farther =
        tall ? std::clamp(nearer + y % 2 * 2 - 1, 0, (scan_->size.height - 1) / 2) : y;
    const int last = std::max(nearer, farther) / 8;
    if (last > last_ready_ && !mcus_.need(std::min(nearer, farther) / 8, last)) return false;
    last_ready_ = std::max(last_ready_, last);

    const int left = rest_.x - origin_;
    const std::uint8_t* const luma = mcus_.row(0, y) + left;
    if (scan_->components == 1) {
      std::memcpy(out, luma, rest_.width);
    } else if (scan_->sampling.width == 1) {
      kernels_.colour({luma, mcus_.row(1, y) + left, mcus_.row(2, y) + left, rest_.width, out});
    } else {
      kernels_.colour(
          {luma, upsample(1, nearer, farther), upsample(2, nearer, farther), rest_.width, out});
    }
    return true;
  }

  const std::uint8_t* upsample(int component, int nearer, int farther) {
    const int first = rest_.x / 2;
    const int count = (rest_.x + rest_.width + 1) / 2 - first;
    const auto padded = [&](int y) {
      std::uint8_t* const row = mcus_.row(component, y) + (first - origin_ / 2);
      // At the image's edges, the last real sample is its own neighbour.
      if (first == 0) row[-1] = row[0];
      if (2 * (first + count) >= scan_->size.width) row[count] = row[count - 1];
      return row;
    };
    // For 4:2:2 both rows are the same, and these biases give libjpeg's rounding to quarters.
    const bool tall = scan_->sampling.height == 2;
    const auto left_bias = static_cast<std::uint16_t>(tall ? 8 : 4);
    const auto right_bias = static_cast<std::uint16_t>(tall ? 7 : 8);
    std::uint8_t* const out = upsampled_.data() + (component - 1) * upsampled_stride_;
    kernels_.upsample({padded(nearer), padded(farther), count, left_bias, right_bias, out});
    return out + rest_.x % 2;
  }

  McuRows mcus_;
  BlockKernels kernels_ = {};
  const Scan* scan_ = nullptr;
  Rect rest_;
  // A row of MCUs.
  int last_ready_ = 0;
  // The image's column at the left edge of the MCUs.
  int origin_ = 0;
  Buffer<std::uint8_t> upsampled_;
  std::ptrdiff_t upsampled_stride_ = 0;
  Buffer<std::uint8_t>& strip_;
};

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
