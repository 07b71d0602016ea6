// Checks a loader's options, and works out those that were left to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "lanefeed/data/detail/epoch_order.hpp"
#include "lanefeed/data/source.hpp"
#include "lanefeed/loader/detail/batch_data.hpp"
#include "lanefeed/loader/detail/state.hpp"
#include "lanefeed/loader/options.hpp"
#include "lanefeed/pipeline/detail/pipeline_access.hpp"
#include "lanefeed/pipeline/detail/pipeline_definition.hpp"
#include "lanefeed/pipeline/pipeline.hpp"
#include "lanefeed/simd/isa.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

inline constexpr int max_prefetch = 1 << 16;

inline const LoaderOptions& checked_options(const LoaderOptions& options, const Source* source) {
  if (source == nullptr) fail<ArgumentError>("the loader's source is null");
  if (source->size() == 0) fail<ArgumentError>("the loader's source has no samples");
  if (options.batch_size == 0) fail<ArgumentError>("the batch size is 0");
  if (options.rank < 0 || options.rank >= options.world_size) {
    fail<ArgumentError>("rank %d is outside a world size of %d", options.rank, options.world_size);
  }
  if (options.prefetch < 0 || options.prefetch > max_prefetch) {
    fail<ArgumentError>("cannot prefetch %d batches: give 1 to %d, or 0 for the default",
                        options.prefetch, max_prefetch);
  }
  if (!(options.max_bad_share >= 0 && options.max_bad_share <= 1)) {
    fail<ArgumentError>("max_bad_share is %g: it must be from 0 to 1", options.max_bad_share);
  }
  if (!(options.timeout_seconds >= 0)) {
    fail<ArgumentError>("the time-out is %g s: it must be positive, or 0 for none",
                        options.timeout_seconds);
  }
  active_isa();  // or a wrong LANEFEED_ISA would pass for one bad sample after another
  return options;
}

// Of one view. With `size_is_spare`, the option image_size is meant for another.
inline BatchShape batch_shape(const Pipeline& pipeline, const LoaderOptions& options,
                              bool size_is_spare) {
  const auto fixed = pipeline.output_size();
  if (!fixed && !options.image_size) {
    fail<ArgumentError>(
        "a batch needs images of one size, which these steps do not give: %s. End with a crop or "
        "a resize to a Size, or set the option image_size",
        pipeline.describe().c_str());
  }
  const Size size = options.image_size && !(fixed && size_is_spare) ? *options.image_size : *fixed;
  if (fixed && *fixed != size) {
    fail<ArgumentError>("image_size is %dx%d, but the steps give %dx%d", size.width, size.height,
                        fixed->width, fixed->height);
  }
  if (pipeline.normalizes() && options.dtype == DType::uint8) {
    fail<ArgumentError>("the pipeline normalizes, so the loader's dtype must be a float type");
  }
  const int channels = options.channels != 0 ? options.channels : pipeline.output_channels();
  check_shape(size, channels, "the batch's image");
  const DType dtype = options.dtype.value_or(pipeline.normalizes() ? DType::float32 : DType::uint8);
  return {size, channels, dtype, options.layout};
}

inline std::shared_ptr<const BatchFormat> batch_format(const Pipeline& pipeline,
                                                       const LoaderOptions& options,
                                                       bool has_masks) {
  const bool has_index = pipeline.options().decode.index != nullptr;
  auto format = std::make_shared<BatchFormat>(
      has_index ? PipelineAccess::with_index(pipeline, nullptr) : pipeline, options.batch_size);
  bool some_size_varies = false;
  for (std::size_t view = 0; view < pipeline.view_count(); ++view) {
    some_size_varies = some_size_varies || !pipeline.view(view).output_size();
  }
  for (std::size_t view = 0; view < pipeline.view_count(); ++view) {
    const auto add = [&] {
      format->add(batch_shape(pipeline.view(view), options, some_size_varies));
    };
    pipeline.view_count() > 1 ? for_view(view, add) : add();
  }
  if (!has_masks) return format;
  PipelineAccess::definition(pipeline).check_takes_masks();
  for (std::size_t view = 0; view < pipeline.view_count(); ++view) {
    format->add({format->outputs[view].shape.size, 1, DType::uint8, Layout::nchw});
  }
  return format;
}

// Enough that each worker has a second sample waiting while the first batch is being finished.
inline std::size_t prefetch_depth(const LoaderOptions& options, std::size_t threads) {
  if (options.prefetch > 0) return static_cast<std::size_t>(options.prefetch);
  return (2 * threads + options.batch_size - 1) / options.batch_size + 1;
}

inline OrderOptions order_options(const LoaderOptions& options) {
  return {options.seed, options.shuffle, static_cast<std::size_t>(options.rank),
          static_cast<std::size_t>(options.world_size), options.sharding};
}

inline std::size_t batches_in(const EpochOrder& order, const LoaderOptions& options) {
  const bool short_batch = !options.drop_last && order.size() % options.batch_size != 0;
  return order.size() / options.batch_size + (short_batch ? 1 : 0);
}

// At the start of epoch 0.
inline LoaderState first_state(const Source& source, const Pipeline& pipeline,
                               const LoaderOptions& options) {
  LoaderState state;
  state.rank = options.rank;
  state.samples = source.size();
  state.data = source.fingerprint();
  state.recipe = pipeline.fingerprint();
  state.seed = options.seed;
  state.shuffle = options.shuffle;
  state.batch_size = options.batch_size;
  state.drop_last = options.drop_last;
  state.world_size = options.world_size;
  state.sharding = static_cast<std::uint64_t>(options.sharding);
  return state;
}

}  // namespace detail
LANEFEED_END_NAMESPACE
