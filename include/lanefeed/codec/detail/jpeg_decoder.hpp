// A window of a JPEG: from jpeg::BaselineDecoder where that can take the file and is the faster,
// and else from libjpeg-turbo, with the settings that Pillow uses.
//
// Whether a file fails is settled by the marker walk, by libjpeg-turbo's reading of the header, and
// by `check_whole`. None of those depends on the window or on who decodes it.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/codec/detail/jpeg/baseline_decoder.hpp"
#include "lanefeed/codec/detail/jpeg_markers.hpp"
#include "lanefeed/codec/detail/jpeg_scan_end.hpp"
#include "lanefeed/codec/detail/libjpeg.hpp"
#include "lanefeed/codec/detail/seek/look_up.hpp"
#include "lanefeed/core/detail/row_reader.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class JpegDecoder final : public FormatDecoder {
 public:
  using FormatDecoder::FormatDecoder;

  StoredImage open(Bytes bytes, const DecodeOptions& options) {
    bytes_ = bytes;
    outline_ = JpegWalker::walk(bytes);
    max_scans_ = options.max_scans;
    divisor_ = 1;
    index_ = options.index;
    backend_ = outline_.complete && !options.libjpeg_only ? Backend::undecided : Backend::libjpeg;
    if (outline_.scans == 0) fail<DataError>("the JPEG is cut short inside its header");
    check_features();
    if (outline_.lossless()) check_lossless_color();
    if (outline_.scans > max_scans_) {
      fail<DataError>("the JPEG has %" PRId64 " scans, over the limit of %d (max_scans)",
                      outline_.scans, max_scans_);
    }
    // libjpeg reads on after the last of several scans, and must not meet a trailer there.
    if (!outline_.complete && !outline_.single_scan) bytes_ = {bytes.data(), outline_.scans_end};

    StoredImage image{static_cast<std::uint32_t>(outline_.width),
                      static_cast<std::uint32_t>(outline_.height), outline_.metadata,
                      !outline_.complete};
    // It holds two bytes for each sample: of the whole image, or with one scan of some rows.
    const std::uint64_t rows = outline_.single_scan ? 32 : image.height;
    image.library_bytes = 2 * rows * image.width * static_cast<unsigned>(outline_.components);
    return image;
  }

  // Pillow needs the end marker unless there is one scan. Nothing shows where arithmetic coding
  // ends.
  void check_whole() override {
    std::optional<std::size_t> end;
    if (outline_.single_scan && !outline_.arithmetic()) {
      jpeg_decompress_struct& state = read_header();
      library_.call([&] { jpeg_start_decompress(&state); });
      end = ScanEndFinder::find(state, outline_.lossless(), bytes_, scratch_buffer());
      library_.close();
    }
    // Pillow reads a file in blocks, and none after the one that completes the last row.
    constexpr std::size_t block = 65536;
    if (outline_.bad_marker != 0 &&
        (!end || (outline_.bad_marker_end - 1) / block == (*end - 1) / block)) {
      fail<DataError>(
          "the JPEG is damaged: it has a bad marker (FF %02X) %s its pixel data (accept_truncated "
          "loads it)",
          outline_.bad_marker, end ? "after" : "in");
    }
    if (!end) fail_as_cut_short("JPEG");
  }

  // See detail::scale_down.
  int scale_down(Size least) {
    divisor_ = outline_.lossless() ? 1 : 8;
    while (divisor_ > 1 &&
           (outline_.width / divisor_ < least.width || outline_.height / divisor_ < least.height)) {
      divisor_ /= 2;
    }
    return divisor_;
  }

  Size size() const {
    return {(outline_.width + divisor_ - 1) / divisor_,
            (outline_.height + divisor_ - 1) / divisor_};
  }

  const char* damage() const {
    return outline_.complete ? library_.damage() : "it has no end marker";
  }

  // After `start`: whether libjpeg estimates coefficients that the file lacks. Releases before
  // 3.0.1 do that in another way than later ones.
  bool is_estimated() { return backend_ != Backend::baseline && lacks_any_of_first(10); }

  // Looks the image up in the index, which adds it if need be, and checks all of its stream.
  void consult_index() {
    if (!index_) return;
    if (backend_ == Backend::undecided) choose_backend(read_header());
    if (backend_ == Backend::baseline) try_baseline([&] { return baseline_->is_regular(); });
  }

  void start(Rect window) override {
    if (divisor_ > 1) backend_ = Backend::libjpeg;
    if (backend_ == Backend::baseline && !baseline_) backend_ = Backend::undecided;
    const bool has_header = backend_ != Backend::baseline;
    if (has_header) {
      const jpeg_decompress_struct& header = read_header();
      if (backend_ == Backend::undecided && (index_ || survey_pays(header, window))) {
        choose_backend(header);
      }
    }
    if (backend_ == Backend::baseline) try_baseline([&] { return baseline_->start(window); });
    if (backend_ == Backend::baseline) return;
    if (!has_header) read_header();
    start_libjpeg(window);
  }

  ImageView<const std::uint8_t> read(int count) override {
    if (backend_ == Backend::baseline) {
      const ImageView<const std::uint8_t> strip = baseline_->read(count);
      if (!strip.empty()) return strip;
      backend_ = Backend::libjpeg;
      read_header();
      start_libjpeg(baseline_->rest());
    }
    return read_libjpeg(count);
  }

  // BaselineDecoder holds tables and a copy of the coded data. A decoder that has served one window
  // gives those back, as libjpeg does. It keeps them once it is used again, or has an index.
  void finish() noexcept override {
    library_.close();
    if (baseline_ && !std::exchange(keeps_baseline_, true) && !index_) baseline_.reset();
  }

  bool uses_own_decoder() const { return backend_ == Backend::baseline; }
  std::size_t scratch_bytes() const { return baseline_ ? baseline_->scratch_bytes() : 0; }

  void drop_index() noexcept { index_.reset(); }
  void release_scratch() { baseline_.reset(); }

 private:
  // What decodes the open image. While that is undecided, libjpeg does.
  enum class Backend { undecided, libjpeg, baseline };

  // With no index, BaselineDecoder copies the coded data, builds its tables and skims down to the
  // window, and wins that time back in the Huffman decoding. libjpeg-turbo is the faster where
  // there is little of that, and against our plain C++.
  bool survey_pays(const jpeg_decompress_struct& header, Rect window) const {
    const std::uint64_t bytes = header.src->bytes_in_buffer;
    const std::uint64_t to_bottom = bytes * (window.y + window.height) / header.image_height;
    return outline_.scans == 1 && to_bottom >= std::max<std::uint64_t>(8'000, bytes / 8) &&
           jpeg::has_vector_kernels();
  }

  void choose_backend(const jpeg_decompress_struct& header) {
    seek::Store* const store = index_ ? &seek::StoreAccess::of(*index_) : nullptr;
    try_baseline([&] {
      if (store != nullptr && bytes_.size() < store->least_file_bytes) return false;
      if (!baseline_) baseline_ = std::make_unique<jpeg::BaselineDecoder>(scratch_buffer());
      return baseline_->open(header, bytes_) &&
             (store == nullptr || seek::look_up(*store, bytes_, *baseline_));
    });
  }

  // The image is BaselineDecoder's if `succeeds()`, and else libjpeg's.
  template <class Attempt>
  void try_baseline(const Attempt& succeeds) {
    backend_ = Backend::libjpeg;
    try {
      if (succeeds()) backend_ = Backend::baseline;
    } catch (const std::bad_alloc&) {
      baseline_.reset();  // libjpeg needs less
    }
  }

  jpeg_decompress_struct& read_header() {
    library_.open(bytes_, max_scans_);
    jpeg_decompress_struct& state = library_.state();
    if (static_cast<int>(state.image_width) != outline_.width ||
        static_cast<int>(state.image_height) != outline_.height ||
        state.num_components != outline_.components) {
      fail<DataError>("the JPEG is damaged: its header can be read in two ways");
    }
    return state;
  }

  // The header has just been read. Rows above the window and blocks beside it cost only their
  // Huffman decoding, and rows below it cost nothing.
  void start_libjpeg(Rect window) {
    jpeg_decompress_struct& state = library_.state();
    state.scale_denom = static_cast<unsigned>(divisor_);
    library_.call([&] { jpeg_start_decompress(&state); });

    width_ = window.width;
    left_ = window.x - crop_columns(window);
    stride_ = (std::size_t{state.output_width} * state.output_components + 63) / 64 * 64;
    skip_rows(window.y);
  }

  ImageView<const std::uint8_t> read_libjpeg(int count) {
    jpeg_decompress_struct& state = library_.state();
    // On x86 libjpeg-turbo writes an aligned row with stores that bypass the cache, and these
    // rows are read again at once. So none is aligned.
    constexpr std::size_t misalignment = 8;
    std::uint8_t* const strip = scratch(stride_ * count + misalignment) + misalignment;
    JSAMPROW rows[RowReader::max_strip];
    for (int y = 0; y < count; ++y) rows[y] = strip + y * stride_;

    const auto wanted = static_cast<JDIMENSION>(count);
    JDIMENSION done = 0;
    library_.call([&] {
      for (JDIMENSION got = 1; got > 0 && done < wanted; done += got) {
        got = jpeg_read_scanlines(&state, rows + done, wanted - done);
      }
    });
    if (done != wanted) fail<DataError>("the JPEG is damaged: it has too few rows");
    return {strip + static_cast<std::ptrdiff_t>(left_) * state.output_components,
            Size{width_, count}, state.output_components, static_cast<std::ptrdiff_t>(stride_)};
  }

  void check_features() const {
    if (outline_.bits != 8) fail<UnsupportedImage>("%d-bit JPEG is not supported", outline_.bits);
    if (outline_.height == 0) {
      fail<UnsupportedImage>("a JPEG whose height is given after its scan (DNL) is not supported");
    }
    if (outline_.hierarchical()) fail<UnsupportedImage>("hierarchical JPEG is not supported");
    if (outline_.lossless() && outline_.arithmetic()) {
      fail<UnsupportedImage>("lossless JPEG with arithmetic coding is not supported");
    }
    if (outline_.lossless() && LIBJPEG_TURBO_VERSION_NUMBER < 3000000) {
      fail<UnsupportedImage>("lossless JPEG needs libjpeg-turbo 3 or later");
    }
    if (outline_.components != 1 && outline_.components != 3 && outline_.components != 4) {
      fail<UnsupportedImage>("a JPEG of %d components is not supported", outline_.components);
    }
  }

  // libjpeg converts no colours in a lossless image, since that would lose something.
  void check_lossless_color() {
    library_.open(bytes_, max_scans_);
    const bool needs_conversion =
        library_.state().jpeg_color_space != library_.state().out_color_space;
    library_.close();
    if (needs_conversion) fail<UnsupportedImage>("lossless JPEG in YCbCr or YCCK is not supported");
  }

  // Of each block's coefficients, in zigzag order.
  bool lacks_any_of_first(int count) {
    const jpeg_decompress_struct& state = library_.state();
    for (int c = 0; state.coef_bits != nullptr && c < state.num_components; ++c) {
      const int* missing_bits = state.coef_bits[c];
      if (std::count(missing_bits, missing_bits + count, 0) != count) return true;
    }
    return false;
  }

  // Narrows the decode to about the window's columns, and returns the first that it will give.
  int crop_columns(Rect window) {
    jpeg_decompress_struct& state = library_.state();
    // Where coefficients are missing, libjpeg estimates them from the neighbouring blocks, and gets
    // that wrong in a crop.
    if (outline_.lossless() || lacks_any_of_first(DCTSIZE2)) return 0;
    // Some releases miscount the chroma columns of a scaled crop with sampling factors over 2.
    if (divisor_ > 1 && std::max(state.max_h_samp_factor, state.max_v_samp_factor) > 2) return 0;

    // Chroma is interpolated as if the crop's edges were the image's, which changes its first
    // and last column. A very narrow crop would switch to another interpolation altogether.
    constexpr int narrowest = 16;
    const int margin = state.max_h_samp_factor > 1 ? 1 : 0;
    const int width = static_cast<int>(state.output_width);
    const int right = std::min(std::max(window.x + window.width + margin, narrowest), width);
    const int left = std::max(std::min(window.x - margin, right - narrowest), 0);
    auto first = static_cast<JDIMENSION>(left);
    auto count = static_cast<JDIMENSION>(right - left);
    library_.call([&] { jpeg_crop_scanline(&state, &first, &count); });
    return static_cast<int>(first);
  }

  // This is the only skip, and nothing has been read: a skip after a read can give stale rows.
  void skip_rows(int count) {
    if (outline_.lossless()) {
      for (int y = 0; y < count; ++y) read_libjpeg(1);
    } else if (count > 0) {
      jpeg_decompress_struct& state = library_.state();
      library_.call([&] { jpeg_skip_scanlines(&state, static_cast<JDIMENSION>(count)); });
    }
  }

  Libjpeg library_;
  std::shared_ptr<SeekIndex> index_;
  std::unique_ptr<jpeg::BaselineDecoder> baseline_;
  bool keeps_baseline_ = false;
  Backend backend_ = Backend::libjpeg;
  Bytes bytes_;
  JpegOutline outline_;
  int max_scans_ = 0;
  int divisor_ = 1;
  // The window's place in the rows that libjpeg gives.
  int left_ = 0;
  int width_ = 0;
  std::size_t stride_ = 0;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
