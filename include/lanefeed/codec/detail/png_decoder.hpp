// A window of a PNG, through libpng.
//
// As in Pillow, samples are taken as they are: no gamma, no colour profile, alpha dropped, and
// the high byte of 16 bits. Rows stream, except that an interlaced image needs the window's rows
// in memory together. Also as in Pillow, what follows the last row is never looked at.
#pragma once

#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>

#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/codec/detail/png_chunks.hpp"
#include "lanefeed/codec/detail/png_ids.hpp"
#include "lanefeed/codec/detail/png_stream.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class PngDecoder final : public FormatDecoder {
 public:
  using FormatDecoder::FormatDecoder;
  ~PngDecoder() { finish(); }

  StoredImage open(Bytes bytes) {
    ids_ = false;
    last_byte_ = PngStream::LastByte::with_the_rest;
    outline_ = walk_png(bytes);
    return outline_.image;
  }

  // Padding after a cut may inflate to all of the missing rows. So the last row must also come from
  // a chunk with the right checksum, or the data must stop right after it, as an encoder's does.
  void check_whole() override {
    // Then data that runs out just after the last row can be told from data that goes on. Each
    // decode reads it in the same way, so as to get as far.
    last_byte_ = PngStream::LastByte::alone;
    start_library(Purpose::check);
    for (std::size_t rows = std::size_t{outline_.image.height} * passes_; rows > 0; --rows) {
      if (!read_row(nullptr)) break;
    }
    const bool whole = has_read_all_rows() && !has_doubtful_end_;
    finish();
    if (!whole) fail_as_cut_short("PNG");
  }

  bool switch_to_ids() override {
    check_png_has_ids(outline_.color_type());
    ids_ = true;
    return true;
  }

  void start(Rect window) override {
    start_library(Purpose::decode);
    window_ = window;
    if (passes_ > 1) {
      read_interlaced();
    } else {
      for (int y = 0; y < window.y && read_row(nullptr); ++y) {
      }
    }
  }

  ImageView<const std::uint8_t> read(int count) override {
    std::uint8_t* strip = held_rows_;
    if (passes_ > 1) {
      held_rows_ += stride_ * count;
    } else {
      strip = scratch(stride_ * count);
      for (int y = 0; y < count; ++y) {
        if (!read_row(strip + y * stride_)) fill_missing(strip + y * stride_, stride_);
      }
    }
    if (wide_ids_) {
      for (int y = 0; y < count; ++y) narrow_ids(strip + y * stride_, window_.x, window_.width);
    }
    return {strip + static_cast<std::ptrdiff_t>(window_.x) * channels_, Size{window_.width, count},
            channels_, static_cast<std::ptrdiff_t>(stride_)};
  }

  void finish() noexcept override { png_destroy_read_struct(&png_, &info_, nullptr); }

 private:
  enum class Purpose { decode, check };

  // Every call into libpng that can fail goes through here. An error jumps out of `calls`, which
  // therefore must hold nothing with a destructor. False after an error.
  template <class Calls>
  [[gnu::noinline]] bool call(const Calls& calls) {
    if (setjmp(jump_) != 0) return false;  // NOLINT(cert-err52-cpp): libpng's way out
    calls();
    return true;
  }

  [[noreturn]] void fail_as_damaged() const { fail<DataError>("the PNG is damaged: %s", message_); }

  void start_library(Purpose purpose) {
    finish();
    if (!outline_.first_pixels.exists()) fail<DataError>("the PNG is cut short inside its header");
    purpose_ = purpose;
    stream_.start(outline_, last_byte_);
    passes_ = 0;
    stopped_ = false;
    has_doubtful_end_ = false;
    pieces_for_rows_.reset();
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
    if (png_ != nullptr) info_ = png_create_info_struct(png_);
    if (info_ == nullptr) fail<DataError>("libpng could not start");
    if (!call([&] { read_header(); })) fail_as_damaged();
  }

  void read_header() {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, max_side, max_side);
    // Pillow ignores the pixel chunks' checksums. zlib's own still applies.
    png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    // Some encoders state a smaller window than they use.
    png_set_option(png_, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    png_read_info(png_, info_);

    png_colorp palette = nullptr;
    int colors = 0;
    missing_color_ = {};
    if (!ids_ && png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE &&
        png_get_PLTE(png_, info_, &palette, &colors) != 0 && colors > 0) {
      missing_color_ = palette[0];
    }
    wide_ids_ = ids_ && png_get_bit_depth(png_, info_) == 16;
    if (ids_) {
      png_set_packing(png_);
      png_set_check_for_invalid_index(png_, 0);  // an id needs no colour in the palette
    } else {
      png_set_expand(png_);
      png_set_strip_16(png_);
    }
    png_set_strip_alpha(png_);
    passes_ = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    channels_ = png_get_channels(png_, info_);
    stride_ = png_get_rowbytes(png_, info_);
  }

  // A null `row` discards it. False where a file that lacks its end has no more rows.
  bool read_row(std::uint8_t* row) {
    if (stopped_) return false;
    if (call([&] { png_read_row(png_, row, nullptr); }) || has_read_all_rows()) return true;
    if (!outline_.image.lacks_end) fail_as_damaged();
    stopped_ = true;
    return false;
  }

  // libpng has handed the last row over by the time that it counts it.
  bool has_read_all_rows() const {
    if (passes_ == 1) return png_get_current_row_number(png_) >= outline_.image.height;
    return passes_ > 1 && png_get_current_pass_number(png_) >= passes_;
  }

  void read_interlaced() {
    held_rows_ = scratch(stride_ * window_.height);
    if (outline_.image.lacks_end) fill_missing(held_rows_, stride_ * window_.height);
    const int bottom = window_.y + window_.height;
    for (int pass = 0; pass < passes_; ++pass) {
      const int rows = pass + 1 < passes_ ? static_cast<int>(outline_.image.height) : bottom;
      for (int y = 0; y < rows; ++y) {
        const bool wanted = y >= window_.y && y < bottom;
        if (!read_row(wanted ? held_rows_ + (y - window_.y) * stride_ : nullptr)) return;
      }
    }
  }

  // What a cut-short file lacks is zero: black, or the palette's first colour.
  void fill_missing(std::uint8_t* pixels, std::size_t bytes) const {
    const std::uint8_t color[] = {missing_color_.red, missing_color_.green, missing_color_.blue};
    for (std::size_t i = 0; i < bytes; ++i) pixels[i] = color[i % 3];
  }

  // After the last row libpng inflates whatever is left, which may be gigabytes. Only a check needs
  // to know of that, and only whether it ends at once.
  bool looks_past_last_row() {
    if (purpose_ == Purpose::decode) return false;
    if (!pieces_for_rows_) {
      pieces_for_rows_ = stream_.pieces();
      if (stream_.chunk().has_right_checksum()) {
        has_doubtful_end_ = false;
        return false;
      }
    }
    if (stream_.pieces() > *pieces_for_rows_ + 2) has_doubtful_end_ = true;
    return !has_doubtful_end_;
  }

  static void on_read(png_structp png, png_bytep destination, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (self.has_read_all_rows() && !self.looks_past_last_row())
      png_error(png, "no more is needed");
    if (self.stream_.read(destination, count)) return;
    self.has_doubtful_end_ = self.stream_.pieces() != self.pieces_for_rows_;
    png_error(png, "its pixel data ends early");
  }

  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    std::snprintf(self.message_, sizeof self.message_, "%s", message);
    std::longjmp(self.jump_, 1);  // NOLINT(cert-err52-cpp)
  }

  // Past the last row, libpng only warns of zlib's errors. Its two warnings of a surplus come once
  // zlib has found its own checksum right.
  static void on_warning(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    if (self.has_read_all_rows() && std::strstr(message, "Too much image data") == nullptr &&
        std::strstr(message, "Extra compressed data") == nullptr) {
      self.has_doubtful_end_ = true;
    }
  }

  PngOutline outline_;
  bool ids_ = false;
  bool wide_ids_ = false;

  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::jmp_buf jump_{};
  char message_[256] = {};
  PngStream stream_;
  PngStream::LastByte last_byte_ = PngStream::LastByte::with_the_rest;
  Purpose purpose_ = Purpose::decode;
  bool stopped_ = false;
  // These two are for a check.
  bool has_doubtful_end_ = false;
  std::optional<std::size_t> pieces_for_rows_;

  Rect window_;
  // 0 until the header has been read.
  int passes_ = 0;
  int channels_ = 0;
  std::size_t stride_ = 0;
  png_color missing_color_{};
  std::uint8_t* held_rows_ = nullptr;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
