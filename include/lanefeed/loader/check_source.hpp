// Decodes every sample of a data set ahead of training, to find the bad ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/data/source.hpp"
#include "lanefeed/loader/report.hpp"

LANEFEED_BEGIN_NAMESPACE

/// For `check_source`.
struct CheckOptions {
  /// 0 for as many as the CPUs and the quota can run.
  int threads = 0;
  /// Give it the pipeline's, since they decide which images load.
  DecodeOptions decode;
  /// If set, it is called about ten times a second, on the thread that asked for the check, and
  /// once at the end. It may throw, to cancel.
  std::function<void(std::size_t done, std::size_t samples)> on_progress;
};

/// How many samples of one format load.
struct FormatCount {
  /// As in ImageInfo, or "pixels" for the samples that a source gives decoded.
  std::string format;
  std::size_t samples = 0;
};

/// What `check_source` found. It is the same for any number of threads.
struct CheckResult {
  /// The samples that cannot be read or decoded, in the source's order.
  std::vector<BadSample> bad;

  /// The number of samples that load. All that follows is about those.
  std::size_t good = 0;
  /// The JPEGs that load, as in Pillow, but may have some wrong pixels, in the source's order.
  std::vector<BadSample> damaged;
  /// How many have `no_label`.
  std::size_t unlabelled = 0;
  /// In the order of their names.
  std::vector<FormatCount> formats;
  /// By area, and then by width. Of an even number, the median is the smaller of the middle two.
  /// They are 0x0 if no sample loads.
  Size smallest;
  Size median;
  Size largest;
  /// The sum of their encoded sizes.
  std::uint64_t bytes = 0;
};

/// Reads every sample of `source`, and decodes all its rows and any mask's, on threads that end
/// with the call. It prints nothing. A bad sample is part of the result, and no error. Throws
/// ArgumentError for a bad option, and Error if it cannot start a thread. Thread-safe.
///
/// If it is cancelled, it waits for the reads that are under way, unless `source` is a Catalog.
CheckResult check_source(const Source& source, const CheckOptions& options = {});

/// The same, but if it is cancelled it waits only a second. A thread that is left in a read keeps
/// `source` alive, and what that refers to must live as long.
CheckResult check_source(const std::shared_ptr<const Source>& source,
                         const CheckOptions& options = {});

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/loader/impl/check_source.hpp"
#endif
