// Runs the two passes of a filtered resize over strips of rows, in either order.
//
// The horizontal pass turns a strip on its side, filters it, and leaves one short row for each
// output pixel. Turning that back gives the vertical pass its lines directly. With few taps, some
// instruction sets gather them from the rows as they lie instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/kernels/detail/filter_pass.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class Convolution {
 public:
  Convolution(const FilterLoops& loops, const Axis& x, const Axis& y, RowReader& rows,
              ResizeScratch& scratch, ImageView<std::uint8_t> destination)
      : loops_(loops),
        rows_(rows),
        scratch_(scratch),
        out_{destination.data(), destination.row_bytes()},
        source_{x.window().end - x.window().begin, y.window().end - y.window().begin},
        output_(destination.size()),
        channels_(destination.channels()),

        // Tall strips share more of the work for each output, but two must fit the L2 cache.
        strip_rows_(greater(loops.least_strip_rows, source_.width * channels_ > 8192 ? 16 : 32)),
        horizontal_(loops, x, scratch.horizontal, scratch.unscaled_weights),
        vertical_(loops, y, scratch.vertical, scratch.unscaled_weights),
        gathers_(plan_gathers(x)) {}

  void horizontal_then_vertical() {
    start_vertical(output_.width, strip_rows_);
    for (int y = 0; y < source_.height; y += strip_rows_) {
      const int count = lesser(strip_rows_, source_.height - y);
      filter_to_lines(read(count), count, vertical_.append(count));
      take_rows();
    }
  }

  void vertical_then_horizontal() {
    start_vertical(source_.width, 16);
    const int most = strip_rows_;
    const std::ptrdiff_t stride = round_up(source_.width * channels_, 64);
    const OutRows strip = {scratch_.vertical.results.reserve(stride * most), stride};
    int filled = 0;
    for (int y = 0; y < source_.height; y += 16) {
      append_rows(lesser(16, source_.height - y));
      while (!vertical_.done()) {
        filled += vertical_.take({strip[filled], stride}, most - filled);
        if (filled < most && !vertical_.done()) break;
        filter_to_output({strip.data, stride}, filled, vertical_.taken() - filled);
        filled = 0;
      }
    }
  }

  void horizontal_only() {
    for (int y = 0; y < source_.height; y += strip_rows_) {
      const int count = lesser(strip_rows_, source_.height - y);
      filter_to_output(read(count), count, y);
    }
  }

  void vertical_only() {
    start_vertical(source_.width, 16);
    for (int y = 0; y < source_.height; y += 16) {
      append_rows(lesser(16, source_.height - y));
      take_rows();
    }
  }

 private:
  // The horizontal pass works on this many bytes of lines at a time, to stay in the L1 cache.
  static constexpr int tile_bytes = 12288;

  InRows read(int count) {
    const ImageView<const std::uint8_t> strip = rows_.read(count);
    return {strip.data(), strip.row_bytes()};
  }

  // An odd number of cache lines, so that a lane's lines fall into different cache sets.
  std::ptrdiff_t line_bytes(int width) const {
    return round_up(round_up(width, 16) * channels_ * loops_.depth, 64) | 64;
  }

  void start_vertical(int width, int batch) {
    vertical_.start(width * channels_, line_bytes(width), batch);
  }

  void append_rows(int count) {
    const InRows in = read(count);
    const OutRows lines = vertical_.append(count);
    for (int y = 0; y < count; y += loops_.depth) {
      loops_.line_from_rows({in[y], in.stride}, lesser(loops_.depth, count - y),
                            source_.width * channels_, lines[y / loops_.depth]);
    }
  }

  void take_rows() {
    if (!vertical_.done()) vertical_.take({out_[vertical_.taken()], out_.stride}, output_.height);
  }

  Gathers plan_gathers(const Axis& x) {
    if (loops_.plan_gathers == nullptr || x.is_crop || x.max_taps() > 10) return {};
    const auto room = static_cast<std::size_t>(divide_up(output_.width + 16, 4)) * channels_ * 2;
    Gathers gathers = {scratch_.gathers.reserve(room), scratch_.gather_starts.reserve(room), 0};
    gathers.sets = loops_.plan_gathers(horizontal_.weights(), output_.width, channels_,
                                       source_.width * channels_, gathers);
    return gathers;
  }

  void filter_to_lines(InRows in, int count, OutRows lines) {
    if (gathers_.sets > 0)
      return loops_.gather_to_lines({gathers_, in, count, output_.width * channels_, lines});
    loops_.lines_from_columns(turn_back(filter_strip(in, count), count, lines));
  }

  // Returns the result on its side: a row of lanes for each output pixel.
  InRows filter_strip(InRows in, int count) {
    int row_bytes = source_.width * channels_;
    const int height = round_up(count, 16);
    const int lanes = height * channels_;
    const int used_lanes = loops_.lanes_by_row ? round_up(count * channels_, 16) : lanes;
    if (count < 16 || row_bytes < 16) {
      const std::ptrdiff_t stride = round_up(row_bytes, 16);
      const OutRows padded = {scratch_.staging.reserve(stride * height), stride};
      for (int y = 0; y < count; ++y) std::memcpy(padded[y], in[y], row_bytes);
      in = {padded.data, stride};
      count = height;
      row_bytes = static_cast<int>(stride);
    }
    const int tile = round_up(tile_bytes / lanes, 16);
    horizontal_.start(used_lanes, std::ptrdiff_t{lanes} * loops_.depth, tile);
    const OutRows out = {
        scratch_.horizontal.results.reserve(static_cast<std::size_t>(padded_width()) * lanes),
        lanes};
    const Prefetch next = next_strip();
    for (int x = 0; x < source_.width; x += tile) {
      const int end = lesser(x + tile, source_.width);
      loops_.lines_from_columns(
          {in, count, row_bytes, channels_, x, end, horizontal_.append(end - x)});
      horizontal_.take({out[horizontal_.taken()], lanes}, output_.width, next);
    }
    return {out.data, lanes};
  }

  Prefetch next_strip() const {
    const ImageView<const std::uint8_t> unread = rows_.unread();
    // Not for a narrow crop, most of whose bytes would be those between its rows.
    if (unread.row_bytes() <= 0 ||
        unread.row_bytes() > std::ptrdiff_t{2} * source_.width * channels_)
      return {0, 0};
    return {reinterpret_cast<std::uintptr_t>(unread.data()),
            lesser(unread.height(), strip_rows_) * unread.row_bytes() / output_.width};
  }

  int padded_width() const { return round_up(output_.width, 16); }

  TransposeJob turn_back(InRows sideways, int count, OutRows lines) const {
    const int height = static_cast<int>(sideways.stride) / channels_;
    if (loops_.lanes_by_row)
      return {sideways, padded_width(), height * channels_, channels_, 0, count, lines};
    return {{sideways.data, height}, padded_width() * channels_, height, 1, 0, height, lines};
  }

  void filter_to_output(InRows in, int count, int first_row) {
    if (gathers_.sets > 0) {
      return loops_.gather_to_rows(
          {gathers_, in, count, output_.width * channels_, {out_[first_row], out_.stride}});
    }
    const InRows sideways = filter_strip(in, count);
    const std::ptrdiff_t stride = line_bytes(output_.width);
    const OutRows lines = {scratch_.staging.reserve(stride * strip_rows_ / loops_.depth), stride};
    loops_.plain_lines_from_columns(turn_back(sideways, count, lines));
    for (int y = 0; y < count; y += loops_.depth) {
      loops_.rows_from_line(lines[y / loops_.depth], lesser(loops_.depth, count - y),
                            output_.width * channels_, {out_[first_row + y], out_.stride});
    }
  }

  const FilterLoops& loops_;
  RowReader& rows_;
  ResizeScratch& scratch_;
  OutRows out_;
  Size source_;
  Size output_;
  int channels_;

  int strip_rows_;
  FilterPass horizontal_;
  FilterPass vertical_;
  Gathers gathers_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
