// A window of a PNG, through libpng.
//
// As in Pillow, samples are taken as they are: no gamma, no colour profile, alpha dropped, and
// the high byte of 16 bits. Rows stream, except that an interlaced image needs the window's rows
// in memory together.
#pragma once

#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "lanefeed/codec/detail/format_decoder.hpp"
#include "lanefeed/codec/detail/png_chunks.hpp"
#include "lanefeed/codec/detail/png_ids.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class PngDecoder final : public FormatDecoder {
 public:
  using FormatDecoder::FormatDecoder;
  ~PngDecoder() { finish(); }

  StoredImage open(Bytes bytes) {
    bytes_ = bytes;
    ids_ = false;
    outline_ = walk_png(bytes);
    return outline_.image;
  }

  bool switch_to_ids() override {
    check_png_has_ids(bytes_);
    ids_ = true;
    return true;
  }

  void start(Rect window) override {
    finish();
    window_ = window;
    position_ = 0;
    row_allowance_ = SIZE_MAX;
    ran_out_ = false;
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
    if (png_ != nullptr) info_ = png_create_info_struct(png_);
    if (info_ == nullptr) fail<DataError>("libpng could not start");
    if (!call([&] { read_header(); })) fail<DataError>("the PNG is cut short inside its header");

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
  // Every call into libpng that can fail goes through here. An error jumps out of `calls`, which
  // therefore must hold nothing with a destructor. False if a cut-short file has run out.
  template <class Calls>
  [[gnu::noinline]] bool call(const Calls& calls) {
    if (setjmp(jump_) != 0) {  // NOLINT(cert-err52-cpp): libpng's way out
      if (ran_out_) return false;
      fail<DataError>("the PNG is damaged: %s", message_);
    }
    calls();
    return true;
  }

  void read_header() {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, max_side, max_side);
    // Text and profiles are passed over, so they are neither stored nor inflated at any size.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_chunk_malloc_max(png_, 0);
    png_read_info(png_, info_);
    // Pillow ignores the pixel chunks' checksums. zlib's own still applies.
    png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    stored_row_bytes_ = png_get_rowbytes(png_, info_);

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

  // A null `row` discards it.
  bool read_row(std::uint8_t* row) {
    // After the last row libpng inflates whatever is left, which may be gigabytes. No real row
    // needs this much input.
    row_allowance_ = stored_row_bytes_ + stored_row_bytes_ / 4 + 65536;
    return !ran_out_ && call([&] { png_read_row(png_, row, nullptr); });
  }

  void read_interlaced() {
    held_rows_ = scratch(stride_ * window_.height);
    if (outline_.image.truncated) fill_missing(held_rows_, stride_ * window_.height);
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

  static void on_read(png_structp png, png_bytep destination, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    const std::size_t left = self.bytes_.size() - self.position_;
    if (count > left) {
      self.ran_out_ = self.outline_.image.truncated;
      png_error(png, "a chunk runs past the end of the file");
    }
    if ((png_get_io_state(png) & PNG_IO_CHUNK_DATA) != 0) {
      if (count > self.row_allowance_) png_error(png, "it inflates to far more than its size");
      self.row_allowance_ -= count;
    }
    std::copy_n(self.bytes_.data() + self.position_, count, destination);
    // libpng reads a chunk in whole pieces, and would lose the last one of a chunk that is cut.
    // So that chunk's header is given the length that is there.
    if (self.position_ == self.outline_.cut_chunk && self.position_ != 0 && count == 8) {
      png_save_uint_32(destination, static_cast<png_uint_32>(left - count));
    }
    self.position_ += count;
  }

  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    std::snprintf(self.message_, sizeof self.message_, "%s", message);
    std::longjmp(self.jump_, 1);  // NOLINT(cert-err52-cpp)
  }

  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  Bytes bytes_;
  PngOutline outline_;
  bool ids_ = false;
  bool wide_ids_ = false;

  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::jmp_buf jump_{};
  char message_[256] = {};
  std::size_t position_ = 0;
  std::size_t row_allowance_ = 0;
  bool ran_out_ = false;

  Rect window_;
  int passes_ = 1;
  int channels_ = 0;
  std::size_t stored_row_bytes_ = 0;
  std::size_t stride_ = 0;
  png_color missing_color_{};
  std::uint8_t* held_rows_ = nullptr;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
