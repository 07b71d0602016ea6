// A list of steps that turns one image into one slot of a batch, or into one for each view.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanefeed/pipeline/options.hpp"
#include "lanefeed/pipeline/plan.hpp"
#include "lanefeed/pipeline/steps.hpp"
#include "lanefeed/pipeline/workspace.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
struct PipelineAccess;
}  // namespace detail

/// Gives the bytes of torchvision's Compose on a Pillow image, for the same draws. The draws
/// depend only on the image's size and the Rng's seed, epoch and position. Immutable, so
/// thread-safe, and cheap to copy.
class Pipeline {
 public:
  /// Throws ArgumentError for more than `max_steps`, or if Normalize is followed by any step but
  /// a flip or an erasing. With no steps, it stores each image as it is.
  Pipeline(std::initializer_list<Step> steps, const PipelineOptions& options = {});
  explicit Pipeline(const std::vector<Step>& steps = {}, const PipelineOptions& options = {});

  /// Draws for an image of size `source`. Throws ArgumentError, naming the step, if one cannot
  /// take the image: a RandomCrop that is larger, a Resize that leaves no pixel. This and `run`
  /// also throw it if there are several views: call them on `view(i)`, or call `run_views`.
  Plan plan(Size source, Rng rng) const;

  /// Reads the header, plans, decodes just the window needed, and runs. Returns the plan, for its
  /// draws. Throws as `plan` and `Plan::run` do, which also says what `slot` must be.
  Plan run(Bytes encoded, Rng rng, Workspace& workspace, const AnyTensorView& slot) const;

  /// The same for a whole image that is already decoded.
  Plan run(ImageView<const std::uint8_t> image, Rng rng, Workspace& workspace,
           const AnyTensorView& slot) const;

  /// The number of outputs for a sample: 1, unless the last step is Views.
  std::size_t view_count() const;

  /// A pipeline that makes just that output, with the same draws. Its steps are those before Views,
  /// and then the view's. Throws ArgumentError past the last.
  Pipeline view(std::size_t index) const;

  /// Fills a slot for each view, from one decode of the rectangle around their windows. Returns the
  /// image's size, from which `view(i).plan` gives the draws. Throws as `run` does.
  Size run_views(Bytes encoded, Rng rng, Workspace& workspace,
                 Span<const AnyTensorView> slots) const;
  Size run_views(ImageView<const std::uint8_t> image, Rng rng, Workspace& workspace,
                 Span<const AnyTensorView> slots) const;

  /// The size of every output, unless that depends on the image, the draws or the view.
  std::optional<Size> output_size() const;

  /// The channels of the (first) output for an encoded image.
  int output_channels() const;

  /// Whether it has a Normalize, in any view, and so needs slots of floats.
  bool normalizes() const;

  /// As given to the constructor.
  const PipelineOptions& options() const;

  /// The steps and their options, in one line for people to read.
  std::string describe() const;

  /// A hash of the steps, and of the options that can change a byte. It is the same on every
  /// machine and in every release. A Lambda counts by its name.
  std::uint64_t fingerprint() const;

 private:
  friend struct detail::PipelineAccess;

  std::shared_ptr<const detail::PipelineDefinition> definition_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/pipeline/impl/pipeline.hpp"
#endif
