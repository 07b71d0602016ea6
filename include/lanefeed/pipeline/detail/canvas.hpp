// The sample in hand, as ops see it, and the scratch memory behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/detail/mirroring.hpp"
#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/pipeline/detail/planner.hpp"
#include "lanefeed/pipeline/detail/slot_parts.hpp"
#include "lanefeed/pipeline/detail/stage_clock.hpp"
#include "lanefeed/pipeline/options.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline bool is_grey(const Fill& fill) {
  return fill.levels[0] == fill.levels[1] && fill.levels[1] == fill.levels[2];
}

// Before each op, the canvas stands for exactly that op's window of its input. It puts work off
// for as long as it can: decoding, so that the decoder feeds the first resize strip by strip; and
// a flip, a margin of one colour and Normalize, so that they fold into the store.
class Canvas final : private RowReader {
 public:
  using In = ImageView<const std::uint8_t>;
  using Out = ImageView<std::uint8_t>;

  Canvas(Decoder& decoder, StageClock& clock) : decoder_(decoder), clock_(clock) {}

  // Starts on `window` of the decoder's open image. A grey one stands for `channels` equal ones.
  void start(Rect window, int channels, const PipelineOptions& options, const AnyTensorView& slot) {
    start(In(), channels, options, slot);
    undecoded_ = window;
    held_channels_ = decoder_.info().channels;
  }

  // The same on the caller's pixels, which are never written.
  void start(In pixels, int channels, const PipelineOptions& options, const AnyTensorView& slot) {
    options_ = &options;
    slot_ = &slot;
    undecoded_.reset();
    pixels_ = pixels;
    writable_ = {};
    held_channels_ = pixels.channels();
    channels_ = channels;
    pending_flip_ = Flip::none;
    pending_margin_.reset();
    normalize_ = nullptr;
    next_image_ = 0;
  }

  // What can be put off.

  void flip(Flip direction) {
    pending_flip_ = compose(pending_flip_, direction);
    if (Margin* margin = pending_margin_ ? &*pending_margin_ : nullptr) {
      margin->inner = mirrored(margin->inner, margin->outer, direction);
    }
  }

  // Makes the image `inner` of one of size `outer`. If `inner` is empty, only the fill is left.
  void surround(Size outer, Rect inner, Fill fill) {
    settle_margin();
    pending_margin_ = Margin{outer, inner, fill};
  }

  // `normalize` must live until the store.
  void normalize(const Normalize& normalize) { normalize_ = &normalize; }

  // Reading and writing pixels.

  // With nothing put off.
  In pixels() {
    if (pending_flip_ == Flip::none) return mirrored_pixels();
    return writable_pixels();
  }

  Out writable_pixels() {
    const In in = mirrored_pixels();
    if (writable_.empty() || pending_flip_ != Flip::none) {
      const Out out = writable_.empty() ? blank(in.size()) : writable_;
      lanefeed::flip(in, out, pending_flip_);
      pending_flip_ = Flip::none;
      hold(out);
    }
    return writable_;
  }

  // For an op that a flip cannot change: the pixels, with any flip still put off.
  In mirrored_pixels() {
    decode();
    settle_margin();
    return pixels_;
  }

  // Where such an op may write: the same pixels, unless they are the caller's.
  Out overwritable() { return writable_.empty() ? blank(pixels_.size()) : writable_; }

  // A scratch image that does not overlap the pixels in hand, since two take turns.
  Out blank(Size size) { return blank(size, held_channels_); }
  Out blank(Size size, int channels) {
    Image& image = images_[next_image_];
    next_image_ = 1 - next_image_;
    image.reshape(size, channels);
    return image.view();
  }

  // Makes `result` the pixels in hand, or only `part` of it.
  void hold(Out result) {
    undecoded_.reset();
    pixels_ = writable_ = result;
    held_channels_ = result.channels();
  }
  void hold(Out result, Rect part) {
    hold(crop(result, mirrored(part, result.size(), pending_flip_)));
  }

  // The pixels in hand, which then outlast later starts, until the next `keep`.
  In keep() {
    if (undecoded_) {  // so that only one image grows to the size of a photo
      kept_.reshape(undecoded_->size(), held_channels_);
      decode_into(kept_.view());
    }
    const In in = pixels();
    for (Image& image : images_) {
      if (holds(image, in.data())) std::swap(kept_, image);
    }
    return in;
  }

  // Grey stays one channel until an op that could tell it from RGB calls this.
  void widen() {
    if (held_channels_ == channels_) return;
    const In in = mirrored_pixels();
    if (in.channels() == channels_) return;
    const Out out = blank(in.size(), channels_);
    collate(in, out);
    hold(out);
  }

  // Likewise a fourth channel that the slot lacks stays until such an op, or else until the store.
  void drop_unwanted_alpha() {
    if (held_channels_ == 4 && normalize_ == nullptr) widen();
  }

  // The channels that the image has as far as any op can tell.
  int channels() const { return channels_; }
  void set_channels(int channels) { channels_ = channels; }

  // Rounding makes a resize differ from its mirror image, so a flip cannot be put off past one.
  void resize(const ResizeGeometry& geometry, Filter filter) {
    if (!undecoded_ || pending_flip_ != Flip::none || pending_margin_) {
      ViewReader rows(pixels());
      return resize_from(rows, geometry, filter);
    }
    clock_.lap(&StageSeconds::resize);
    strips_ = &read_window(decoder_, *undecoded_);
    clock_.lap(&StageSeconds::decode);
    resize_from(*this, geometry, filter);
  }

  // Does it now, if it was put off.
  void decode() {
    if (undecoded_) decode_into(blank(undecoded_->size()));
  }

  // Writes the slot.
  void store() {
    decode();
    if (pending_margin_ && pending_margin_->pixels() < least_direct_margin) settle_margin();
    clock_.lap(&StageSeconds::resize);
    if (pending_margin_) {
      store_with_margin(*pending_margin_);
    } else {
      convert(pixels_, *slot_);
    }
    clock_.lap(&StageSeconds::collate);
  }

  // For the ops after the store: the part of the slot that was `rect` before the flips that
  // follow the op.
  AnyTensorView stored_part(Rect rect) const {
    return part_of(*slot_, mirrored(rect, slot_->size(), later_flip_));
  }
  void set_later_flip(Flip direction) { later_flip_ = direction; }

  Buffer<std::uint8_t>& kernel_scratch() { return kernel_scratch_; }
  ResizeScratch& resize_scratch() { return resize_scratch_; }
  StageClock& clock() { return clock_; }

  std::size_t capacity_bytes() const {
    return resize_scratch_.bytes() + kernel_scratch_.bytes() + images_[0].capacity_bytes() +
           images_[1].capacity_bytes() + kept_.capacity_bytes();
  }

  void release() {
    resize_scratch_ = {};
    kernel_scratch_.release();
    for (Image& image : images_) image = {};
    kept_ = {};
  }

 private:
  struct Margin {
    Size outer;
    Rect inner;
    Fill fill;

    std::uint64_t pixels() const { return pixels_in(outer) - pixels_in(inner.size()); }
  };

  // Below this many pixels, a margin is quicker to copy than its colour is to convert on its own.
  static constexpr std::uint64_t least_direct_margin = 4096;

  static bool holds(const Image& image, const std::uint8_t* pixel) {
    const auto address = [](const void* at) { return reinterpret_cast<std::uintptr_t>(at); };
    return address(pixel) - address(image.data()) < image.capacity_bytes();
  }

  // The decoder's strips pass through here, to be timed.
  In read(int count) override {
    clock_.lap(&StageSeconds::resize);
    const In strip = strips_->read(count);
    clock_.lap(&StageSeconds::decode);
    return strip;
  }

  void decode_into(Out out) {
    clock_.lap(&StageSeconds::resize);
    decoder_.decode(*undecoded_, out);
    clock_.lap(&StageSeconds::decode);
    hold(out);
  }

  void resize_from(RowReader& rows, const ResizeGeometry& geometry, Filter filter) {
    const Out out = blank(geometry.window.size());
    detail::resize(geometry, filter, options_->pillow, rows, resize_scratch_, out);
    hold(out);
  }

  void settle_margin() {
    if (!pending_margin_) return;
    decode();
    const Margin margin = *pending_margin_;
    const Out out = blank(margin.outer, is_grey(margin.fill) ? held_channels_ : channels_);
    fill_around(out, margin.inner, margin.fill.levels);
    if (margin.inner.width > 0) collate(pixels_, crop(out, margin.inner), {pending_flip_});
    pending_flip_ = Flip::none;
    pending_margin_.reset();
    hold(out);
  }

  void store_with_margin(const Margin& margin) {
    const AnyTensorView& slot = *slot_;
    alignas(float) std::uint8_t pixel[4 * sizeof(float)];
    convert({margin.fill.levels, {1, 1}, slot.channels()},
            {pixel, slot.dtype(), Layout::nhwc, {1, 1}, slot.channels()});
    fill_around(slot, margin.inner, pixel);
    if (margin.inner.width > 0) convert(pixels_, part_of(slot, margin.inner));
  }

  void convert(In in, const AnyTensorView& out) const {
    const CollateOptions options = {pending_flip_, options_->channel_order};
    if (normalize_ != nullptr) return collate(in, out, *normalize_, options);
    collate(in, out, options);
  }

  Decoder& decoder_;
  StageClock& clock_;
  ResizeScratch resize_scratch_;
  Buffer<std::uint8_t> kernel_scratch_;
  Image images_[2];
  Image kept_;

  const PipelineOptions* options_ = nullptr;
  const AnyTensorView* slot_ = nullptr;
  // The sample is this window of the decoder's image, or else `pixels_`; then flipped; then set in
  // the margin.
  std::optional<Rect> undecoded_;
  In pixels_;
  Out writable_;  // the same as `pixels_`, or empty while those are the caller's
  Flip pending_flip_ = Flip::none;
  std::optional<Margin> pending_margin_;
  const Normalize* normalize_ = nullptr;
  int held_channels_ = 0;
  int channels_ = 0;
  Flip later_flip_ = Flip::none;
  int next_image_ = 0;
  RowReader* strips_ = nullptr;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
