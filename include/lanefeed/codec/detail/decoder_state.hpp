// Everything behind a Decoder: picks the format, checks the limits, and turns the format's rows
// into upright ones of the colour asked for.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "lanefeed/codec/detail/arbiter.hpp"
#include "lanefeed/codec/detail/convert_color.hpp"
#include "lanefeed/codec/detail/custom_format.hpp"
#include "lanefeed/codec/detail/jpeg_decoder.hpp"
#include "lanefeed/codec/detail/library_memory.hpp"
#include "lanefeed/codec/detail/optional_formats.hpp"
#include "lanefeed/codec/detail/orientation.hpp"
#include "lanefeed/codec/detail/sniff.hpp"
#include "lanefeed/codec/image_info.hpp"
#include "lanefeed/core/detail/row_reader.hpp"
#include "lanefeed/core/image.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class DecoderState final : private RowReader {
 public:
  DecoderState() = default;
  DecoderState(const DecoderState&) = delete;
  DecoderState& operator=(const DecoderState&) = delete;
  ~DecoderState() { release_scratch(); }

  ImageInfo open(Bytes bytes, const DecodeOptions& options) {
    close();
    if (options.color != Color::gray && options.color != Color::rgb &&
        options.color != Color::index) {
      fail<ArgumentError>("%d is not a Color", static_cast<int>(options.color));
    }
    if (bytes.size() > options.max_file_bytes) {
      fail<DataError>("the file has %zu bytes, over the limit of %" PRIu64 " (max_file_bytes)",
                      bytes.size(), options.max_file_bytes);
    }
    const Sniffed sniffed = sniff(bytes);
    const char* name = sniffed.content == Content::not_an_image ? "custom" : sniffed.name;
    bytes_ = bytes;
    if (options.color != Color::index) arbiter_ = find_arbiter(options);
    const Opened opened = open_checked(sniffed, options);
    library_memory_.note_image(opened.image.library_bytes);
    if (options.color == Color::index && !opened.format->switch_to_ids()) {
      fail<DataError>("the image is %s, but ids are read only from a palette or grey PNG", name);
    }

    orientation_ =
        Orientation(options.exif_orientation ? orientation_of(opened.image.metadata) : 1);
    const Size stored{static_cast<int>(opened.image.width), static_cast<int>(opened.image.height)};
    info_ = {orientation_.turn(stored), channels_of(options.color), name};
    may_scale_ = options.scaled_jpeg && opened.format == &jpeg_;
    format_ = opened.format;
    return info_;
  }

  const ImageInfo& info() const {
    if (format_ == nullptr) fail<ArgumentError>("the decoder has no image open");
    return info_;
  }

  int scale_down(Size least) {
    info();
    if (!may_scale_) return 1;
    const int divisor = jpeg_.scale_down(orientation_.turn(least));
    info_.size = orientation_.turn(jpeg_.size());
    return divisor;
  }

  void decode(Rect window, ImageView<std::uint8_t> destination) {
    check_inside(window, info().size, "the window");
    if (destination.size() != window.size() || destination.channels() != info_.channels) {
      fail<ArgumentError>("the destination is %dx%dx%d, but the pixels to decode are %dx%dx%d",
                          destination.width(), destination.height(), destination.channels(),
                          window.width, window.height, info_.channels);
    }
    start(orientation_.stored_window(window, orientation_.turn(info_.size)));
    for (int top = 0; rows_left_ > 0;) {
      const ImageView<const std::uint8_t> strip = read(std::min(rows_left_, copied_strip));
      if (orientation_.upright()) {
        const std::size_t bytes = static_cast<std::size_t>(window.width) * info_.channels;
        for (int y = 0; y < strip.height(); ++y) {
          std::memcpy(destination.row(top + y), strip.row(y), bytes);
        }
      } else {
        orientation_.place(strip, top, destination);
      }
      top += strip.height();
    }
  }

  RowReader& read_window(Rect window) {
    check_inside(window, info().size, "the window");
    if (orientation_.upright()) {
      start(window);
      return *this;
    }
    // The first row of a turned window may need the last one stored.
    turned_.reshape(window.size(), info_.channels);
    decode(window, turned_);
    return turned_reader_.emplace(turned_);
  }

  const char* damage() const { return format_ == &jpeg_ ? jpeg_.damage() : ""; }

  bool consult_index() {
    if (format_ == &jpeg_) jpeg_.consult_index();
    return uses_own_decoder();
  }

  bool uses_own_decoder() const { return format_ == &jpeg_ && jpeg_.uses_own_decoder(); }

  std::size_t scratch_bytes() const {
    return jpeg_.scratch_bytes() + stored_rows_.bytes() + converted_.capacity_bytes() +
           turned_.capacity_bytes();
  }

  // Lets go of the image, and of all that came from its options.
  void close() noexcept {
    if (format_ != nullptr) format_->finish();
    format_ = nullptr;
    rows_left_ = 0;
    jpeg_.drop_index();
    custom_.drop_decoder();
    arbiter_.reset();
  }

  void release_scratch() {
    close();
    const std::size_t held = scratch_bytes();
    jpeg_.release_scratch();
    stored_rows_.release();
    converted_ = Image();
    turned_ = Image();
    library_memory_.give_back(held);
  }

 private:
  struct Opened {
    FormatDecoder* format;
    StoredImage image;
  };

  static constexpr int copied_strip = 16;

  Opened open_checked(Sniffed sniffed, const DecodeOptions& options) {
    try {
      const Opened opened = open_format(sniffed, bytes_, options);
      check_size(opened.image, options);
      if (opened.image.lacks_end && (arbiter_ || !options.accept_truncated)) {
        opened.format->check_whole();
      }
      return opened;
    } catch (const DataError& refusal) {
      const bool is_built_in =
          sniffed.content != Content::other_image && sniffed.content != Content::not_an_image;
      if (!arbiter_ || !is_built_in) throw;
      const Opened opened{&custom_, custom_.appeal(bytes_, arbiter_, refusal)};
      check_size(opened.image, options);
      return opened;
    }
  }

  Opened open_format(Sniffed sniffed, Bytes bytes, const DecodeOptions& options) {
    try {
      if (sniffed.content == Content::jpeg) return {&jpeg_, jpeg_.open(bytes, options)};
      if (sniffed.content == Content::png && png_) return {&png_->decoder(), png_->open(bytes)};
      if (sniffed.content == Content::webp && webp_) return {&webp_->decoder(), webp_->open(bytes)};
    } catch (const UnsupportedImage&) {
      if (const auto image = custom_.open(bytes, options)) return {&custom_, *image};
      throw;
    }
    if (bytes.empty()) fail<DataError>("the file is empty");
    if (const auto image = custom_.open(bytes, options)) return {&custom_, *image};
    if (sniffed.content == Content::not_an_image) {
      fail<DataError>("the file is not an image: it is %s", sniffed.name);
    }
    if (sniffed.content == Content::other_image) {
      fail<DataError>("the image is %s, which needs a custom decoder", sniffed.name);
    }
    fail<DataError>("the image is %s, and this program was built without %s", sniffed.name,
                    sniffed.content == Content::png ? "libpng (LANEFEED_WITH_PNG)"
                                                    : "libwebp (LANEFEED_WITH_WEBP)");
  }

  static void check_size(const StoredImage& image, const DecodeOptions& options) {
    const std::uint64_t pixels = std::uint64_t{image.width} * image.height;
    if (pixels > options.max_pixels) {
      fail<DataError>("the image has %" PRIu32 "x%" PRIu32 " pixels, over the limit of %" PRIu64
                      " (max_pixels)",
                      image.width, image.height, options.max_pixels);
    }
    if (pixels == 0 || std::max(image.width, image.height) > std::uint32_t{max_side}) {
      fail<DataError>("the image has %" PRIu32 "x%" PRIu32
                      " pixels: each side must be from 1 to %d",
                      image.width, image.height, max_side);
    }
  }

  void start(Rect stored_window) {
    rows_left_ = 0;
    unread_ = stored_window;
    try {
      format_->start(stored_window);
      if (arbiter_ && format_ == &jpeg_ && jpeg_.is_estimated()) {
        fail<DataError>("the progressive JPEG lacks some of its scans");
      }
    } catch (const DataError& refusal) {
      if (!hand_to_arbiter(refusal)) throw;
    }
    rows_left_ = stored_window.height;
  }

  ImageView<const std::uint8_t> read_stored(int count) {
    try {
      return format_->read(count);
    } catch (const DataError& refusal) {
      if (!hand_to_arbiter(refusal)) throw;
      return format_->read(count);
    }
  }

  // Has the arbiter give the unread rows. False if there is none, or its image has another shape.
  bool hand_to_arbiter(const DataError& refusal) {
    if (!arbiter_ || format_ == &custom_ || !orientation_.upright()) return false;
    const StoredImage image = custom_.appeal(bytes_, arbiter_, refusal);
    if (Size{static_cast<int>(image.width), static_cast<int>(image.height)} != info_.size) {
      return false;
    }
    std::exchange(format_, &custom_)->finish();
    library_memory_.note_image(image.library_bytes);
    format_->start(unread_);
    return true;
  }

  ImageView<const std::uint8_t> read(int count) override {
    if (count < 1 || count > std::min(rows_left_, max_strip)) {
      fail<ArgumentError>("cannot read a strip of %d rows with %d left", count, rows_left_);
    }
    // After an error the format's library cannot go on, so no rows are left.
    const int rows_after = rows_left_ - count;
    rows_left_ = 0;
    const ImageView<const std::uint8_t> stored = read_stored(count);
    unread_.y += count;
    unread_.height -= count;
    rows_left_ = rows_after;
    if (rows_left_ == 0) {
      format_->finish();
      library_memory_.note_window();
    }

    if (stored.channels() == info_.channels) return stored;
    converted_.reshape(stored.size(), info_.channels);
    convert_color(stored, converted_);
    return converted_;
  }

  Buffer<std::uint8_t> stored_rows_;
  JpegDecoder jpeg_{stored_rows_};
  std::unique_ptr<OptionalFormat> png_ = make_png_format(stored_rows_);
  std::unique_ptr<OptionalFormat> webp_ = make_webp_format(stored_rows_);
  CustomFormat custom_{stored_rows_};

  // One of the above while an image is open.
  FormatDecoder* format_ = nullptr;
  Bytes bytes_;
  std::shared_ptr<const CustomDecoder> arbiter_;
  ImageInfo info_;
  Orientation orientation_;
  bool may_scale_ = false;
  // The rest of the stored window, and how much of it can be read.
  Rect unread_;
  int rows_left_ = 0;
  Image converted_;
  Image turned_;
  std::optional<ViewReader> turned_reader_;
  LibraryMemory library_memory_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
