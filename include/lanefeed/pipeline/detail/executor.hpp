// Runs a planned list of ops, whoever drew it. This is the state behind a Workspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"
#include "lanefeed/pipeline/detail/scaled_jpeg.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline void check_source(const OpList& ops, Size image) {
  const Size planned = ops.source_size();
  if (image != planned) {
    fail<ArgumentError>("the plan is for a %dx%d image, but this one is %dx%d", planned.width,
                        planned.height, image.width, image.height);
  }
}

// Refuses a slot before any work is spent on it. The result has `channels`.
inline void check_slot(const OpList& ops, int channels, const AnyTensorView& slot) {
  const Size source = ops.source_size();
  const Size output = ops.output_size();
  if (slot.size() != output) {
    fail<ArgumentError>("the pipeline makes %dx%d of this %dx%d image, but the slot is %dx%d",
                        output.width, output.height, source.width, source.height, slot.size().width,
                        slot.size().height);
  }
  if (slot.channels() != channels && !(channels == 1 && slot.channels() == 3)) {
    fail<ArgumentError>("the image has %d channels, but the slot has %d", channels,
                        slot.channels());
  }
  if (ops.normalizes() && slot.dtype() == DType::uint8) {
    fail<ArgumentError>("the pipeline has a Normalize, but the slot is uint8: it needs floats");
  }
}

class Executor {
 public:
  // Closes the image however a run ends, since a workspace may outlive the pipeline and its index.
  class OpenImage {
   public:
    OpenImage(Executor& executor, Bytes encoded, const DecodeOptions& options)
        : closer_{executor.decoder_}, info_(executor.decoder_.open(encoded, options)) {
      executor.clock_.lap(&StageSeconds::decode);
    }

    Size size() const { return info_.size; }
    int channels() const { return info_.channels; }

   private:
    struct CloseOnExit {
      Decoder& decoder;
      ~CloseOnExit() { close_image(decoder); }
    };

    CloseOnExit closer_;
    ImageInfo info_;
  };

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  // On the image that is open. A grey one stands for `channels` equal ones. The caller has checked
  // the slot.
  void run(const OpList& ops, const OpenImage& /*image*/, int channels,
           const PipelineOptions& options, const AnyTensorView& slot) {
    const std::optional<ScaledResize> scaled =
        options.decode.scaled_jpeg ? find_scaled_resize(ops) : std::nullopt;
    const int divisor = scaled ? scale_down(decoder_, scaled->least_size(ops.source_size())) : 1;
    if (divisor == 1) {
      canvas_.start(ops.source_window(), channels, options, slot);
      return finish(ops, 0);
    }
    const ResizeGeometry geometry = scaled->geometry(divisor);
    canvas_.start(shifted(resize_source_window(geometry, scaled->filter), scaled->cover(divisor)),
                  channels, options, slot);
    canvas_.resize(geometry, scaled->filter);
    canvas_.flip(scaled->flip);
    finish(ops, scaled->last + 1);
  }

  // The same on the list's source window.
  void run(const OpList& ops, ImageView<const std::uint8_t> window, int channels,
           const PipelineOptions& options, const AnyTensorView& slot) {
    canvas_.start(window, channels, options, slot);
    finish(ops, 0);
  }

  StageClock& clock() { return clock_; }
  const StageClock& clock() const { return clock_; }

  std::size_t capacity_bytes() const { return scratch_bytes(decoder_) + canvas_.capacity_bytes(); }

  void release() {
    release_scratch(decoder_);
    canvas_.release();
  }

 private:
  // The ops after Normalize work on the slot, so its flips go first, to be folded into the store.
  // Those ops get the mirror image of their place instead.
  void finish(const OpList& ops, std::size_t next) {
    bool on_floats = false;
    for (; next < ops.size() && !on_floats; ++next) {
      apply(ops[next]);
      on_floats = ops[next].role == OpRole::normalize;
    }
    Flip later = Flip::none;
    for (std::size_t i = next; i < ops.size(); ++i) {
      if (ops[i].role == OpRole::flip) later = compose(later, ops[i].as<FlipOp>().direction);
    }
    canvas_.flip(later);
    canvas_.store();
    for (; next < ops.size(); ++next) {
      if (ops[next].role == OpRole::flip) {
        later = compose(later, ops[next].as<FlipOp>().direction);
      } else {
        canvas_.set_later_flip(later);
        apply(ops[next]);
      }
    }
  }

  void apply(const Op& op) {
    const bool augments = op.role == OpRole::warp || op.role == OpRole::recolor;
    if (augments) clock_.lap(&StageSeconds::resize);
    op.apply(canvas_);
    if (augments) clock_.lap_augment(op.step);
  }

  Decoder decoder_;
  StageClock clock_;
  Canvas canvas_{decoder_, clock_};
};

}  // namespace detail
LANEFEED_END_NAMESPACE
