// What a loader can be told.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "lanefeed/core/dtype.hpp"
#include "lanefeed/core/geometry.hpp"
#include "lanefeed/data/order.hpp"
#include "lanefeed/host/placement_options.hpp"
#include "lanefeed/loader/build_seek_index.hpp"

namespace lanefeed {

/// What becomes of a sample that cannot be read, decoded or taken by the steps.
enum class OnError {
  fail,  ///< its batch throws, with its name and the cause
  skip,  ///< it is reported, and another takes its place: the same one in every run
};

}  // namespace lanefeed

LANEFEED_BEGIN_NAMESPACE

/// By default the loader uses the pipeline's seek index, or if that has none, one of its own in
/// memory, which fills as the samples are first loaded.
struct IndexOptions {
  /// If false, there is no index, and libjpeg-turbo decodes every JPEG.
  bool enabled = true;
  /// An index file to use instead, which is the way for several ranks. If it is missing, cut short
  /// or of another version, the loader's constructor builds it, or waits for the rank that does. If
  /// it cannot be used, the loader warns, and goes on in memory. Another data set's index is kept
  /// and used, with a warning.
  std::string path;
  /// The most memory for the images that are not in a file: by default, an eighth of this rank's.
  std::uint64_t max_bytes = SeekIndex::automatic_max_bytes;
  /// While the file is built. By default, progress goes to standard error.
  IndexProgress on_progress;
};

/// Set the members by name. The Loader's constructor checks them.
struct LoaderOptions {
  // The batches.

  std::size_t batch_size = 1;
  /// By default float32 for each view that normalizes, and uint8 for the others.
  std::optional<DType> dtype;
  Layout layout = Layout::nchw;
  /// Needed only for views whose steps do not fix it. Their images must then come out at this size.
  std::optional<Size> image_size;
  /// 0 for the pipeline's. Give 1 or 4 for a source of such pixels.
  int channels = 0;

  // Their order. Every rank must have the same values, except `rank`.

  bool shuffle = false;
  /// Leaves out this rank's last batch if it is short.
  bool drop_last = false;
  /// Of the shuffle, and of every step's draws.
  std::uint64_t seed = 0;
  int rank = 0;
  int world_size = 1;
  Sharding sharding = Sharding::pad;

  // The workers. None of these changes a byte.

  /// 0 for as many as this rank's CPUs and quota can run. At most 4096.
  int threads = 0;
  PlacementOptions placement;
  /// How many batches are loaded ahead. 0 for two, or more if so few would leave workers idle.
  int prefetch = 0;
  IndexOptions index;
  /// Supplies memory for batches, such as pinned memory: `bytes` of it, aligned for the element
  /// type, or null if there is no more. It is called on the consumer's thread when no buffer is
  /// free. The loader reuses each buffer until it closes, but never while a Batch holds it.
  std::function<std::shared_ptr<void>(std::size_t bytes)> allocate;
  /// If not, each buffer is let go with its Batch: for an allocator that keeps a pool of its own.
  bool reuse_buffers = true;

  // Trouble.

  OnError on_error = OnError::fail;
  /// Skipping gives up once more than 10 samples, and more than this share of the rank's epoch,
  /// were bad.
  double max_bad_share = 0.01;
  /// How long one sample may take, or 0 for no limit. A time-out is never skipped.
  double timeout_seconds = 120;
  /// Called on the consumer's thread. By default, warnings go to standard error. What it throws
  /// passes to the caller, and costs no batch.
  std::function<void(const std::string& message)> on_warning;

  /// Loads one batch and hands it out at every step, so that the consumer is measured alone.
  bool synthetic = false;
};

LANEFEED_END_NAMESPACE
