// Runs a planned list of ops, whoever drew it. This is the state behind a Workspace.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"
#include "lanefeed/pipeline/detail/scaled_jpeg.hpp"
#include "lanefeed/pipeline/detail/slot_gate.hpp"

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
  if (slot.channels() != channels && slot.channels() != 3) {
    fail<ArgumentError>("the image has %d channels, but the slot has %d", channels,
                        slot.channels());
  }
  if (ops.normalizes() && slot.dtype() == DType::uint8) {
    fail<ArgumentError>("the pipeline has a Normalize, but the slot is uint8: it needs floats");
  }
}

// One of a sample's outputs, planned and checked.
struct PlannedView {
  PlannedView(Size source, const AnyTensorView& its_slot) : ops(source), slot(its_slot) {}

  OpList ops;
  AnyTensorView slot;
  int channels = 0;  // that the first op sees
};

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
    finish(ops, start_decoding(ops, ops.size(), ops.source_window(), channels, options, slot));
  }

  // The same on the list's source window.
  void run(const OpList& ops, ImageView<const std::uint8_t> window, int channels,
           const PipelineOptions& options, const AnyTensorView& slot) {
    canvas_.start(window, channels, options, slot);
    finish(ops, 0);
  }

  // An empty list with room for `count`, for the two functions below.
  std::vector<PlannedView>& blank_views(std::size_t count) {
    views_.clear();
    views_.reserve(count);
    return views_;
  }

  // Decodes what all the views need, and runs their first `shared` ops, which are the same, once.
  void run(Span<PlannedView> views, std::size_t shared, const OpenImage& image,
           const PipelineOptions& options) {
    PlannedView& first = views[0];
    if (views.size() == 1) return run(first.ops, image, first.channels, options, first.slot);
    if (options.decode.scaled_jpeg && run_scaled(views, shared, options)) return;
    const Rect common = common_window(views, shared);
    const Rect source = plan_windows(first.ops, shared, common, options.decode.max_pixels);
    const std::size_t next =
        start_decoding(first.ops, shared, source, first.channels, options, first.slot);
    finish_views(views, next, shared, common, options);
  }

  // The same on all the pixels of an image.
  void run(Span<PlannedView> views, std::size_t shared, ImageView<const std::uint8_t> image,
           const PipelineOptions& options) {
    PlannedView& first = views[0];
    if (views.size() == 1) {
      const Rect window = first.ops.source_window();
      return run(first.ops, crop(image, window), first.channels, options, first.slot);
    }
    const Rect common = common_window(views, shared);
    const Rect source = plan_windows(first.ops, shared, common, options.decode.max_pixels);
    canvas_.start(crop(image, source), first.channels, options, first.slot);
    finish_views(views, 0, shared, common, options);
  }

  // From now on, every write of a slot passes through it.
  void set_gate(SlotGate& gate) { gate_ = &gate; }

  StageClock& clock() { return clock_; }
  const StageClock& clock() const { return clock_; }

  std::size_t capacity_bytes() const {
    return scratch_bytes(decoder_) + canvas_.capacity_bytes() +
           views_.capacity() * sizeof(PlannedView);
  }

  void release() {
    release_scratch(decoder_);
    canvas_.release();
    views_ = std::vector<PlannedView>();
  }

 private:
  // Starts on `window` of the open image. A scaled JPEG also does some of the first `count` ops at
  // once: returns how many.
  std::size_t start_decoding(const OpList& ops, std::size_t count, Rect window, int channels,
                             const PipelineOptions& options, const AnyTensorView& slot) {
    const std::optional<ScaledResize> scaled =
        options.decode.scaled_jpeg ? find_scaled_resize(ops) : std::nullopt;
    if (scaled && scaled->last < count) {
      const int divisor = scale_down(decoder_, scaled->least_size(ops.source_size()));
      if (divisor > 1) {
        canvas_.start(scaled->source_window(divisor), channels, options, slot);
        return resize_scaled(*scaled, divisor);
      }
    }
    canvas_.start(window, channels, options, slot);
    return 0;
  }

  std::size_t resize_scaled(const ScaledResize& scaled, int divisor) {
    canvas_.resize(scaled.geometry(divisor), scaled.filter);
    canvas_.flip(scaled.flip);
    return scaled.last + 1;
  }

  static Rect common_window(Span<PlannedView> views, std::size_t shared) {
    Rect window = views[0].ops.window_after(shared);
    for (const PlannedView& view : views) window = enclosing(window, view.ops.window_after(shared));
    return window;
  }

  // The canvas has done the shared ops before `next`. They end with `common` of their result.
  void finish_views(Span<PlannedView> views, std::size_t next, std::size_t shared, Rect common,
                    const PipelineOptions& options) {
    for (; next < shared; ++next) apply(views[0].ops[next]);
    const Canvas::In pixels = canvas_.keep();
    const int channels = canvas_.channels();
    for (const PlannedView& view : views) {
      canvas_.start(crop(pixels, relative_to(view.ops.window_after(shared), common)),
                    shared > 0 ? channels : view.channels, options, view.slot);
      finish(view.ops, shared);
    }
  }

  // If each view starts with a resize of its own, the one that shrinks least sets the scale.
  // Returns false, with nothing done, if that is the full size.
  bool run_scaled(Span<PlannedView> views, std::size_t shared, const PipelineOptions& options) {
    Size least;
    for (const PlannedView& view : views) {
      const std::optional<ScaledResize> scaled = find_scaled_resize(view.ops);
      if (!scaled || scaled->last < shared) return false;
      const Size own = scaled->least_size(view.ops.source_size());
      least = {std::max(least.width, own.width), std::max(least.height, own.height)};
    }
    const int divisor = scale_down(decoder_, least);
    if (divisor == 1) return false;
    const auto window = [&](const PlannedView& view) {
      return find_scaled_resize(view.ops)->source_window(divisor);
    };
    Rect common = window(views[0]);
    for (const PlannedView& view : views) common = enclosing(common, window(view));
    canvas_.start(common, views[0].channels, options, views[0].slot);
    const Canvas::In pixels = canvas_.keep();
    for (const PlannedView& view : views) {
      canvas_.start(crop(pixels, relative_to(window(view), common)), view.channels, options,
                    view.slot);
      finish(view.ops, resize_scaled(*find_scaled_resize(view.ops), divisor));
    }
    return true;
  }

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
    canvas_.decode();
    const SlotGate::Pass pass(gate_);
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
    if (augments) canvas_.drop_unwanted_alpha();
    if (augments) clock_.lap(&StageSeconds::resize);
    op.apply(canvas_);
    if (augments) clock_.lap_augment(op.timer);
  }

  SlotGate* gate_ = nullptr;
  Decoder decoder_;
  StageClock clock_;
  Canvas canvas_{decoder_, clock_};
  std::vector<PlannedView> views_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
