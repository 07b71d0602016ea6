// Runs a planned sample. This is the state behind a Workspace.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/core/image.hpp"
#include "lanefeed/kernels/collate.hpp"
#include "lanefeed/kernels/crop.hpp"
#include "lanefeed/kernels/detail/resize_rows.hpp"
#include "lanefeed/kernels/flip.hpp"
#include "lanefeed/kernels/resize.hpp"
#include "lanefeed/pipeline/detail/planner.hpp"
#include "lanefeed/pipeline/detail/shortcut.hpp"
#include "lanefeed/pipeline/stage_seconds.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// Refuses a slot before any work is spent on it.
inline void check_slot(const Recipe& recipe, const Route& route, int channels,
                       const AnyTensorView& slot) {
  if (slot.size() != route.output) {
    fail<ArgumentError>("the pipeline makes %dx%d of this %dx%d image, but the slot is %dx%d",
                        route.output.width, route.output.height, route.source.width,
                        route.source.height, slot.size().width, slot.size().height);
  }
  if (slot.channels() != channels && !(channels == 1 && slot.channels() == 3)) {
    fail<ArgumentError>("the image has %d channels, but the slot has %d", channels,
                        slot.channels());
  }
  if (recipe.normalize && slot.dtype() == DType::uint8) {
    fail<ArgumentError>("the pipeline has a Normalize, but the slot is uint8: it needs floats");
  }
  if (recipe.pads_in_colour && slot.channels() == 1) {
    fail<ArgumentError>("a crop has a colour as its fill, but the output is grey");
  }
}

// Before each step, the pixels in hand are exactly that step's window of its input, but for a flip
// that is still owed. Work is put off for as long as possible: the decoder then feeds the first
// resize strip by strip, and the last flip is folded into the store.
class Runner final : private RowReader {
 public:
  // Closes the image however a run ends, since a workspace may outlive the pipeline and its index.
  class Closer {
   public:
    explicit Closer(Runner& runner) : decoder_(runner.decoder_) {}
    Closer(const Closer&) = delete;
    Closer& operator=(const Closer&) = delete;
    ~Closer() { close_image(decoder_); }

   private:
    Decoder& decoder_;
  };

  // Starts a run's clock.
  void start() {
    seconds_ = {};
    lap_start_ = Clock::now();
  }

  ImageInfo open(Bytes encoded, const DecodeOptions& options) {
    const ImageInfo info = decoder_.open(encoded, options);
    lap(seconds_.decode);
    return info;
  }

  // On the image that is open.
  void run(const Recipe& recipe, const Route& route, const AnyTensorView& slot) {
    begin(recipe, route, decoder_.info().channels, slot);
    undecoded_ = route.windows[0];
    finish(recipe, route, recipe.options.decode.scaled_jpeg ? take_shortcut(recipe, route) : 0,
           slot);
  }

  // On the route's source window.
  void run(const Recipe& recipe, const Route& route, ImageView<const std::uint8_t> window,
           const AnyTensorView& slot) {
    begin(recipe, route, window.channels(), slot);
    pixels_ = window;
    finish(recipe, route, 0, slot);
  }

  StageSeconds stage_seconds() const { return seconds_; }

  std::size_t capacity_bytes() const {
    return scratch_bytes(decoder_) + resize_scratch_.bytes() + images_[0].capacity_bytes() +
           images_[1].capacity_bytes();
  }

  void release() {
    release_scratch(decoder_);
    resize_scratch_ = {};
    for (Image& image : images_) image = {};
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Charges `stage` with the time since the last lap.
  void lap(double& stage) {
    const Clock::time_point now = Clock::now();
    stage += std::chrono::duration<double>(now - lap_start_).count();
    lap_start_ = now;
  }

  // The decoder's strips pass through here, to be timed.
  ImageView<const std::uint8_t> read(int count) override {
    lap(seconds_.resize);
    const ImageView<const std::uint8_t> strip = strips_->read(count);
    lap(seconds_.decode);
    return strip;
  }

  void begin(const Recipe& recipe, const Route& route, int channels, const AnyTensorView& slot) {
    check_slot(recipe, route, channels, slot);
    undecoded_.reset();
    owned_ = {};
    owed_ = Flip::none;
    channels_ = channels;
    next_image_ = 0;
  }

  void finish(const Recipe& recipe, const Route& route, std::size_t step,
              const AnyTensorView& slot) {
    for (; step < route.count; ++step) {
      const Operation& operation = recipe[step];
      const Draw& draw = route.draws[step];
      const Rect wanted = route.windows[step + 1];
      if (operation.needs_pixels()) {
        call(operation, draw, route.rng.stream(recipe.streams[step]), wanted, slot.channels());
      } else if (resizes(draw)) {
        settle_flip();
        resize_to(resize_geometry(draw, wanted), draw.interpolation, recipe.options.pillow);
      } else if (const Rect rect = traced_back(draw, wanted); !is_inside(rect, draw.input)) {
        pad(operation.border, draw.input, rect, route.windows[step], slot.channels());
      }
      owed_ = compose(owed_, draw.flip);
    }
    decode();
    lap(seconds_.resize);
    const CollateOptions options = {owed_, recipe.options.channel_order};
    if (recipe.normalize) {
      collate(pixels_, slot, *recipe.normalize, options);
    } else {
      collate(pixels_, slot, options);
    }
    lap(seconds_.collate);
  }

  // Returns the first step that is left to do.
  std::size_t take_shortcut(const Recipe& recipe, const Route& route) {
    const std::optional<Shortcut> shortcut = find_shortcut(recipe, route);
    const int divisor = shortcut ? scale_down(decoder_, shortcut->least_size(route.source)) : 1;
    if (divisor == 1) return 0;
    const ResizeGeometry geometry = shortcut->geometry(divisor);
    const Filter filter = route.draws[shortcut->step].interpolation;
    undecoded_ = shifted(resize_source_window(geometry, filter), shortcut->cover(divisor));
    resize_to(geometry, filter, recipe.options.pillow);
    owed_ = shortcut->flip;
    return shortcut->step + 1;
  }

  void resize_to(const ResizeGeometry& geometry, Filter filter, Pillow pillow) {
    const ImageView<std::uint8_t> result = spare_image(geometry.window.size());
    if (undecoded_) {
      lap(seconds_.resize);
      strips_ = &read_window(decoder_, *undecoded_);
      lap(seconds_.decode);
      resize(geometry, filter, pillow, *this, resize_scratch_, result);
    } else {
      ViewReader rows(pixels_);
      resize(geometry, filter, pillow, rows, resize_scratch_, result);
    }
    hold(result);
  }

  void pad(const Border& border, Size image, Rect rect, Rect window, int output_channels) {
    decode();
    if (channels_ != output_channels && !is_grey(border.fill)) widen(output_channels);
    settle_flip();
    const ImageView<std::uint8_t> result = spare_image(rect.size());
    copy_padded(border, image, rect, window, pixels_, result);
    hold(result);
  }

  void call(const Operation& operation, const Draw& draw, Rng rng, Rect wanted,
            int output_channels) {
    decode();
    if (channels_ != output_channels) widen(output_channels);
    if (operation.change) own();
    settle_flip();
    lap(seconds_.resize);
    ImageView<std::uint8_t> result = owned_;
    if (operation.change) {
      operation.change(result, rng);
    } else {
      result = spare_image(draw.output);
      operation.transform(pixels_, result, rng);
    }
    lap(seconds_.lambda);
    hold(crop(result, wanted));
  }

  // Brings the pixels into memory, if they are still in the decoder.
  void decode() {
    if (!undecoded_) return;
    const ImageView<std::uint8_t> result = spare_image(undecoded_->size());
    lap(seconds_.resize);
    decoder_.decode(*undecoded_, result);
    lap(seconds_.decode);
    hold(result);
  }

  // Copies the caller's pixels, so that they may be changed, and flips them on the way.
  void own() {
    if (!owned_.empty()) return;
    const ImageView<std::uint8_t> result = spare_image(pixels_.size());
    flip(pixels_, result, owed_);
    owed_ = Flip::none;
    hold(result);
  }

  // Rounding makes a resize differ from its mirror image, so a flip cannot be put off past one.
  void settle_flip() {
    if (owed_ == Flip::none) return;
    decode();
    own();
    if (owed_ != Flip::none) flip(owned_, owned_, owed_);
    owed_ = Flip::none;
  }

  // Grey stays one channel until a step could tell it from RGB.
  void widen(int channels) {
    channels_ = channels;
    const ImageView<std::uint8_t> result = spare_image(pixels_.size());
    collate(pixels_, result);
    hold(result);
  }

  // The two images take turns, so the result never overlaps the pixels in hand.
  ImageView<std::uint8_t> spare_image(Size size) {
    Image& image = images_[next_image_];
    next_image_ = 1 - next_image_;
    image.reshape(size, channels_);
    return image.view();
  }

  void hold(ImageView<std::uint8_t> pixels) {
    undecoded_.reset();
    pixels_ = owned_ = pixels;
  }

  Decoder decoder_;
  ResizeScratch resize_scratch_;
  Image images_[2];
  StageSeconds seconds_;
  Clock::time_point lap_start_;

  // The sample in hand: this window of the decoder's image, or else `pixels_`.
  std::optional<Rect> undecoded_;
  ImageView<const std::uint8_t> pixels_;
  ImageView<std::uint8_t> owned_;  // the same as `pixels_`, or empty while those are the caller's
  Flip owed_ = Flip::none;
  int channels_ = 0;
  int next_image_ = 0;
  RowReader* strips_ = nullptr;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
